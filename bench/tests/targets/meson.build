plain_programs = []
foreach name, plain : {
  'jemalloc': {'library': jemalloc_dep, 'flags': []},
  'mimalloc': {'library': mimalloc_dep, 'flags': []},
  'boehm': {'library': libgc_dep, 'flags': ['-DWITH_LIBGC']},
}
  if plain['library'].found()
    plain_programs += executable('plain-' + name, 'plain_trees.c', c_args: plain['flags'], dependencies: plain['library'])
  endif
endforeach

# A sanitizer would bring a malloc of its own.
fault_programs = [
  executable('shifting', 'shifting.c', c_args: '-fno-builtin', override_options: ['b_sanitize=none']),
  executable('without-huge-pages', 'without_huge_pages.c'),
]
fault_options = {'env': command_test_env, 'depends': command_test_depends + fault_programs + [capture_library]}
benchmark(
  'faults', find_program('faults.sh'),
  args: meson.current_build_dir(), suite: 'targets', timeout: 3600, verbose: true, kwargs: fault_options,
)
test(
  'few-faults', find_program('few-faults.sh'),
  args: meson.current_build_dir(), suite: 'space', timeout: 300, kwargs: fault_options,
)

foreach name : ['throughput', 'trees', 'pauses', 'marking', 'space', 'instructions', 'concurrent', 'parallel']
  benchmark(
    name, find_program(name + '.sh'),
    args: name == 'trees' ? [meson.current_build_dir()] : [],
    env: command_test_env, depends: command_test_depends + plain_programs,
    suite: 'targets', timeout: 3600, verbose: true,
  )
endforeach

test('single-steps', find_program('single-steps.sh'), env: command_test_env, depends: command_test_depends, suite: 'space')
test('throughput-table', find_program('throughput-table.sh'), env: command_test_env, suite: 'scaling')

tracing_builds = []
ephemeron_programs = []
foreach build : gc_builds
  if build['collector'] not in ['jemalloc', 'mimalloc', 'nogc', 'refcount']
    tracing_builds += build['name']
    ephemeron_programs += executable(
      'ephemerons-' + build['name'], 'ephemerons.c', dependencies: build['dep'], build_by_default: false,
    )
  endif
endforeach
benchmark(
  'ephemerons', find_program('ephemerons.sh'),
  args: [meson.current_build_dir(), tracing_builds],
  env: command_test_env, depends: ephemeron_programs, suite: 'targets', timeout: 3600, verbose: true,
)

foreach build : gc_builds
  if build['collector'] in ['incremental', 'generational', 'sticky-immix', 'refcount-deferred']
    name = 'deep-stack-' + build['name']
    program = executable(name, 'deep_stack.c', dependencies: build['dep'], build_by_default: false)
    benchmark(name, program, suite: 'targets', verbose: true)
  endif
endforeach
