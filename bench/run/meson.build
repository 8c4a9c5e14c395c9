build_list = []
foreach build : gc_builds
  build_list += 'BUILD("@0@", "@1@")'.format(build['name'], build['collector'])
endforeach
configure_file(output: 'builds.h', configuration: {'EACH_BUILD(BUILD)': ' '.join(build_list)})

bench_run_needs = [bench_cache_dep, bench_program_dep, bench_record_dep, replay_dep, pfm_dep]
bench_run_dep = declare_dependency(
  link_with: static_library(
    'bench-run',
    'launch/cpu.c', 'launch/environment.c', 'launch/full_pause.c', 'launch/launch.c', 'launch/outcome.c',
    'launch/program_run.c', 'launch/times.c', 'launch/worker.c',
    'misses/cache_plan.c', 'misses/event_trial.c', 'misses/events.c', 'misses/families.c', 'misses/miss_loop.c',
    'misses/simulation.c',
    'subject/catalog.c', 'subject/choice.c', 'subject/heap_size.c', 'subject/prepare.c', 'subject/ready_program.c',
    'subject/scouting.c',
    c_args: [callgrind_args, '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int())],
    link_with: worker_shared,
    dependencies: bench_run_needs,
  ),
  dependencies: bench_run_needs,
)
gclab_deps += bench_run_dep
gclab_sources += files(
  'chrome_trace.c', 'list_command.c', 'minheap_command.c', 'record_text.c', 'run_command.c', 'scheme_command.c',
  'subject/subject.c',
)
gclab_commands += ['run', 'list', 'minheap', 'scheme']
