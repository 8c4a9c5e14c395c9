#include "bench/capture/family.h"

#include "bench/capture/diagnosis.h"
#include "bench/capture/member.h"
#include "bench/support/clock.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "workloads/containers/array.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAIT_NS (NS_PER_SECOND / 10)
#define GRACE_NS NS_PER_SECOND /* for processes that outlive the program */

enum { TRACES_WITH_WARNINGS_SHOWN = 5 };

typedef struct reader {
    pid_t pid, member;
    int channel;
    member_report *report;
} reader;

typedef struct listed_trace {
    uint64_t bytes, allocations;
    char *name, *warnings;
} listed_trace;

typedef struct family {
    const capture_request *request;
    capture_lobby *lobby;
    ARRAY(reader) readers;
    ARRAY(listed_trace) traces;
    text_list refusals; /* of processes that cannot be captured, each once */
    uint64_t failures;
    gc_error first_failure;
} family;

static void note_failure(family *all, const gc_error *error) {
    if (error->kind != GC_ERROR_INPUT) {
        if (all->failures++ == 0) all->first_failure = *error;
    } else if (!text_list_has(&all->refusals, error->message)) {
        text_list_add(&all->refusals, "%s", error->message);
    }
}

static bool start_reader(family *all, lobby_seat *seat, pid_t member, gc_error *error) {
    capture_channel *channel = segment_create_channel(all->request->ignored_words, error);
    if (!channel) return false;
    channel->program = member;
    member_report *report =
        mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memory_require(report == MAP_FAILED ? NULL : report);
    gc_error_set(&report->error, GC_ERROR_SYSTEM, "the reader of process %d died", member);
    const pid_t pid = fork();
    if (pid == 0) {
        subject_ignore_signals();
        member_record(channel, seat, all->request->output, report);
        _exit(0);
    }
    if (pid < 0) {
        gc_error_set(error, GC_ERROR_SYSTEM, "cannot start a reader for process %d: %s", member,
                     strerror(errno));
        munmap(report, sizeof *report);
    } else if (!array_push(&all->readers, (reader){pid, member, channel->head.id, report})) {
        memory_require(NULL);
    }
    segment_detach(&channel->head);
    return pid > 0;
}

/* A process asks again after each exec, and keeps its channel. */
static void serve(family *all, lobby_seat *seat) {
    const pid_t member = seat->asker;
    if (member <= 0) return;
    seat->asker = LOBBY_SEEN;
    for (size_t i = 0; i < all->readers.count; i++) {
        if (all->readers.items[i].member != member) continue;
        member_answer(seat, (uint32_t)all->readers.items[i].channel + 1);
        return;
    }
    gc_error error;
    if (start_reader(all, seat, member, &error)) return;
    note_failure(all, &error);
    member_answer(seat, LOBBY_REFUSAL);
}

static void reap_readers(family *all, bool wait) {
    for (size_t i = all->readers.count; i-- > 0;) {
        const reader done = all->readers.items[i];
        if (waitpid(done.pid, NULL, wait ? 0 : WNOHANG) == 0) continue;
        all->readers.items[i] = array_last(&all->readers);
        all->readers.count--;
        const member_report *report = done.report;
        if (!report->written)
            note_failure(all, &report->error);
        else if (!array_push(&all->traces,
                             (listed_trace){report->file_bytes, report->allocations,
                                            text_copy(report->file_name), text_copy(report->warnings)}))
            memory_require(NULL);
        munmap(done.report, sizeof *report);
    }
}

static void serve_lobby(family *all) {
    segment_await_bell(&all->lobby->head, WAIT_NS);
    reap_readers(all, false);
    for (size_t i = 0; i < LOBBY_SEATS; i++) serve(all, &all->lobby->seats[i]);
}

static void follow(family *all, subject *program) {
    while (!subject_reap(program, false)) serve_lobby(all);
    const uint64_t deadline_ns = clock_now_ns() + GRACE_NS;
    do serve_lobby(all);
    while (all->readers.count && clock_now_ns() < deadline_ns);
    for (size_t i = 0; i < all->readers.count; i++) all->readers.items[i].report->must_stop = true;
    reap_readers(all, true);
}

static int largest_first(const void *a, const void *b) {
    const listed_trace *first = a, *second = b;
    return first->bytes == second->bytes  ? strcmp(first->name, second->name)
           : first->bytes < second->bytes ? 1
                                          : -1;
}

static void list_traces(family *all) {
    listed_trace *traces = all->traces.items;
    const size_t count = all->traces.count;
    if (count == 0) return;
    qsort(traces, count, sizeof *traces, largest_first);
    for (size_t i = 0; i < count && i < TRACES_WITH_WARNINGS_SHOWN; i++)
        for (char *rest = traces[i].warnings; rest && *rest;)
            message_warning("the program of %s %s", traces[i].name, strsep(&rest, "\n"));
    char *folder = text_printable(all->request->output);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    fprintf(stderr, "gclab: wrote %s %s, the largest first:\n%10s  %13s  %s\n", units_count(count).text,
            count == 1 ? "trace" : "traces", "size", "allocations", "file");
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%10s  %13s  %s%s%s\n", units_bytes(traces[i].bytes).text,
                units_count(traces[i].allocations).text, folder, slash, traces[i].name);
    free(folder);
}

static bool conclude(family *all, gc_error *error) {
    if (all->lobby->strangers)
        message_warning("%s processes in PID namespaces of their own were not captured",
                        units_count(all->lobby->strangers).text);
    const size_t fatal = all->traces.count == 0 && all->refusals.count && !all->failures;
    for (size_t i = fatal; i < all->refusals.count; i++) message_warning("%s", all->refusals.items[i]);
    list_traces(all);
    if (all->failures)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "%s; %s of the processes got no trace",
                       all->first_failure.message, units_count(all->failures).text);
    if (fatal) return GC_FAIL(error, GC_ERROR_INPUT, "%s", all->refusals.items[0]);
    return all->traces.count || diagnosis_fail_unloaded(all->request->arguments[0], error);
}

static bool check_folder(const char *path, gc_error *error) {
    return folder_make(path, error) &&
           (access(path, W_OK | X_OK) == 0 || file_fail("write in", path, errno, error));
}

bool family_capture(const capture_request *request, subject *program, gc_error *error) {
    family all = {.request = request, .lobby = segment_create_lobby(error)};
    if (!all.lobby || !check_folder(request->output, error)) return false;
    segment_attend(&all.lobby->head);
    if (!subject_start(program, request->arguments, &all.lobby->head, error)) return false;
    follow(&all, program);
    segment_abandon(&all.lobby->head);
    const bool ok = conclude(&all, error);
    for (size_t i = 0; i < all.traces.count; i++) {
        free(all.traces.items[i].name);
        free(all.traces.items[i].warnings);
    }
    array_free(&all.traces);
    array_free(&all.readers);
    text_list_free(&all.refusals);
    return ok;
}
