cache_interrupter = shared_module('interrupt', 'interrupt.c', override_options: ['b_sanitize=none'])
test(
  'trace-cache', find_program('cache.sh'), args: cache_interrupter.full_path(),
  env: command_test_env, depends: [command_test_depends, cache_interrupter], suite: 'trace', timeout: 300,
)
benchmark(
  'second-start', find_program('second-start.sh'),
  env: command_test_env, depends: command_test_depends, suite: 'targets', timeout: 3600, verbose: true,
)
