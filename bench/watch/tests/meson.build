watch_test = {'env': command_test_env, 'depends': command_test_depends, 'suite': 'watch', 'timeout': 300}
foreach name : ['bad-input', 'lessons', 'map', 'objects', 'programs']
  test('watch-' + name, find_program('./' + name + '.sh'), kwargs: watch_test)
endforeach
test('watch-browser', find_program('./browser.sh'), kwargs: watch_test + {'suite': ['watch', 'lengthy']})

foreach build : gc_builds
  if build['name'] in ['semispace', 'marksweep']
    test(
      'watch-walk-' + build['name'],
      executable(
        'walk_test-' + build['name'], 'walk_test.c',
        include_directories: top_include, dependencies: [build['checked_dep'], cmocka_dep],
      ),
      suite: 'watch',
    )
  endif
endforeach
