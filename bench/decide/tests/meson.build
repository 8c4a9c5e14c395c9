foreach name : ['advise', 'cores', 'diff', 'evidence', 'search']
  test(
    name, find_program(name + '.sh'),
    env: command_test_env, depends: command_test_depends, suite: 'decide', timeout: 300,
  )
endforeach

test(
  'false alarms of diff',
  executable('judge-test', 'judge_test.c', dependencies: [decide_dep, cmocka_dep]),
  suite: 'decide', timeout: 300,
)

test(
  'what a search measures',
  executable('search-test', 'search_test.c', dependencies: [decide_dep, cmocka_dep]),
  env: command_test_env, depends: command_test_depends, suite: 'decide',
)
