/* Running another program, with no shell in between. It gets a process group of its own and is killed when
 * gclab ends, so Ctrl-C needs no handler and never looks like the child's crash. */
#ifndef BENCH_SUPPORT_PROCESS_H
#define BENCH_SUPPORT_PROCESS_H

#include <gclab/error.h>

#include <stddef.h>
#include <stdint.h>

typedef struct process_spec {
    const char *const *argv;        /* ends with null; argv[0] is looked for on the PATH */
    const char *executable;         /* to run in the place of argv[0]; or null */
    const char *const *environment; /* "NAME=value" to add or "NAME" to remove, ending with null; or null */
    const char *directory;          /* to run in; or null */
    int input;                      /* the descriptor for its standard input; 0 gives /dev/null */
    int output, errors;             /* likewise for the other two; 0 puts what it writes in the result */
    uint64_t timeout_ns;            /* 0 for none */
    /* It stays in gclab's process group, so that Ctrl-C reaches all that it starts. It can have no timeout.
     */
    bool hears_interrupts;
} process_spec;

typedef struct process_result {
    int exit_code; /* -1 where a signal ended it */
    int signal;    /* or 0 */
    bool timed_out;
    uint64_t wall_ns, cpu_ns;
    char *output, *errors; /* what it wrote to standard output and standard error; never null */
} process_result;

typedef struct process process;

/* Null where the program could not be started. */
process *process_start(const process_spec *spec, gc_error *error);
/* Waits until one of them has ended or timed out, and returns its index. Null entries are skipped. */
size_t process_wait_any(process *const *processes, size_t count);
/* Waits for the end, and frees `child`. */
void process_finish(process *child, process_result *result);

/* Start and finish. False only where the program could not be started; `result` then needs no freeing. */
bool process_run(const process_spec *spec, process_result *result, gc_error *error);
void process_result_free(process_result *result);

/* From now on a write past `ulimit -f` fails with EFBIG, and does not end this process. The programs that it
 * starts treat SIGXFSZ as they would have. */
void process_outlive_file_limit(void);

/* Where `program` is on the PATH, or itself if it has a slash; or null. The caller frees it. */
char *process_find(const char *program);
bool process_exists(const char *program);

#endif
