bench_cache_needs = [bench_support_dep, replay_dep]
bench_cache_dep = declare_dependency(
  link_with: static_library('bench-cache', 'compile.c', 'identity.c', 'store.c', dependencies: bench_cache_needs),
  dependencies: bench_cache_needs,
)
gclab_deps += bench_cache_dep
gclab_sources += files('command.c')
