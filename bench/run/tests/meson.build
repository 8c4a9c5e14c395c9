run_test = {'env': command_test_env, 'depends': command_test_depends, 'suite': 'run', 'timeout': 300}

foreach name : [
  'auto-heap', 'bad-input', 'cache', 'environment', 'failures', 'file-limit', 'findings', 'full-pause', 'list', 'malloc',
  'minheap', 'record', 'threads', 'traces',
]
  test('run-' + name, find_program('./' + name + '.sh'), kwargs: run_test)
endforeach
foreach name : ['agreement', 'events', 'families', 'processors', 'peak', 'system_files']
  program = executable(name + '_test', name + '_test.c', dependencies: [bench_run_dep, cmocka_dep])
  test('run-' + name.replace('_', '-'), program, kwargs: run_test)
endforeach
test(
  'run-record-text',
  executable('record_text_test', 'record_text_test.c', '../record_text.c', dependencies: [bench_run_dep, cmocka_dep]),
  suite: 'run',
)

benchmark(
  'recording-cost', find_program('./recording-cost.sh'),
  kwargs: run_test + {'suite': 'targets', 'timeout': 1800, 'verbose': true},
)
