# Compiled once, and linked with each collector's checked build.
trial_deps = [gc_checked_dep, synthetic_dep, cmocka_dep]
trial_dep = declare_dependency(
  link_with: static_library('trial', 'trial.c', synthetic_sources, dependencies: trial_deps),
  link_args: ['-Wl,--wrap=gc_new', '-Wl,--wrap=gc_new_ephemeron', '-Wl,--wrap=gc_store', '-Wl,--wrap=gc_free'],
  dependencies: trial_deps,
)
trial_programs = {}
foreach program : ['contract', 'character', 'vm_language']
  trial_programs += {program: static_library(program, program + '.c', dependencies: trial_deps)}
endforeach

# Every collector runs every workload under stress. A moving, a counting and a manual one go further.
contract_patterns = {'semispace': '*', 'refcount': '*/right_*', 'jemalloc': '*/right_*'}

foreach build : gc_builds
  name = build['name']
  programs = {'contract': [contract_patterns.get(name, '*/right_under_stress')]}
  if name in ['semispace', 'refcount', 'marksweep', 'markcompact']
    programs += {'character': []}
  endif
  if name == 'semispace'
    programs += {'vm_language': []}
    full_size = executable(
      'full_size', 'full_size.c', '../crew.c', '../gcbench.c', '../binary_trees.c',
      dependencies: [build['dep'], synthetic_dep, cmocka_dep],
    )
    test('workloads-full_size', full_size, suite: 'workloads', timeout: 600)
  endif

  foreach program, arguments : programs
    linked = executable(
      program + '-' + name,
      link_whole: trial_programs[program],
      dependencies: [trial_dep, build['checked_dep']],
    )
    test(
      'workloads-@0@-@1@'.format(program, name), linked, args: arguments, suite: 'workloads', timeout: 600,
      # A workload need not free what it keeps to the end. The test itself counts every other free.
      env: name == 'jemalloc' ? {'LSAN_OPTIONS': 'detect_leaks=0'} : {},
    )
    if program == 'contract' and name == 'semispace'
      test('workloads-misspelt-pattern', linked, args: 'no-such/*', suite: 'workloads', should_fail: true)
    endif
  endforeach
endforeach
