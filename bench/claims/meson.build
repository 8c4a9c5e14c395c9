claims_dep = declare_dependency(
  link_with: static_library(
    'claims',
    'declared/published.c', 'declared/textbook.c', 'declared/trials.c',
    'judging/evidence.c', 'judging/measures.c', 'judging/ruling.c', 'judging/samples.c',
    'output/html.c', 'output/json.c', 'output/markdown.c', 'output/markdown_page.c', 'output/plot.c',
    'output/words.c',
    dependencies: compare_dep,
  ),
  dependencies: compare_dep,
)
gclab_deps += claims_dep
gclab_sources += files('command.c')
gclab_commands += 'claims'

reference_page = executable('reference-page', 'reference_page.c', dependencies: claims_dep)
