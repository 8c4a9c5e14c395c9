/* How a recording build is told what to do. */
#ifndef WORKLOADS_RECORDER_ENVIRONMENT_H
#define WORKLOADS_RECORDER_ENVIRONMENT_H

/* The file to write. It is a whole trace only once the heap is destroyed or the program has called exit. */
#define RECORDER_PATH_VARIABLE "GCLAB_TRACE"
/* The trace's `program_cpu_ns`, in decimal. It may be left out. */
#define RECORDER_TIME_VARIABLE "GCLAB_TRACE_CPU_NS"

#endif
