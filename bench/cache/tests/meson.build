test(
  'trace-cache', find_program('cache.sh'),
  env: command_test_env, depends: command_test_depends, suite: 'trace', timeout: 300,
)
benchmark(
  'second-start', find_program('second-start.sh'),
  env: command_test_env, depends: command_test_depends, suite: 'targets', timeout: 3600, verbose: true,
)
