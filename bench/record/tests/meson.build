test(
  'record',
  executable(
    'record_test', 'record_test.c',
    c_args: '-DVERSION_1="@0@"'.format(meson.current_source_dir() / 'version1'),
    dependencies: [bench_record_dep, cmocka_dep],
  ),
  suite: 'record', timeout: 120,
)
test(
  'record-stored', find_program('./stored.sh'),
  env: command_test_env, depends: gclab, suite: 'record', timeout: 120,
)
