foreach name : ['formats', 'round_trip']
  test(
    'trace-' + name,
    executable(name + '_test', name + '_test.c', 'transcribe.c', dependencies: [trace_dep, zstd_dep, cmocka_dep]),
    suite: 'trace',
    timeout: 300,
  )
endforeach

test(
  'trace-length', executable('length_test', 'length_test.c', 'long_trace.c', dependencies: [trace_dep, cmocka_dep]),
  suite: 'trace', timeout: 300,
)
benchmark(
  'convert-length', executable('length_benchmark', 'length_benchmark.c', 'long_trace.c', dependencies: trace_dep),
  suite: 'targets', timeout: 3600, verbose: true,
)

if get_option('fuzzers')
  sanitizers = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all', '-g']
  fuzzed = static_library(
    'fuzzed', trace_sources, containers_sources, io_sources, 'transcribe.c',
    c_args: sanitizers,
    include_directories: top_include,
    dependencies: io_needs,
  )
  # 'any' is for telling formats apart, and for archives.
  starts = {
    'any': '',
    'binary': '\\211gclab\\r\\n',
    'garcosim': '%\\na T0 O1 S8 N1\\n',
    'heaptrack': 'v 10400 3\\n',
    'mtrace': '= Start\\n',
    'rep': '1\\n1\\n',
    'text': 'gclab-trace 1\\n',
    'valgrind': '==1== \\n',
  }
  fuzzers = []
  foreach name, start : starts
    fuzzers += executable(
      'fuzz-' + name, 'fuzz.c',
      c_args: [sanitizers, '-DFUZZ_START="@0@"'.format(start)],
      link_args: sanitizers,
      link_with: fuzzed,
      include_directories: top_include,
      dependencies: io_needs,
    )
  endforeach
  alias_target('fuzzers', fuzzers)
endif
