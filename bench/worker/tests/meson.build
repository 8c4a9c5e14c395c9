test(
  'ticks',
  executable('ticks_test', 'ticks_test.c', '../ticks.c', dependencies: [bench_support_dep, cmocka_dep]),
  suite: 'run',
)
test(
  'meter',
  executable(
    'meter_test', 'meter_test.c', '../meter.c', '../ticks.c',
    c_args: callgrind_args,
    link_with: worker_shared,
    dependencies: [bench_record_dep, cmocka_dep],
  ),
  suite: 'run',
)
