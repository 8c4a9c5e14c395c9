sweep_needs = [bench_run_dep, analysis_dep]
sweep_dep = declare_dependency(
  link_with: static_library('sweep', 'range.c', 'sweep.c', 'swept.c', dependencies: sweep_needs),
  dependencies: sweep_needs,
)
gclab_deps += sweep_dep
