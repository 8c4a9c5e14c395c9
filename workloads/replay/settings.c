#include "workloads/replay/settings.h"

const gc_setting replay_settings[] = {
    [REPLAY_SETTING_CYCLES] = {.name = "cycles",
                               .kind = GC_SETTING_CHOICE,
                               .default_text = "keep",
                               .choices = "keep|cut",
                               .meaning = "leave dead cycles to the collector, or cut them as they die"},
    [REPLAY_SETTING_OBJECTS] = {.name = "objects",
                                .kind = GC_SETTING_COUNT,
                                .default_text = "auto",
                                .minimum = 1,
                                .maximum = UINT32_MAX,
                                .meaning = "replay only the first so many allocations; auto is all"},
    [REPLAY_SETTING_SKIP] = {.name = "skip",
                             .kind = GC_SETTING_COUNT,
                             .default_text = "0",
                             .maximum = UINT32_MAX,
                             .meaning = "take so many allocations for a start-up, and measure what follows"},
    [REPLAY_SETTING_TEARDOWN] = {.name = "teardown",
                                 .kind = GC_SETTING_CHOICE,
                                 .default_text = "skip",
                                 .choices = "skip|replay",
                                 .meaning =
                                     "leave the freeing at the program's exit unmeasured, or measure it"},
    {0},
};
