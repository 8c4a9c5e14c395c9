containers_sources = files('array.c', 'int_map.c')
containers_dep = declare_dependency(
  include_directories: top_include,
  link_with: static_library('containers', containers_sources, include_directories: top_include, dependencies: gc_common_dep),
  dependencies: gc_common_dep,
)

if with_tests
  subdir('tests')
endif
