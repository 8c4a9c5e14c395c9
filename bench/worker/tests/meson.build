test(
  'ticks',
  executable('ticks_test', 'ticks_test.c', '../ticks.c', dependencies: [bench_support_dep, cmocka_dep]),
  suite: 'run',
)
test(
  'meter',
  executable(
    'meter_test', 'meter_test.c',
    link_with: worker_measure,
    dependencies: [bench_record_dep, cmocka_dep],
  ),
  suite: 'run',
)
