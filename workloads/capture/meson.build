# Both the library and the gclab command put the library into a program's environment.
capture_environment_source = files('environment.c')

# It is loaded into other people's programs, so no sanitizer may come with it. -fno-builtin keeps the compiler
# from turning one allocation function into a call of another, and meson's large-file macro would rename mmap.
capture_library = shared_module(
  'gclab-capture',
  'allocation.c', 'arena.c', 'deep_binding.c', 'exec.c', 'kernel.c', 'mapping.c', 'overhead.c', 'pages.c',
  'process.c', 'recorder.c', 'scan.c', 'sender.c',
  capture_environment_source,
  c_args: ['-fno-builtin-malloc', '-fno-builtin-free', '-fno-builtin-realloc', '-U_FILE_OFFSET_BITS'],
  link_args: ['-Wl,-z,now'],
  include_directories: top_include,
  dependencies: [dependency('dl'), dependency('threads')],
  gnu_symbol_visibility: 'hidden',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: private_dir,
)
