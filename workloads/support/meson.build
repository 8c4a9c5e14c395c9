support_sources = files(
  'array.c', 'atomic_file.c', 'checksum.c', 'input_stream.c', 'int_map.c', 'progress.c', 'zstd_output.c',
)
support_needs = [gc_common_dep, zlib_dep, zstd_dep]
support_dep = declare_dependency(
  include_directories: top_include,
  link_with: static_library('support', support_sources, include_directories: top_include, dependencies: support_needs),
  dependencies: gc_common_dep,
)

if with_tests
  subdir('tests')
endif
