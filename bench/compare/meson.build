compare_dep = declare_dependency(
  link_with: static_library(
    'compare',
    'comparison.c', 'dry_run.c', 'execute.c', 'experiment.c', 'folder.c', 'forecast.c', 'large.c',
    'more_rounds.c', 'order.c', 'passes.c', 'plan.c', 'plan_file.c', 'profiles.c', 'resume.c', 'shares.c',
    dependencies: [bench_run_dep, report_dep, sweep_dep],
  ),
  dependencies: [bench_run_dep, report_dep, sweep_dep],
)
gclab_deps += compare_dep
gclab_sources += files('command.c')
gclab_commands += 'compare'
