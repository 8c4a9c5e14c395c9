test(
  'containers', executable('containers_test', 'containers_test.c', dependencies: [containers_dep, cmocka_dep]),
  suite: 'support', timeout: 120,
)
