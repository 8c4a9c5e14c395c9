# The ways from the installed command to its other files are relative, so that the tree can be moved.
layout = configuration_data()
layout.set_quoted('LAYOUT_SOURCE_TREE', meson.project_source_root())
foreach name, target : {
  'LAYOUT_BIN_TO_PRIVATE': private_dir, 'LAYOUT_BIN_TO_DATA': data_dir,
  'LAYOUT_BIN_TO_LIBRARIES': get_option('libdir'), 'LAYOUT_BIN_TO_HEADERS': get_option('includedir'),
}
  way = run_command(
    'realpath', '--canonicalize-missing', '--no-symlinks',
    '--relative-to', get_option('prefix') / get_option('bindir'), get_option('prefix') / target,
    check: true,
  )
  layout.set_quoted(name, way.stdout().strip())
endforeach
configure_file(output: 'layout.h', configuration: layout)

bench_support_dep = declare_dependency(
  link_with: static_library(
    'bench-support',
    'folders.c', 'interrupt.c', 'json.c', 'memory.c', 'message.c', 'options.c', 'places.c', 'process.c',
    'scratch.c', 'text.c', 'units.c',
    include_directories: top_include,
    dependencies: [gc_common_dep, jansson_dep],
  ),
  include_directories: top_include,
  dependencies: [gc_common_dep, jansson_dep, math_dep],
)
gclab_deps += bench_support_dep
