# A workload is NAME.c, which defines `workload_NAME` and is compiled once for each collector. NAME_model.c,
# if there is one, is compiled once in all. A dash in a name is an underscore in both.
synthetic_workloads = [
  'gcbench',
  'binary-trees',
  'ring',
  'lru',
  'cycles',
  'splay',
  'list',
  'graph',
  'fragger',
  'dial',
  'vm',
  'weak',
  'handoff',
]

synthetic_sources = files('crew.c', 'registry.c')
synthetic_shared_sources = files('model.c', 'shrink.c')
subdir('vm')

registry_entries = []
foreach name : synthetic_workloads
  stem = name.underscorify()
  registry_entries += 'WORKLOAD(@0@)'.format(stem)
  synthetic_sources += files(stem + '.c')
  if import('fs').is_file(stem + '_model.c')
    synthetic_shared_sources += files(stem + '_model.c')
  endif
endforeach

configure_file(output: 'names.h', configuration: {'SYNTHETIC_WORKLOADS(WORKLOAD)': ' '.join(registry_entries)})

synthetic_dep = declare_dependency(
  include_directories: top_include,
  dependencies: [gc_common_dep, math_dep, dependency('threads')],
  link_with: static_library(
    'synthetic', synthetic_shared_sources,
    include_directories: top_include,
    dependencies: [gc_common_dep, math_dep],
  ),
)
workload_sources += synthetic_sources
workload_deps += synthetic_dep

if with_tests
  subdir('tests')
endif
