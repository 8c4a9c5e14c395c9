# The shared suite is compiled once, against the checked interface, and linked with every build. Only the
# files that hold the fast paths are compiled again for each build, to test those as they are inlined.
suite_core = static_library(
  'suite-core',
  'support/main.c', 'support/model.c', 'support/process.c', 'support/random_mutator.c', 'support/variants.c',
  'cases/random.c',
  dependencies: gc_checked_dep,
)
suite_checked = static_library(
  'suite-checked',
  'support/mirror.c', 'support/shapes.c',
  'cases/barriers.c', 'cases/counts.c', 'cases/evacuation.c', 'cases/figures.c', 'cases/generations.c',
  'cases/limits.c', 'cases/middle.c', 'cases/misuse.c', 'cases/objects.c', 'cases/pages.c',
  'cases/pacing.c', 'cases/phases.c', 'cases/roots.c',
  'cases/settings.c',
  'cases/waste.c',
  include_directories: top_include,
  dependencies: gc_checked_dep,
)

# Emulated or sanitized, the suite is several times slower. Every case then runs with the default settings, and
# only the inlined random mutator with all of them.
is_slowed = meson.is_cross_build() or get_option('b_sanitize') != 'none'

suite_programs = []
foreach build : gc_builds
  checked = executable(
    'suite-' + build['name'],
    link_whole: [suite_core, suite_checked],
    dependencies: build['checked_dep'],
  )
  inlined = executable(
    'inlined-' + build['name'], 'support/mirror.c', 'cases/chain.c', 'cases/residency.c',
    c_args: '-DSUITE_IS_SLOWED=@0@'.format(is_slowed.to_int()),
    link_whole: suite_core,
    dependencies: build['dep'],
  )
  suite_programs += checked
  test(build['name'], checked, args: is_slowed ? ['--settings='] : [], suite: 'collectors', timeout: 900)
  test(build['name'] + '-inlined', inlined, suite: 'collectors', timeout: 900)
endforeach

if not meson.is_cross_build() and add_languages('cpp', required: false, native: false)
  foreach build : gc_builds
    program = executable('cplusplus-' + build['name'], 'cases/cplusplus.cpp', dependencies: build['dep'])
    test(build['name'] + '-cplusplus', program, suite: 'collectors')
  endforeach
endif
