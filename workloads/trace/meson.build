trace_sources = files(
  'detect.c', 'ledger.c', 'object_table.c', 'origin.c', 'reader.c', 'source.c', 'window.c', 'writer.c',
  'formats/binary_reader.c', 'formats/binary_writer.c', 'formats/garcosim.c', 'formats/heaptrack.c',
  'formats/mtrace.c', 'formats/rep.c', 'formats/text.c', 'formats/valgrind.c', 'formats/valgrind_call.c',
  'formats/valgrind_process.c',
)
trace_library = static_library('trace', trace_sources, c_args: cc.get_supported_arguments('-mpopcnt'), dependencies: [containers_dep, io_dep])
trace_dep = declare_dependency(
  link_with: trace_library,
  dependencies: [containers_dep, io_dep],
)

if with_tests
  subdir('tests')
endif
