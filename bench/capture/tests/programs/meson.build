# A sanitizer would bring a malloc of its own.
captured = {
  'c_args': '-fno-builtin',
  'include_directories': top_include,
  'override_options': ['b_sanitize=none'],
}
captured_needs = [dependency('dl'), dependency('threads')]

churn_program = executable('churn', 'churn.c', kwargs: captured)
captured_programs = [churn_program]
foreach name : ['plug_in', 'plug_in_host']
  captured_programs += shared_module(name, name + '.c', name_prefix: '', dependencies: captured_needs, kwargs: captured)
endforeach
foreach name : ['entry_points', 'graphs', 'habits', 'mappings', 'own_malloc', 'processes']
  captured_programs += executable(name, name + '.c', dependencies: captured_needs, kwargs: captured)
endforeach

captured_programs += executable(
  'with_jemalloc', 'processes.c',
  dependencies: [captured_needs, dependency('jemalloc')],
  kwargs: captured,
)

if cc.links(files('static.c'), args: '-static', name: 'a static program')
  captured_programs += executable('static', 'static.c', link_args: '-static', kwargs: captured)
endif

if cc.links(files('static.c'), args: '-fsanitize=address', name: 'a program with AddressSanitizer')
  captured_programs += executable(
    'sanitized', 'static.c',
    c_args: '-fsanitize=address',
    link_args: '-fsanitize=address',
    override_options: ['b_sanitize=none', 'b_lundef=false'],
  )
endif

captured_languages = ['c']
if add_languages('cpp', required: false, native: false)
  captured_languages += 'c++'
  foreach name : ['objects', 'operators']
    captured_programs += executable(
      name, name + '.cpp',
      cpp_args: ['-fno-builtin', '-fsized-deallocation'],
      override_options: ['b_sanitize=none', 'cpp_std=c++17'],
    )
  endforeach
endif
