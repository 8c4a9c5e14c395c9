# The styles and the player are compiled in, so a page needs no other file.
embedded = configuration_data()
foreach name, path : {
  'EMBEDDED_PAGE_STYLE': 'page/page.css', 'EMBEDDED_PICTURE_STYLE': 'page/picture.css', 'EMBEDDED_PLAYER': 'page/player.js',
}
  text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
  embedded.set(name, '"' + text + '"')
endforeach
configure_file(output: 'embedded.h', configuration: embedded)

gclab_sources += files(
  'command.c', 'lessons.c', 'movie.c',
  'map/cells.c', 'map/film.c', 'map/layout.c', 'map/panel.c', 'map/runs.c',
  'objects/diagram.c', 'objects/narration.c', 'objects/small_trace.c', 'objects/stepping.c',
  'page/page.c', 'page/pictures.c', 'page/still.c',
)
gclab_commands += 'watch'
install_subdir('lessons', install_dir: data_dir)

# The map comes from the checked workers. Only a small trace needs the hook, and no speed, so a stepper has
# the collector compiled again without optimisation, ahead of its library, which supplies the rest.
watched = {'include_directories': [gc_include, top_include], 'override_options': ['optimization=0']}
stepper_parts = static_library(
  'stepper-parts', 'objects/stepper.c', 'objects/witness.c', gc_watched_parts,
  c_args: gc_library_args + ['-DGCLAB_CHECKED', '-DGCLAB_WATCHED'],
  kwargs: watched,
)
foreach build : gc_builds
  # Only these fast paths differ when they are watched: no increment waits outside its header.
  operations = build['fast_paths'] == 'counted' ? gc_checked_operations : []
  program_files += executable(
    'stepper-' + build['name'], build['own_sources'], operations,
    objects: stepper_parts.extract_all_objects(recursive: false),
    c_args: gc_library_args + build['private_flags'] + ['-DGCLAB_WATCHED'],
    dependencies: build['dep'],
    install: true,
    install_dir: private_dir,
    kwargs: watched,
  )
endforeach
