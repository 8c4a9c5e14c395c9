analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    'baseline.c', 'cost_model.c', 'distribution.c', 'doubts.c', 'figures.c', 'intent.c', 'long_run.c',
    'overview.c', 'picture.c', 'rounds.c', 'stages.c', 'statistics.c', 'summary.c', 'timelines.c', 'utilisation.c', 'warnings.c',
    dependencies: bench_run_dep,
  ),
  dependencies: bench_run_dep,
)
gclab_deps += analysis_dep
