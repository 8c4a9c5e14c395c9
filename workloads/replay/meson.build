workload_sources += files('audit.c', 'replay.c')

# What a worker needs to run a compiled trace.
replay_program_dep = declare_dependency(
  link_with: static_library('replay-program', 'model.c', 'program.c', 'settings.c', dependencies: support_dep),
  dependencies: support_dep,
)
workload_deps += replay_program_dep

# The compiler and the description, for the gclab command.
replay_needs = [replay_program_dep, trace_dep, jansson_dep]
replay_dep = declare_dependency(
  link_with: static_library(
    'replay', 'compilation.c', 'compile.c', 'deaths.c', 'graph.c', 'history.c', 'json.c', 'keepers.c',
    'outline.c', 'plan.c', 'registers.c', 'spool.c', 'survey.c',
    c_args: cc.get_supported_arguments('-mpopcnt'),
    dependencies: replay_needs,
  ),
  dependencies: replay_needs,
)

if with_tests
  subdir('tests')
endif
