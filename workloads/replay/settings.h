/* The settings that a trace takes, as in app.trace:cycles=cut. They act when it is compiled. */
#ifndef WORKLOADS_REPLAY_SETTINGS_H
#define WORKLOADS_REPLAY_SETTINGS_H

#include <gclab/settings.h>

enum { REPLAY_SETTING_CYCLES, REPLAY_SETTING_OBJECTS, REPLAY_SETTING_SKIP, REPLAY_SETTING_TEARDOWN };
enum { REPLAY_CYCLES_KEEP, REPLAY_CYCLES_CUT };
enum { REPLAY_TEARDOWN_SKIP, REPLAY_TEARDOWN_REPLAY };

/* The replay workload's version: raise it when the same trace compiles to other work. */
enum { REPLAY_VERSION = 2 };

/* Raise this when anything else changes in a program's file, its facts included. */
enum { REPLAY_CODE_VERSION = 1 };

extern const gc_setting replay_settings[];

#endif
