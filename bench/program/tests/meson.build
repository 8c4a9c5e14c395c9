foreach name : ['builds', 'commands', 'runs', 'scheme']
  test(
    'program-' + name, find_program('./' + name + '.sh'),
    env: command_test_env, depends: command_test_depends, suite: 'program', timeout: 300,
  )
endforeach
