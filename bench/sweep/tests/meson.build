test(
  'sweep', executable('sweep_test', 'sweep_test.c', dependencies: [sweep_dep, cmocka_dep]),
  depends: command_test_depends, suite: 'report', timeout: 120,
)
