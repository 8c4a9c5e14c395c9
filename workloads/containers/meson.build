containers_sources = files('array.c', 'int_map.c')
containers_library = static_library('containers', containers_sources, include_directories: top_include, dependencies: gc_common_dep)
containers_dep = declare_dependency(
  include_directories: top_include,
  link_with: containers_library,
  dependencies: gc_common_dep,
)

if with_tests
  subdir('tests')
endif
