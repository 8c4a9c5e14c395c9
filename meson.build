project(
  'gclab', 'c',
  version: '1.3.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'optimization=2', 'debug=false'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wconversion', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wold-style-definition',
    '-Wwrite-strings', '-Wcast-qual', '-Wformat=2', '-Wundef', '-Wvla', '-Wimplicit-fallthrough',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)
# Intel's Skylake family decodes a jump again each time if it touches a 32-byte boundary, so that an unrelated
# edit could change a collector's speed by half. These are gcc's and clang's spellings.
add_project_arguments(
  cc.first_supported_argument('-Wa,-mbranches-within-32B-boundaries', '-mbranches-within-32B-boundaries'),
  language: 'c',
)
if get_option('debug')
  # valgrind 3.19 cannot read the DWARF 5 that clang writes.
  add_project_arguments('-gdwarf-4', language: 'c')
endif
if get_option('b_sanitize') != 'none'
  add_project_arguments('-fno-sanitize-recover=all', language: 'c')
endif

# Sources include each other from the top, as "workloads/trace/event.h".
top_include = include_directories('.')
with_harness = get_option('harness').disable_auto_if(meson.is_subproject()).allowed()
with_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
cmocka_dep = disabler()
if with_tests and with_harness
  cmocka_dep = dependency('cmocka', required: get_option('tests'))
  with_tests = cmocka_dep.found()
  if not with_tests
    message('The tests are left out: they need cmocka.')
  endif
endif

subdir('gc')

if with_harness
  math_dep = cc.find_library('m')
  jansson_dep = dependency('jansson')
  zlib_dep = dependency('zlib')
  zstd_dep = dependency('libzstd')

  # Installed places, relative to the prefix.
  private_dir = get_option('libexecdir') / 'gclab'
  data_dir = get_option('datadir') / 'gclab'

  subdir('workloads')
  subdir('bench')
  if with_tests
    subdir('scripts/tests')
    subdir('workloads/scheme/tests')
  endif
endif

if with_tests and not meson.is_subproject()
  # Benchmarks of gclab's own speed targets run only when named: --suite targets.
  add_test_setup(
    'default',
    exclude_suites: ['targets'], env: {'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache'}, is_default: true,
  )
endif
