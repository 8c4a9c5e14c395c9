foreach name : ['statistics', 'coverage', 'utilisation', 'summary']
  program = executable(name + '_test', name + '_test.c', dependencies: [analysis_dep, cmocka_dep])
  test('analysis-' + name, program, suite: name == 'coverage' ? ['report', 'lengthy'] : 'report', timeout: 120)
endforeach
