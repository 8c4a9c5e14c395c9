install_subdir('include/gclab', install_dir: get_option('includedir'))
recorder_include = include_directories('include')
recorder_flags = ['-DGCLAB_FAST_PATHS=recording']

# The recorder has a marksweep of its own, so that it is there whichever collectors are built.
recorder_heap = static_library(
  'recorder-heap', '../../gc/collectors/marksweep.c', '../../gc/core/pins.c', '../../gc/core/weak_operations.c',
  c_args: gc_library_args + ['-DGCLAB_FAST_PATHS=plain_cells'],
  include_directories: [gc_include, top_include],
)
recorder_parts = [recorder_heap, gc_parts, trace_library, io_library, containers_library]
recorder_objects = []
foreach part : recorder_parts
  recorder_objects += part.extract_all_objects(recursive: false)
endforeach

# One archive, which gclab links with users' programs.
recorder_library = static_library(
  'gclab-recorder', 'operations.c', 'recording.c', 'shadow.c',
  objects: recorder_objects,
  c_args: gc_library_args + recorder_flags,
  include_directories: [gc_include, recorder_include, top_include],
  install: true,
  install_dir: private_dir,
)
recorder_link_args = ['-lzstd', '-pthread']
recorder_dep = declare_dependency(
  compile_args: recorder_flags,
  include_directories: recorder_include,
  link_with: recorder_library,
  dependencies: [gc_common_dep, zstd_dep, dependency('threads')],
)

if with_tests
  subdir('tests')
endif
