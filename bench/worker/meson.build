# Two workers for each build of a collector: worker-NAME, with the fast paths inlined, and checked-NAME.
pfm_dep = cc.find_library('pfm', has_headers: 'perfmon/pfmlib_perf_event.h')
callgrind_args = '-DHAVE_CALLGRIND_H=@0@'.format(cc.has_header('valgrind/callgrind.h').to_int())

# All that measures a run. A user's program is linked with it too, so it calls neither jansson nor a fast path.
worker_measure = static_library(
  'worker-measure',
  'counters.c', 'exchange.c', 'forced_pause.c', 'gauge.c', 'library.c', 'measurement.c', 'meter.c', 'ticks.c',
  c_args: callgrind_args,
  include_directories: top_include,
  dependencies: [gc_common_dep, jansson_dep, dependency('dl'), dependency('threads')],
  pic: true,
)

# What a worker and gclab both use.
worker_shared = static_library(
  'worker-shared', 'settings_json.c',
  include_directories: top_include,
  dependencies: [gc_common_dep, jansson_dep],
  link_with: worker_measure,
)

# What calls no collector is compiled once. In a checked build that goes for the workloads too.
checked_headers = gc_checked_dep.partial_dependency(compile_args: true, includes: true)
worker_common = static_library(
  'worker-common', 'describe.c', 'main.c',
  include_directories: top_include,
  dependencies: [checked_headers, jansson_dep],
)
checked_workloads = static_library(
  'checked-workloads', 'execute.c', 'probe.c', workload_sources,
  c_args: '-Dgc_new=probe_gc_new',
  include_directories: top_include,
  dependencies: [checked_headers, jansson_dep, workload_deps],
)

worker_options = {
  'include_directories': top_include,
  'link_with': worker_shared,
  # Binding a library's function at its first call would fall inside the measured region.
  'link_args': '-Wl,-z,now',
  'install': true,
  'install_dir': private_dir,
}
workers = []
collector_names = []
# Builds that have the same fast paths share one compilation of the workloads.
inlined_workloads = {}
foreach build : gc_builds
  flags = ' '.join(build['flags'])
  if flags not in inlined_workloads
    inlined_workloads += {flags: static_library(
      'workloads-' + build['name'], 'execute.c', 'probe.c', workload_sources,
      include_directories: top_include,
      dependencies: [build['dep'].partial_dependency(compile_args: true, includes: true), jansson_dep, workload_deps],
      pic: false,
    )}
  endif
  workers += executable(
    'worker-' + build['name'],
    objects: inlined_workloads[flags].extract_all_objects(recursive: false),
    link_whole: worker_common,
    dependencies: [build['dep'], jansson_dep, workload_deps],
    kwargs: worker_options,
  )
  workers += executable(
    'checked-' + build['name'],
    link_whole: [worker_common, checked_workloads],
    dependencies: [build['checked_dep'], jansson_dep, workload_deps],
    kwargs: worker_options,
  )
  if build['collector'] not in collector_names
    collector_names += build['collector']
  endif
endforeach
