report_test = {'env': command_test_env, 'depends': command_test_depends, 'suite': 'report', 'timeout': 300}
foreach name : ['findings', 'files', 'caveats', 'no-room', 'sweeps', 'names', 'browser']
  test('report-' + name, find_program(name + '.sh'), kwargs: report_test)
endforeach

foreach name : ['report-size', 'pauses-not-hidden']
  benchmark(name, find_program(name + '.sh'), kwargs: report_test + {'suite': 'targets', 'timeout': 900, 'verbose': true})
endforeach
