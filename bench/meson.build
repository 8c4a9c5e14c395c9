# Each folder adds its sources and libraries to the gclab command, and the names of its subcommands.
gclab_sources = files('main.c')
gclab_deps = [gc_common_dep]
gclab_commands = []

parts = ['support', 'record', 'worker', 'cache', 'program', 'run', 'analysis', 'sweep', 'report', 'compare', 'decide', 'claims', 'watch', 'trace', 'capture']
foreach part : parts
  subdir(part)
endforeach
# The cache is built early, as runs need it, and listed last.
gclab_commands += 'cache'

command_list = []
foreach name : gclab_commands
  command_list += 'COMMAND(@0@)'.format(name)
endforeach
gclab_sources += configure_file(
  output: 'commands.h',
  configuration: {
    'GCLAB_COMMANDS(COMMAND)': ' '.join(command_list),
    'GCLAB_VERSION': '"@0@"'.format(meson.project_version()),
  },
)

gclab = executable('gclab', gclab_sources, include_directories: top_include, dependencies: gclab_deps, install: true)

if with_tests
  foreach part : parts
    if import('fs').is_dir(part / 'tests')
      subdir(part / 'tests')
    endif
    if part == 'support'
      command_test_env += {'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache'}
    endif
  endforeach
  subdir('tests')
endif
subdir('manual')
