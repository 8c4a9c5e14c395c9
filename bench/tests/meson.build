# gclab's tests and benchmarks of itself as a whole. Those of one part stand beside that part.
subdir('replay')
subdir('scaling')
subdir('targets')
subdir('trust')

test('installed', find_program('installed.sh'), env: command_test_env, suite: 'install', timeout: 900, priority: 1)

# The smallest heaps that the collectors are held to. A larger heap can fail where a smaller one does not.
smallest_heaps = {
  'markcompact': ['1.1x', '1.15x'],
  'marksweep': ['1.2x', '1.5x'],
  'immix': ['1.2x'],
  'generational': ['1.35x', '1.5x'],
  'semispace': ['2.05x'],
}
foreach collector, heaps : smallest_heaps
  foreach heap : heaps
    test(
      '@0@-in-@1@'.format(collector, heap), find_program('space.sh'),
      args: [collector, heap], env: command_test_env, depends: command_test_depends, suite: 'space', timeout: 300,
    )
  endforeach
endforeach

foreach collector : ['immix', 'sticky-immix']
  test(
    collector + '-evacuates', find_program('evacuation.sh'),
    args: collector, env: command_test_env, depends: command_test_depends, suite: 'space', timeout: 300,
  )
endforeach
