claims_test = {'env': command_test_env, 'suite': 'claims', 'timeout': 300}
make_timeline = executable('make-timeline', 'make_timeline.c', dependencies: bench_record_dep)
foreach name : ['rules', 'command', 'reference']
  test(
    'claims-' + name, find_program(name + '.sh'), args: make_timeline.full_path(),
    depends: [command_test_depends, reference_page, make_timeline], kwargs: claims_test,
  )
endforeach

test(
  'claims-declarations',
  executable('declarations_test', 'declarations_test.c', dependencies: [claims_dep, cmocka_dep]),
  kwargs: claims_test,
)

test(
  'claims-stored-reference', find_program('stored-reference.sh'),
  depends: command_test_depends, kwargs: claims_test + {'suite': ['claims', 'lengthy']},
)
