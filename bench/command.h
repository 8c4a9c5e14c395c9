/* A subcommand of gclab. One named NAME is the global `NAME_command`, listed in `gclab_commands` by the
 * meson.build of its folder. */
#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

#include <stdbool.h>

typedef enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1, /* a run or a check failed */
    EXIT_USAGE = 2,  /* wrong usage or unreadable input */
} exit_status;

typedef struct command {
    const char *name;
    const char *summary;
    const char *help;       /* usage and options, printed for --help */
    bool finds_help_itself; /* as a --help among its arguments may be another program's */
    /* argv[0] is the subcommand's name. Returns the process's exit status. */
    int (*run)(int argc, char **argv);
} command;

#endif
