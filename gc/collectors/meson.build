jemalloc_dep = dependency('jemalloc', required: get_option('jemalloc'))
libgc_dep = dependency('bdw-gc', required: get_option('boehm'))
mimalloc_dep = dependency('mimalloc', method: 'pkg-config', required: get_option('mimalloc').disabled() ? get_option('mimalloc') : false)
if not mimalloc_dep.found()
  mimalloc_dep = cc.find_library('mimalloc', has_headers: 'mimalloc.h', required: get_option('mimalloc'))
endif

# mimalloc's version numbers have changed their form, and do not say what its interface has.
mimalloc_flags = []
foreach symbol : mimalloc_dep.found() ? ['mi_option_purge_delay', 'mi_theap_set_default'] : []
  if cc.has_header_symbol('mimalloc.h', symbol, dependencies: mimalloc_dep)
    mimalloc_flags += '-DHAVE_' + symbol.to_upper()
  endif
endforeach

# A library is of use if its collector compiles against it, and it has a function that some builds leave out.
foreach name, outside : {
  'jemalloc': {'variable': 'jemalloc_dep', 'args': ['-DGCLAB_FAST_PATHS=manual'], 'function': 'mallctl'},
  'boehm': {'variable': 'libgc_dep', 'args': ['-DGCLAB_FAST_PATHS=libgc'], 'function': 'GC_register_my_thread'},
  'mimalloc': {
    'variable': 'mimalloc_dep', 'args': ['-DGCLAB_FAST_PATHS=manual', '-DGCLAB_MIMALLOC', mimalloc_flags],
    'function': 'mi_heap_new_in_arena',
  },
}
  library = get_variable(outside['variable'])
  if library.found() and not (cc.has_function(outside['function'], dependencies: library) and cc.compiles(
    '#include "gc/collectors/@0@.c"'.format(name),
    name: 'the collector ' + name,
    args: ['-D_GNU_SOURCE', '-Werror=implicit-function-declaration', outside['args']],
    include_directories: [gc_include, top_include],
    dependencies: library,
  ))
    lack = 'its library here is too old or lacks what it needs; meson-logs/meson-log.txt says what'
    get_option(name).require(false, error_message: lack)
    message('The collector @0@ is left out: @1@.'.format(name, lack))
    set_variable(outside['variable'], dependency('', required: false))
  endif
endforeach

# A collector NAME is NAME.c here, with the fast paths of <gclab/inline/FAST_PATHS.h>. `sources` are parts that
# need those fast paths. A second build of a collector has a `name` of its own and says whose it is in
# `collector`. `flags` go to the library and its users alike, and `private_flags` to the library alone.
# `harness_sources` are linked into gclab's own programs, and no others.
gc_collectors = [
  {'name': 'jemalloc', 'fast_paths': 'manual', 'sources': ['parts/spaces/manual.c'], 'library': jemalloc_dep},
  {'name': 'refcount', 'fast_paths': 'counted', 'sources': ['parts/counting/counted_weak.c', 'parts/counting/counting.c', 'parts/counting/recent_dead.c']},
  {'name': 'marksweep', 'fast_paths': 'plain_cells'},
  {'name': 'semispace', 'fast_paths': 'plain_bump', 'sources': ['parts/tracing/batch_copier.c']},
  {'name': 'generational', 'fast_paths': 'remembering', 'sources': ['parts/spaces/nursery.c', 'parts/generations/tenuring.c', 'parts/generations/remset_slots.c']},
  {
    'name': 'generational-cards', 'collector': 'generational', 'fast_paths': 'remembering',
    'sources': ['parts/spaces/nursery.c', 'parts/generations/tenuring.c', 'parts/generations/remset_cards.c'], 'flags': ['-DGCLAB_CARDS'],
  },
  {'name': 'incremental', 'fast_paths': 'shading'},
  {'name': 'incremental-update', 'collector': 'incremental', 'fast_paths': 'shading', 'flags': ['-DGCLAB_UPDATE_BARRIER']},
  {'name': 'refcount-backup', 'fast_paths': 'counted', 'sources': ['parts/counting/counted_weak.c', 'parts/counting/counting.c', 'parts/counting/recent_dead.c'], 'flags': ['-DGCLAB_BACKUP_TRACING']},
  {'name': 'conservative', 'fast_paths': 'unframed_cells'},
  {'name': 'boehm', 'fast_paths': 'libgc', 'sources': ['parts/tracing/libgc_tracer.c'], 'harness_sources': ['parts/memory/libgc_pages.c'], 'library': libgc_dep},
  {
    'name': 'mimalloc', 'fast_paths': 'manual', 'sources': ['parts/spaces/manual.c'], 'flags': ['-DGCLAB_MIMALLOC'],
    'private_flags': mimalloc_flags, 'library': mimalloc_dep,
  },
  {'name': 'nogc', 'fast_paths': 'plain_bump'},
  {'name': 'markcompact', 'fast_paths': 'plain_bump'},
  {'name': 'immix', 'fast_paths': 'plain_bump', 'sources': ['parts/spaces/line_heap.c', 'parts/spaces/line_marker.c']},
  {'name': 'sticky-immix', 'fast_paths': 'sticky', 'sources': ['parts/scheduling/payoff.c', 'parts/spaces/line_heap.c', 'parts/spaces/line_marker.c']},
  {'name': 'refcount-deferred', 'fast_paths': 'logging', 'sources': ['parts/counting/backup_choice.c', 'parts/counting/change_log.c', 'parts/counting/deferred_counts.c']},
  {
    'name': 'concurrent', 'fast_paths': 'snapshot',
    'sources': [
      'parts/concurrent/background.c', 'parts/concurrent/barrier_log.c', 'parts/concurrent/cycle.c',
      'parts/concurrent/sweeper.c', 'parts/concurrent/white_marker.c',
    ],
  },
  {
    'name': 'parallel-immix', 'fast_paths': 'plain_bump', 'private_flags': cc.get_supported_arguments('-mprfchw'),
    'sources': [
      'parts/spaces/line_heap.c', 'parts/parallel/backlog.c', 'parts/parallel/evacuation.c', 'parts/parallel/placement.c',
      'parts/parallel/pool.c', 'parts/parallel/tracer.c', 'parts/parallel/tracing_loop.c', 'parts/parallel/worker.c',
    ],
  },
]
