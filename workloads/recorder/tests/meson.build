test(
  'recorder',
  executable(
    'recorder_test', 'recorder_test.c', 'subject.c',
    c_args: '-DGCLAB_MEASURED=recorder',
    dependencies: [recorder_dep, replay_dep, cmocka_dep],
  ),
  suite: 'replay',
  timeout: 300,
)
