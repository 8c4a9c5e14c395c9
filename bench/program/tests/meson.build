foreach name : ['builds', 'commands', 'runs', 'scheme']
  test(
    'program-' + name, find_program('./' + name + '.sh'),
    env: command_test_env, depends: command_test_depends, suite: 'program', timeout: 300,
  )
endforeach

# gclab builds these itself in the tests. Here they meet the project's warnings.
static_library('program-samples', 'crew.c', 'habits.c', dependencies: gc_checked_dep)
