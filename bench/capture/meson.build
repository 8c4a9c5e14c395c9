gclab_sources += capture_environment_source + files(
  'command.c', 'dating.c', 'diagnosis.c', 'executable.c', 'family.c', 'hidden_memory.c', 'member.c',
  'recording.c', 'segment.c', 'subject.c', 'twin_heap.c', 'twin_process.c',
)
gclab_deps += [trace_dep, dependency('threads')]
gclab_commands += 'capture'
