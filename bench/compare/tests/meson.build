foreach name : [
  'archive', 'auto-heap', 'environment', 'failures', 'missing', 'names', 'passes', 'plan', 'precision', 'results',
  'resume', 'shards', 'time-limit',
]
  test(
    'compare ' + name, find_program(name + '.sh'),
    env: command_test_env, depends: command_test_depends, suite: 'compare', timeout: 240,
  )
endforeach

foreach name : ['forecast', 'large', 'shares']
  test(
    'compare ' + name, executable(name + '-test', name + '_test.c', dependencies: [compare_dep, cmocka_dep]),
    suite: 'compare',
  )
endforeach
test(
  'compare added-rounds',
  executable(
    'added-rounds-test', 'added_rounds_test.c',
    link_args: ['-Wl,--wrap=clock_gettime', '-Wl,--wrap=folder_save'], dependencies: [compare_dep, cmocka_dep],
  ),
  env: command_test_env, depends: command_test_depends, suite: 'compare', timeout: 240,
)

# Each leaves records and plots in a new folder under results/ in the build tree.
comparisons = {
  'the quick profile': ['--profile', 'quick'],
  'every collector on every workload': ['--profile', 'full', '--heaps', '3x', '--repeats', '2', '--cache', 'off'],
}
foreach name, options : comparisons
  benchmark(
    name, gclab, args: ['compare'] + options,
    depends: command_test_depends, workdir: meson.project_build_root(), suite: 'compare', timeout: 3600,
    verbose: true,
  )
endforeach

neighbour = executable('neighbour', 'neighbour.c', dependencies: compare_dep)
foreach name, script : {'a collector against itself': 'against_itself.sh', 'a planted slowdown': 'planted.sh'}
  benchmark(
    name, find_program(script), args: neighbour.full_path(),
    env: command_test_env, depends: [command_test_depends, neighbour], suite: 'targets', timeout: 3600, verbose: true,
  )
endforeach
