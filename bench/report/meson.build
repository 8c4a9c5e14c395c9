# The two styles are compiled in, so a report needs no file but its records.
embedded = configuration_data()
foreach name, path : {'EMBEDDED_PAGE_STYLE': 'page.css', 'EMBEDDED_PLOT_STYLE': '../../scripts/gnuplot/style.gp'}
  text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  embedded.set(name, '"' + text + '"')
endforeach
configure_file(output: 'embedded.h', configuration: embedded)

report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'caveats.c', 'edition.c', 'escape.c', 'export.c', 'facts.c', 'findings.c', 'html.c', 'inline_svg.c',
    'look.c', 'notes.c', 'page.c', 'report.c', 'show.c', 'table.c', 'tables.c', 'terminal.c',
    'chart/axis.c', 'chart/chart.c', 'chart/gallery.c', 'chart/layout.c', 'chart/lettering.c', 'chart/script.c',
    'plots/across.c', 'plots/bars.c', 'plots/common.c', 'plots/heap_size.c', 'plots/over_time.c',
    'plots/pauses.c', 'plots/sweeps.c', 'plots/trace.c',
    dependencies: sweep_dep,
  ),
  dependencies: sweep_dep,
)
gclab_deps += report_dep
gclab_sources += files('command.c')
gclab_commands += 'report'
