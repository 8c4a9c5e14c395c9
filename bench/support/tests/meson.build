# For every test of the command:
#   test(NAME, find_program('NAME.sh'), env: command_test_env, depends: command_test_depends, ...)
command_test_env = {
  'GCLAB': gclab.full_path(),
  'GCLAB_TEST_LIB': meson.current_source_dir() / 'lib.sh',
  'GCLAB_SOURCE': meson.project_source_root(),
  'GCLAB_CC': ' '.join(cc.cmd_array()),
  'GCLAB_SANITIZE': get_option('b_sanitize'),
  'GCLAB_COLLECTORS': ' '.join(collector_names),
}
command_test_depends = [gclab, workers, program_files]

test(
  'support', executable('support_test', 'support_test.c', dependencies: [bench_support_dep, cmocka_dep]),
  suite: 'support', timeout: 120,
)
test(
  'interrupt', executable('interrupt_test', 'interrupt_test.c', dependencies: [bench_support_dep, cmocka_dep]),
  suite: 'support',
)
