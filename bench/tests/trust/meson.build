trust_options = {'env': command_test_env, 'depends': command_test_depends}

test('trust-table', find_program('table.sh'), suite: 'replay', timeout: 300, kwargs: trust_options)
test('shipped-programs', find_program('programs.sh'), suite: 'replay', timeout: 300, kwargs: trust_options)
benchmark('trust', find_program('trust.sh'), suite: 'targets', timeout: 3600, verbose: true, kwargs: trust_options)
