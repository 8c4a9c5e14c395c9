workload_sources += files('interpreter/audit.c', 'interpreter/replay.c')

# What a worker needs to run a compiled trace.
replay_program_dep = declare_dependency(
  link_with: static_library(
    'replay-program', 'interpreter/model.c', 'program.c', 'settings.c', dependencies: [containers_dep, io_dep],
  ),
  dependencies: [containers_dep, io_dep],
)
workload_deps += replay_program_dep

# The compiler and the description, for the gclab command.
replay_needs = [replay_program_dep, trace_dep, jansson_dep]
replay_dep = declare_dependency(
  link_with: static_library(
    'replay',
    'compiler/compilation.c', 'compiler/compile.c', 'compiler/deaths.c', 'compiler/extents.c', 'compiler/graph.c', 'compiler/history.c',
    'compiler/keepers.c', 'compiler/planner.c', 'compiler/registers.c', 'compiler/spool.c',
    'description/json.c', 'description/outline.c', 'description/survey.c',
    c_args: cc.get_supported_arguments('-mpopcnt'),
    dependencies: replay_needs,
  ),
  dependencies: replay_needs,
)

if with_tests
  subdir('tests')
endif
