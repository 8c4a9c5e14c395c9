compare_dep = declare_dependency(
  link_with: static_library(
    'compare',
    'comparison.c',
    'planning/dry_run.c', 'planning/experiment.c', 'planning/large.c', 'planning/order.c', 'planning/passes.c',
    'planning/profiles.c', 'planning/run_plan.c',
    'running/execute.c', 'running/forecast.c', 'running/more_rounds.c', 'running/shares.c',
    'storage/folder.c', 'storage/plan_file.c', 'storage/resume.c',
    dependencies: [bench_run_dep, report_dep, sweep_dep],
  ),
  dependencies: [bench_run_dep, report_dep, sweep_dep],
)
gclab_deps += compare_dep
gclab_sources += files('command.c', 'storage/archive_command.c')
gclab_commands += ['compare', 'archive']
