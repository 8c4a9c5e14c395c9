subdir('programs')

capture_test = {
  'env': command_test_env + {'PROGRAMS': meson.current_build_dir() / 'programs'},
  'depends': [gclab, capture_library, captured_programs],
  'suite': 'capture',
  'timeout': 300,
}
foreach name : ['children', 'command', 'graphs', 'mappings', 'processes', 'shipped', 'valgrind']
  test('capture-' + name, find_program('./' + name + '.sh'), kwargs: capture_test)
endforeach
foreach language : captured_languages
  test('capture-entry-points-' + language, find_program('entry-points.sh'), args: language, kwargs: capture_test)
endforeach

foreach name : ['cost', 'estimate', 'length']
  benchmark(
    'capture-' + name, find_program('./' + name + '.sh'),
    kwargs: capture_test + {'suite': 'targets', 'timeout': 1800, 'verbose': true},
  )
endforeach
