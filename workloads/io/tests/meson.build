# Atomic files and compressed streams are tested through the trace command.
test(
  'progress', executable('progress_test', 'progress_test.c', dependencies: [io_dep, cmocka_dep]),
  suite: 'support', timeout: 120,
)
