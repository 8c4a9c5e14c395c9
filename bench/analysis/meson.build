analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    'award.c', 'doubts.c', 'loading.c', 'long_run.c', 'overview.c', 'summary.c',
    'cells/baseline.c', 'cells/drift.c', 'cells/figures.c', 'cells/intent.c', 'cells/picture.c', 'cells/relations.c',
    'cells/rounds.c', 'cells/shortfall.c', 'cells/kept_figures.c', 'cells/timelines.c', 'cells/warnings.c',
    'math/cost_model.c', 'math/distribution.c', 'math/stages.c', 'math/statistics.c', 'math/utilisation.c',
    dependencies: bench_run_dep,
  ),
  dependencies: bench_run_dep,
)
gclab_deps += analysis_dep
