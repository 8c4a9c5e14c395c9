decide_dep = declare_dependency(
  link_with: static_library(
    'decide', 'advice.c', 'answer_json.c', 'answer_text.c', 'changes.c', 'judge.c', 'output.c', 'program_time.c',
    dependencies: report_dep,
  ),
  dependencies: report_dep,
)
gclab_deps += decide_dep
gclab_sources += files('advise_command.c', 'diff_command.c')
gclab_commands += ['advise', 'diff']
