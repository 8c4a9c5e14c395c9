io_sources = files('atomic_file.c', 'checksum.c', 'input_stream.c', 'progress.c', 'zstd_output.c')
io_needs = [gc_common_dep, zlib_dep, zstd_dep]
io_library = static_library('io', io_sources, include_directories: top_include, dependencies: io_needs)
io_dep = declare_dependency(
  include_directories: top_include,
  link_with: io_library,
  dependencies: gc_common_dep,
)

if with_tests
  subdir('tests')
endif
