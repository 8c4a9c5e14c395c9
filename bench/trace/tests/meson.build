test(
  'trace-command', find_program('command.sh'),
  env: command_test_env, depends: gclab, suite: 'trace', timeout: 300,
)

test(
  'record-command', find_program('record.sh'),
  env: command_test_env, depends: command_test_depends, suite: 'trace', timeout: 300,
)

# The tools replace malloc, as a sanitizer would; and a compiler may leave out calls that it knows.
allocating_program = executable(
  'allocating_program', 'allocating_program.c',
  c_args: '-fno-builtin',
  override_options: ['b_sanitize=none'],
)
foreach tool : ['heaptrack', 'mtrace', 'valgrind']
  test(
    'trace-' + tool, find_program('tools.sh'),
    args: [tool, allocating_program.full_path()],
    env: command_test_env, depends: [gclab, allocating_program], suite: 'trace', timeout: 300,
  )
endforeach
