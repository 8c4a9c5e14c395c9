# A name that stands for another must come after it.
scheme_library = custom_target(
  input: files(
    'library/syntax.scm', 'library/control.scm', 'library/numbers.scm', 'library/lists.scm',
    'library/sequences.scm', 'library/ports.scm', 'library/printer.scm', 'library/tables.scm',
    'library/benchmarks.scm',
  ),
  output: 'library.c', command: [find_program('embed.sh'), '@INPUT@'], capture: true,
)

# What uses no heap is compiled once.
scheme_front_sources = files(
  'base/arena.c', 'base/names.c', 'base/number_text.c', 'base/numbers.c', 'base/refusal.c', 'base/text.c',
  'compiler/compiler.c', 'compiler/emit.c', 'compiler/emit_calls.c', 'compiler/emit_closures.c', 'compiler/emitter.c',
  'compiler/finish.c', 'compiler/free_variables.c', 'compiler/instructions.c', 'compiler/simplify.c',
  'syntax/bodies.c', 'syntax/datum.c', 'syntax/expressions.c', 'syntax/libraries.c', 'syntax/reader.c',
  'syntax/scopes.c', 'syntax/syntax_rules.c',
)
scheme_front = static_library(
  'scheme-front', scheme_front_sources, scheme_library, include_directories: [gc_include, top_include],
)
scheme_deps = [declare_dependency(link_with: scheme_front), math_dep]

scheme_runtime = {
  'sources': files(
    'runtime/arithmetic.c', 'runtime/calls.c', 'runtime/constants.c', 'runtime/equality.c', 'runtime/failure.c',
    'runtime/interpreter.c', 'runtime/main.c', 'runtime/objects.c', 'runtime/ports.c', 'runtime/sequences.c',
    'runtime/stack.c', 'runtime/strings.c', 'runtime/system.c',
  ),
  'c_args': '-DGCLAB_MEASURED',
  'include_directories': top_include,
  'pic': false,
  'build_by_default': false,
}
scheme_checked = static_library(
  'scheme-checked', dependencies: gc_checked_dep.partial_dependency(compile_args: true, includes: true),
  kwargs: scheme_runtime,
)
if is_variable('recorder_dep')
  scheme_recorded = static_library('scheme-recorded', dependencies: recorder_dep, kwargs: scheme_runtime)
endif

# Builds that have the same fast paths share one compilation.
scheme_inlined = {}
scheme_by_flags = {}
foreach build : gc_builds
  flags = ' '.join(build['flags'])
  if flags not in scheme_by_flags
    scheme_by_flags += {flags: static_library(
      'scheme-' + build['name'], dependencies: build['dep'].partial_dependency(compile_args: true, includes: true),
      kwargs: scheme_runtime,
    )}
  endif
  scheme_inlined += {build['name']: scheme_by_flags[flags]}
endforeach
