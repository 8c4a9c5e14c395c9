claims_dep = declare_dependency(
  link_with: static_library(
    'claims',
    'evidence.c', 'html.c', 'json.c', 'markdown.c', 'markdown_page.c', 'measures.c', 'plot.c', 'published.c',
    'ruling.c', 'samples.c', 'textbook.c', 'trials.c', 'words.c',
    dependencies: compare_dep,
  ),
  dependencies: compare_dep,
)
gclab_deps += claims_dep
gclab_sources += files('command.c')
gclab_commands += 'claims'

reference_page = executable('reference-page', 'reference_page.c', dependencies: claims_dep)
