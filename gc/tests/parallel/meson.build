foreach build : gc_builds
  if build['name'] == 'parallel-immix'
    program = executable(
      'parallel-workers', 'workers.c', '../support/client.c',
      link_with: suite_core, include_directories: top_include, dependencies: build['dep'],
    )
    test('parallel-workers', program, suite: 'collectors', timeout: 900)
  endif
endforeach
