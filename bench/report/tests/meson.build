report_test = {'env': command_test_env, 'depends': command_test_depends, 'suite': 'report', 'timeout': 300}
foreach name : ['findings', 'overview', 'files', 'caveats', 'no-room', 'sweeps', 'names', 'threads']
  test('report-' + name, find_program(name + '.sh'), kwargs: report_test)
endforeach
test('report-browser', find_program('browser.sh'), kwargs: report_test + {'suite': ['report', 'lengthy']})

foreach name : ['report-size', 'pauses-not-hidden']
  benchmark(name, find_program(name + '.sh'), kwargs: report_test + {'suite': 'targets', 'timeout': 900, 'verbose': true})
endforeach
