timed_worker_names = []
foreach build : gc_builds
  timed_worker_names += 'worker-' + build['name']
endforeach

build_facts = configuration_data()
build_facts.set_quoted('BUILD_VERSION', meson.project_version())
build_facts.set_quoted('BUILD_COMPILER', '@0@ @1@'.format(cc.get_id(), cc.version()))
build_facts.set_quoted('BUILD_OPTIMIZATION', get_option('optimization'))
build_facts.set10('BUILD_LTO', get_option('b_lto'))
build_facts.set_quoted('BUILD_SANITIZERS', get_option('b_sanitize'))
build_facts.set_quoted('BUILD_WORKERS', ','.join(timed_worker_names))
configure_file(output: 'build_facts.h', configuration: build_facts)

bench_record_dep = declare_dependency(
  link_with: static_library(
    'bench-record', 'machine.c', 'packed_file.c', 'record.c', 'record_json.c', 'runs_file.c', 'timeline.c',
    'timeline_log.c', 'topology.c',
    dependencies: [bench_support_dep, containers_dep, io_dep, zlib_dep],
  ),
  dependencies: [bench_support_dep, containers_dep, io_dep],
)
gclab_deps += bench_record_dep
