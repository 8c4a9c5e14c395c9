scaling_options = {'env': command_test_env, 'depends': command_test_depends}

test('scaling-table', find_program('table.sh'), suite: 'scaling', timeout: 300, kwargs: scaling_options)
benchmark('scaling', find_program('scaling.sh'), suite: 'targets', timeout: 3600, verbose: true, kwargs: scaling_options)
