/* Trace file -> program. docs/replay.md explains the method. */
#ifndef WORKLOADS_REPLAY_COMPILER_COMPILE_H
#define WORKLOADS_REPLAY_COMPILER_COMPILE_H

#include "workloads/replay/program.h"
#include "workloads/trace/reader.h"

#include <gclab/settings.h>

/* Reads the file once, in any format that gclab reads, and shows progress on long steps. `settings` were
 * parsed against replay_settings; null means the defaults. `output` is an empty regular file, which holds no
 * program after a failure, or REPLAY_NO_OUTPUT for the facts alone. It prints no warnings: they are in the
 * facts. Its memory follows the peak of live objects, unless the file has roots and no frees. */
bool replay_compile_into(const char *path, const gc_settings *settings, int output, replay_facts *facts,
                         gc_error *error);

/* The same, with pieces of another size than REPLAY_PIECE_WORDS. */
bool replay_compile_in_pieces(const char *path, const gc_settings *settings, int output, size_t piece_words,
                              replay_facts *facts, gc_error *error);

/* Sets what the facts say of a file beside its events: the format, the warning and the origin. */
void replay_facts_set_source(replay_facts *facts, const trace_summary *source);

/* A trace cannot be made smaller, so a simulation replays the beginning of its measured region, with the
 * caches at full size. This writes every setting for that as "key=value,..." and returns true; or returns
 * false, for a trace short enough to simulate whole. `settings` may be null. */
bool replay_simulation_settings(const replay_facts *facts, const gc_settings *settings, char *text,
                                size_t text_bytes);

#endif
