gclab_sources += files('command.c', 'convert.c', 'info.c', 'record_command.c', 'thin.c')
gclab_deps += replay_dep
gclab_commands += ['trace', 'record']
