# The shared suite is compiled once, against the checked interface, and linked with every build. Only the
# files that hold the fast paths are compiled again for each build, to test those as they are inlined.
suite_core = static_library(
  'suite-core',
  'support/main.c', 'support/model.c', 'support/process.c', 'support/random_mutator.c', 'support/variants.c',
  'support/forecast.c', 'support/random_roots.c', 'support/random_weak.c', 'cases/random.c',
  dependencies: gc_checked_dep,
)
mirror_sources = files('support/mirror.c', 'support/mirror_roots.c', 'support/mirror_weak.c')
crowd_sources = files(
  'support/crowd.c', 'support/crowd_shared.c', 'support/garden.c', 'cases/threads_lock_free.c', 'cases/threads_random.c',
)
suite_checked = static_library(
  'suite-checked',
  mirror_sources, crowd_sources, 'support/shapes.c', 'cases/threads.c',
  'cases/barriers.c', 'cases/counts.c', 'cases/evacuation.c', 'cases/figures.c', 'cases/generations.c',
  'cases/limits.c', 'cases/lines.c', 'cases/middle.c', 'cases/misuse.c', 'cases/objects.c', 'cases/pages.c',
  'cases/pacing.c', 'cases/phases.c', 'cases/roots.c',
  'cases/settings.c', 'cases/tenuring.c', 'cases/copy_order.c',
  'cases/deep.c', 'cases/stacks.c', 'cases/unwinding.c',
  'cases/counting_costs.c', 'cases/waste.c', 'cases/overflow.c',
  'cases/cells.c', 'cases/fetching.c',
  'cases/identity.c', 'cases/misuse_of_additions.c', 'cases/pins.c', 'cases/weak.c', 'support/client.c',
  include_directories: top_include,
  dependencies: gc_checked_dep,
)
inlined_sources = mirror_sources + files(
  'cases/chain.c', 'cases/residency.c',
  'cases/deep.c', 'cases/stacks.c', 'cases/unwinding.c',
  'cases/resizing.c', 'cases/sparse.c', 'cases/poison.c',
  'cases/own_names.c', 'cases/concurrent.c',
  'cases/weak_at_scale.c', 'support/client.c',
)

# Emulated or sanitized, the suite is several times slower. Every case then runs with the default settings, and
# only the inlined random mutator with all of them.
is_slowed = meson.is_cross_build() or get_option('b_sanitize') != 'none'

# Builds that have the same fast paths share one compilation of what inlines them.
inlined_cases = {}
# The checked suite runs the threaded random mutator on these, with one thread.
fast_paths_without_threads = ['counted', 'logging', 'shading', 'sticky', 'unframed_cells']
cplusplus_cases = {}
has_cplusplus = not meson.is_cross_build() and add_languages('cpp', required: false, native: false)

suite_programs = []
foreach build : gc_builds
  flags = ' '.join(build['flags'])
  fast_paths = build['dep'].partial_dependency(compile_args: true, includes: true)
  if flags not in inlined_cases
    has_threads = build['fast_paths'] not in fast_paths_without_threads
    inlined_cases += {flags: static_library(
      'inlined-cases-' + build['name'], inlined_sources, has_threads ? crowd_sources : [],
      c_args: '-DSUITE_IS_SLOWED=@0@'.format(is_slowed.to_int()),
      dependencies: fast_paths,
    )}
  endif
  checked = executable(
    'suite-' + build['name'],
    link_whole: [suite_core, suite_checked],
    dependencies: build['checked_dep'],
  )
  inlined = executable(
    'inlined-' + build['name'],
    link_whole: [suite_core, inlined_cases[flags]],
    dependencies: build['dep'],
  )
  suite_programs += checked
  test(build['name'], checked, args: is_slowed ? ['--settings='] : [], suite: 'collectors', timeout: 900)
  test(build['name'] + '-inlined', inlined, suite: 'collectors', timeout: 900)

  # The first is a client of the first release, and stays as it was written.
  foreach name : has_cplusplus ? ['cplusplus', 'exceptions'] : []
    if name + flags not in cplusplus_cases
      cplusplus_cases += {name + flags: static_library(
        name + '-case-' + build['name'], 'cases' / name + '.cpp', dependencies: fast_paths,
      )}
    endif
    program = executable(
      name + '-' + build['name'], link_whole: cplusplus_cases[name + flags], dependencies: build['dep'],
    )
    test(build['name'] + '-' + name, program, suite: 'collectors')
  endforeach
endforeach

# It builds the library anew for each fault, which is too slow for every run of the tests.
benchmark('planted-faults', find_program('planted/run.sh'), suite: 'targets', timeout: 3600, verbose: true)

subdir('parallel')

# Under ThreadSanitizer, the threaded random mutator alone, which builds much sooner than the whole suite.
if get_option('b_sanitize') == 'thread'
  runner = static_library(
    'suite-runner', 'support/main.c', 'support/process.c', 'support/variants.c', dependencies: gc_checked_dep,
  )
  foreach build : gc_builds
    if build['fast_paths'] not in fast_paths_without_threads
      program = executable('races-' + build['name'], crowd_sources, link_with: runner, dependencies: build['dep'])
      test('races-' + build['name'], program, suite: 'races', env: {'TSAN_OPTIONS': 'halt_on_error=1'}, timeout: 900)
    endif
  endforeach
endif

# Each must pass as it is, and fail with each of its faults defined.
spin_models = [
  {'model': files('../core/world.pml'), 'faults': ['ENTERS_DURING_A_STOP', 'LEAVES_SILENTLY', 'WAITS_FOR_THE_LOCK_RUNNING', 'WAKES_THE_WRONG_ROUND']},
  {'model': files('../parts/parallel/pool.pml'), 'faults': ['LEAVES_ITS_DEQUE', 'JOINS_A_DEAD_JOB', 'SLEEPS_UNAWARE']},
  {
    'model': files('../parts/concurrent/termination.pml'),
    'faults': ['FORGETS_BUFFERS', 'TRUSTS_THE_MARKER', 'SKIPS_THE_BATON', 'SKIPS_THE_STOP', 'DETACH_DROPS_BUFFER'],
  },
  {'model': files('../parts/concurrent/background.pml'), 'faults': ['SLEEPS_WITHOUT_LOOKING', 'WAKES_TOO_EARLY', 'FORGETS_ITS_WORK']},
]
spin = find_program('spin', required: false)
foreach entry : spin.found() and not is_slowed ? spin_models : []
  test(
    'model-' + import('fs').stem(entry['model'][0]), find_program('check-model.sh'),
    args: [entry['model'], entry['faults']], suite: 'models', timeout: 300,
  )
endforeach
