# The styles and the script are compiled in, so a report needs no file but its records.
embedded = configuration_data()
foreach name, path : {
  'EMBEDDED_PAGE_STYLE': 'html/page.css',
  'EMBEDDED_PAGE_SCRIPT': 'html/page.js',
  'EMBEDDED_PLOT_STYLE': '../../scripts/gnuplot/style.gp',
}
  text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  embedded.set(name, '"' + text + '"')
endforeach
configure_file(output: 'embedded.h', configuration: embedded)

report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'edition.c', 'escape.c', 'export.c', 'look.c', 'report.c', 'show.c',
    'chart/axis.c', 'chart/chart.c', 'chart/gallery.c', 'chart/marks.c', 'chart/script.c',
    'html/download.c', 'html/grid.c', 'html/html.c', 'html/inline_svg.c', 'html/page.c',
    'plots/across.c', 'plots/bars.c', 'plots/common.c', 'plots/heap_size.c', 'plots/over_time.c', 'plots/pauses.c',
    'plots/sweeps.c', 'plots/trace.c',
    'prose/caveats.c', 'prose/facts.c', 'prose/findings.c', 'prose/notes.c', 'prose/verdicts.c',
    'tables/table.c', 'tables/tables.c', 'tables/terminal.c',
    dependencies: [sweep_dep, zlib_dep],
  ),
  dependencies: sweep_dep,
)
gclab_deps += report_dep
gclab_sources += files('command.c')
gclab_commands += 'report'
