/* The gclab command: picks a subcommand. */
#include "bench/command.h"
#include "bench/commands.h"
#include "bench/support/process.h"

#include <gclab/error.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define DECLARE(name) extern const command name##_command;
#define ADDRESS(name) &name##_command,
GCLAB_COMMANDS(DECLARE)
static const command *const commands[] = {GCLAB_COMMANDS(ADDRESS) NULL};

static void print_overview(FILE *stream) {
    fputs("gclab compares garbage collection strategies.\n\nusage: gclab COMMAND [ARG...]\n\n", stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-9s %s\n", (*each)->name, (*each)->summary);
    fputs("\n'gclab COMMAND --help' describes one.\n", stream);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(int argc, char **argv) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (is_help(argv[i])) return true;
    return false;
}

static int refuse_command(const char *name) {
    gc_error error;
    gc_error_set(&error, GC_ERROR_INPUT, "unknown command '%.200s'; choose from", name);
    fprintf(stderr, "gclab: %s", error.message);
    for (const command *const *each = commands; *each; each++)
        fprintf(stderr, "%s %s", each == commands ? "" : ",", (*each)->name);
    fputc('\n', stderr);
    return EXIT_USAGE;
}

static int dispatch(int argc, char **argv) {
    if (argc == 0) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("gclab " GCLAB_VERSION);
        return EXIT_DONE;
    }
    const bool help = is_help(argv[0]) || strcmp(argv[0], "help") == 0;
    if (help && argc == 1) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    const char *name = argv[help ? 1 : 0];
    for (const command *const *each = commands; *each; each++) {
        if (strcmp((*each)->name, name) != 0) continue;
        if (!help && ((*each)->finds_help_itself || !asks_for_help(argc, argv)))
            return (*each)->run(argc, argv);
        fputs((*each)->help, stdout);
        return EXIT_DONE;
    }
    return refuse_command(name);
}

int main(int argc, char **argv) {
    process_outlive_file_limit();
    const int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    fprintf(stderr, "gclab: cannot write to standard output: %s\n", strerror(errno));
    return status == EXIT_DONE ? EXIT_FAILED : status;
}
