# What is linked into a user's program to measure it, the flags for that, and the Scheme as such a program.
measure_parts = static_library(
  'measure-parts', 'inside/hooks.c', 'inside/survey.c',
  objects: worker_measure.extract_all_objects(recursive: false),
  include_directories: top_include,
  dependencies: [gc_checked_dep, jansson_dep.partial_dependency(compile_args: true, includes: true)],
  pic: true,
)
if get_option('b_lto')
  # Such objects cannot be sealed.
  measure_contents = {'link_whole': measure_parts}
else
  measure_contents = {'sources': custom_target(
    output: 'measure.o', input: measure_parts,
    command: [find_program('inside/seal.sh'), '@OUTPUT@', '@INPUT@', cc.cmd_array()],
  )}
endif
measure_library = static_library('gclab-measure', kwargs: measure_contents, install: true, install_dir: private_dir)
# Binding a library's function at its first call would fall inside the measured region.
measure_link_args = ['-Wl,--wrap=_exit', '-Wl,--wrap=_Exit', '-Wl,-z,now', '-pthread', '-ldl']
sanitizer_args = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]
program_cflags = ['-O2', 'headers:gc/include'] + sanitizer_args

# For each build, its flags for the compiler and for the linker. building/toolchain.c says how they name files.
toolchains = {}
program_files = [measure_library]
foreach entry : gc_collectors
  foreach build : gc_builds
    if build['name'] != entry['name']
      continue
    endif
    libs = ['private:bench/program/libgclab-measure.a']
    if entry.has_key('harness_sources')
      sources = []
      foreach source : entry['harness_sources']
        sources += meson.project_source_root() / 'gc' / source
      endforeach
      program_files += static_library(
        'gclab-harness-' + build['name'], sources,
        include_directories: [gc_include, top_include], install: true, install_dir: private_dir,
      )
      libs += [
        '-Wl,--whole-archive', 'private:bench/program/libgclab-harness-@0@.a'.format(build['name']),
        '-Wl,--no-whole-archive',
      ]
    endif
    libs += ['library:gc/libgclab-@0@.a'.format(build['name']), 'library:gc/libgclab-common.a']
    if entry.has_key('library') and entry['library'].type_name() == 'pkgconfig'
      asked = run_command(find_program('pkg-config'), '--libs', entry['library'].name(), check: true)
      foreach flag : asked.stdout().split()
        libs += flag.startswith('-L') ? [flag, '-Wl,-rpath,' + flag.substring(2)] : flag
      endforeach
    elif entry.has_key('library')
      libs += '-l' + build['name']
    endif
    toolchains += {build['name']: [program_cflags + build['flags'], libs + measure_link_args + sanitizer_args]}
  endforeach
endforeach
toolchains += {'recorder': [
  program_cflags + recorder_flags + ['headers:workloads/recorder/include'],
  ['private:workloads/recorder/libgclab-recorder.a', 'library:gc/libgclab-common.a'] + recorder_link_args + sanitizer_args,
]}
program_files += recorder_library

toolchain_list = []
foreach name, flags : toolchains
  toolchain_list += 'RECIPE("@0@", "@1@", "@2@")'.format(name, ' '.join(flags[0]), ' '.join(flags[1]))
endforeach
configure_file(output: 'toolchains.h', configuration: {'EACH_TOOLCHAIN(RECIPE)': ' '.join(toolchain_list)})

scheme_executables = []
foreach build : gc_builds
  foreach prefix, pieces : {
    'scheme-': [scheme_inlined[build['name']], build['dep']],
    'scheme-checked-': [scheme_checked, build['checked_dep']],
  }
    scheme_executables += executable(
      prefix + build['name'],
      objects: pieces[0].extract_all_objects(recursive: true),
      link_with: measure_library,
      link_args: measure_link_args,
      dependencies: [pieces[1], scheme_deps],
      install: true,
      install_dir: private_dir,
    )
  endforeach
endforeach
if is_variable('scheme_recorded')
  scheme_executables += executable(
    'scheme-recorder',
    objects: scheme_recorded.extract_all_objects(recursive: true),
    dependencies: [recorder_dep, scheme_deps],
    install: true,
    install_dir: private_dir,
  )
endif
program_files += scheme_executables
install_subdir(meson.project_source_root() / 'workloads/scheme/programs', install_dir: data_dir)

bench_program_dep = declare_dependency(
  link_with: static_library(
    'bench-program',
    'building/builds.c', 'building/inputs.c', 'building/toolchain.c', 'building/workshop.c',
    'output.c', 'shipped.c', 'terms.c',
    dependencies: bench_cache_dep,
  ),
  dependencies: bench_cache_dep,
)
