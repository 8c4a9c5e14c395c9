/* The start and the end of a program: the library hides itself, and scans once more before exit or exec. */
#ifndef WORKLOADS_CAPTURE_PROCESS_H
#define WORKLOADS_CAPTURE_PROCESS_H

#include "workloads/capture/channel.h"

void process_note_child(void);

/* Does nothing unless the process is being recorded. */
void process_end_program(program_stage stage);

#endif
