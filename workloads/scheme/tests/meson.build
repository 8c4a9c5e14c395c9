scheme_test_options = {'env': command_test_env, 'depends': command_test_depends}
foreach name : ['language', 'process', 'stalin']
  test('scheme-' + name, find_program('./' + name + '.sh'), suite: 'scheme', timeout: 300, kwargs: scheme_test_options)
endforeach
benchmark(
  'scheme-agreement', find_program('./stalin.sh'), args: 'all',
  suite: 'targets', timeout: 3600, verbose: true, kwargs: scheme_test_options,
)
benchmark(
  'scheme-speed', find_program('./speed.sh'), args: meson.current_build_dir() / 'guile',
  suite: 'targets', timeout: 3600, verbose: true, kwargs: scheme_test_options,
)

if get_option('fuzzers')
  fuzz_args = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all', '-g']
  executable(
    'fuzz-scheme', 'fuzz.c', scheme_front_sources, scheme_library,
    c_args: fuzz_args, link_args: fuzz_args, include_directories: [gc_include, top_include], dependencies: math_dep,
  )
endif
