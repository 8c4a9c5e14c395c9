replay_test = {'env': command_test_env, 'depends': command_test_depends, 'suite': 'replay', 'timeout': 300}
foreach name : ['beyond-memory', 'cycles', 'full-disk', 'live-sets', 'long-trace', 'no-pointers', 'region']
  test('replay-' + name, find_program('./' + name + '.sh'), kwargs: replay_test)
endforeach

replay_target = replay_test + {'suite': 'targets', 'timeout': 1800, 'verbose': true}
benchmark('compile-cost', compile_benchmark, args: shipped_traces, kwargs: replay_target)
benchmark('compile-growth', compile_benchmark, kwargs: replay_target)
benchmark(
  'long-trace-cost', find_program('long-trace-cost.sh'),
  args: churn_program.full_path(),
  kwargs: replay_target + {'depends': [command_test_depends, churn_program, capture_library], 'timeout': 3600},
)
benchmark('replay-cost', find_program('cost.sh'), kwargs: replay_target)
foreach name, program : streaming_benchmarks
  benchmark('streaming-' + name, program, args: shipped_traces, kwargs: replay_target)
endforeach
