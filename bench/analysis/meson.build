analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    'cost_model.c', 'distribution.c', 'doubts.c', 'figures.c', 'overview.c', 'picture.c', 'statistics.c',
    'summary.c', 'timelines.c', 'utilisation.c', 'warnings.c',
    dependencies: bench_record_dep,
  ),
  dependencies: bench_record_dep,
)
gclab_deps += analysis_dep
