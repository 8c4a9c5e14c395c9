gc_include = include_directories('include')
install_subdir('include/gclab', install_dir: get_option('includedir'))

# Errors, settings and names: what needs no collector.
gc_common = static_library(
  'gclab-common', 'core/assert.c', 'core/cause.c', 'core/collector_threads.c', 'core/error.c', 'core/settings.c',
  include_directories: gc_include,
  install: true,
)
gc_common_dep = declare_dependency(include_directories: gc_include, link_with: gc_common, dependencies: dependency('threads'))

# Code compiled with this alone can be linked with any build's `checked_dep`.
gc_checked_dep = declare_dependency(compile_args: '-DGCLAB_CHECKED', dependencies: gc_common_dep)

# Collectors reuse memory as other types all the time, and count bits in their inner loops.
gc_library_args = ['-fno-strict-aliasing'] + cc.get_supported_arguments('-mpopcnt', '-fno-semantic-interposition')
gc_library_args += ['-DGCLAB_LIBRARY'] + (get_option('b_sanitize') == 'none' ? [] : ['-DGCLAB_SANITIZED'])

# The parts are compiled once. They use no fast path, so any choice of those will do.
gc_part_sources = [
  'checked/address_table.c', 'checked/checker.c', 'checked/film.c', 'checked/heap_map.c', 'checked/root_walk.c',
  'checked/spaces.c', 'checked/verifier.c',
  'core/heap.c', 'core/mutators.c', 'core/own_threads.c', 'core/pause.c', 'core/roots.c', 'core/world.c',
  'parts/generations/buffer.c',
  'parts/memory/budget.c', 'parts/memory/os.c', 'parts/memory/page_mover.c', 'parts/memory/residency.c',
  'parts/memory/side_tables.c', 'parts/memory/sizing.c',
  'parts/roots/ledger.c', 'parts/roots/seals.c', 'parts/roots/stacks.c',
  'parts/scheduling/pacer.c', 'parts/scheduling/step_work.c',
  'parts/spaces/cell_blocks.c', 'parts/spaces/cell_heap.c', 'parts/spaces/cell_lending.c',
  'parts/spaces/cell_space.c', 'parts/spaces/cell_supply.c', 'parts/spaces/cell_sweep.c',
  'parts/spaces/large_space.c',
  'parts/spaces/line_allocator.c', 'parts/spaces/line_defrag.c', 'parts/spaces/line_space.c',
  'parts/spaces/line_targets.c',
  'parts/tracing/compactor.c', 'parts/tracing/marker.c', 'parts/tracing/marker_tracer.c',
  'parts/tracing/overflow.c', 'parts/tracing/phases.c', 'parts/tracing/reversal.c', 'parts/tracing/weak.c',
]
gc_parts = static_library(
  'gclab-parts', gc_part_sources,
  c_args: gc_library_args + ['-DGCLAB_CHECKED'],
  include_directories: [gc_include, top_include],
)
# Those that may call the hook of core/watch.h.
gc_watched_parts = []
foreach source : gc_part_sources
  gc_watched_parts += source.startswith('parts/') ? files(source) : []
endforeach

# They inline the fast paths, so each library has its own.
gc_checked_operations = files('checked/operations.c', 'checked/roots.c', 'checked/weak.c')

subdir('collectors')

# One entry for each build: its `name`, the `collector` that it is a build of, its `flags` and its dependencies.
gc_builds = []
foreach entry : gc_collectors
  name = entry['name']
  collector = entry.get('collector', name)
  outside = entry.get('library', [])
  wanted = get_option('collectors').length() == 0 or collector in get_option('collectors')
  if not wanted or (entry.has_key('library') and not outside.found())
    continue
  endif

  flags = ['-DGCLAB_FAST_PATHS=' + entry['fast_paths']] + entry.get('flags', [])
  own_sources = files('collectors' / collector.underscorify() + '.c', entry.get('sources', []))
  library = static_library(
    'gclab-' + name,
    gc_checked_operations, 'core/pins.c', 'core/weak_operations.c', own_sources,
    objects: gc_parts.extract_all_objects(recursive: false),
    c_args: gc_library_args + flags + entry.get('private_flags', []),
    include_directories: [gc_include, top_include],
    dependencies: outside,
    install: true,
  )
  harness_parts = []
  if with_harness and entry.has_key('harness_sources')
    harness_parts = static_library(
      'harness-' + name, entry['harness_sources'], include_directories: [gc_include, top_include],
    )
  endif
  linked = declare_dependency(link_with: library, link_whole: harness_parts, dependencies: [gc_common_dep, outside])
  dep = declare_dependency(compile_args: flags, dependencies: linked)
  gc_builds += {
    'name': name,
    'collector': collector,
    'fast_paths': entry['fast_paths'],
    'flags': flags,
    'own_sources': own_sources,
    'private_flags': entry.get('private_flags', []),
    'dep': dep,
    'checked_dep': declare_dependency(dependencies: [linked, gc_checked_dep]),
  }

  meson.override_dependency('gclab-' + name, dep)
  import('pkgconfig').generate(
    name: 'gclab-' + name,
    description: 'gclab\'s allocator interface, backed by ' + name,
    # Given the target gc_common, meson would make every file require the first one that names it.
    libraries: [library, '-lgclab-common', '-pthread', outside],
    extra_cflags: flags,
  )
endforeach

if with_tests
  subdir('tests')
  subdir('examples/tests')
endif
