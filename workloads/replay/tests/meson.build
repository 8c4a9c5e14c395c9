replay_test_dep = declare_dependency(
  link_with: static_library('random-trace', 'random_trace.c', dependencies: [replay_dep, cmocka_dep]),
  dependencies: [replay_dep, cmocka_dep],
)

foreach name : ['compile', 'property']
  test(name, executable(name + '_test', name + '_test.c', dependencies: replay_test_dep), suite: 'replay', timeout: 300)
endforeach

compile_benchmark = executable('compile_benchmark', 'compile_benchmark.c', dependencies: replay_dep)
streaming_benchmarks = {}

if gc_builds.length() == 0
  subdir_done()
endif
replay_checked = static_library(
  'replay-checked', 'replay_test.c', '../interpreter/audit.c', '../interpreter/replay.c',
  dependencies: [replay_test_dep, gc_checked_dep],
)
foreach build : gc_builds
  test(
    'replay-' + build['name'],
    executable(
      'replay-' + build['name'],
      link_whole: replay_checked,
      link_args: '-Wl,--wrap=gc_store',
      dependencies: [replay_test_dep, build['checked_dep']],
    ),
    suite: 'replay',
    timeout: 300,
  )
endforeach

# A nursery lives in the caches, so it has the most to lose by a fetch.
foreach build : gc_builds
  if build['name'] in ['generational', 'marksweep']
    streaming_benchmarks += {build['name']: executable(
      'streaming-' + build['name'], 'streaming_benchmark.c', '../interpreter/replay.c',
      dependencies: [replay_dep, build['dep']],
    )}
  endif
endforeach
