decide_dep = declare_dependency(
  link_with: static_library(
    'decide', 'advice.c', 'answer_json.c', 'answer_text.c', 'changes.c', 'cores.c', 'counterpart.c', 'judge.c',
    'output.c', 'program_time.c', 'replay_error.c',
    'search/effort.c', 'search/field.c', 'search/folder.c', 'search/recording.c', 'search/search.c',
    'search/selection.c', 'search/terms.c', 'search/variants.c',
    dependencies: compare_dep,
  ),
  dependencies: compare_dep,
)
gclab_deps += decide_dep
gclab_sources += files('advise_command.c', 'diff_command.c')
gclab_commands += ['advise', 'diff']
