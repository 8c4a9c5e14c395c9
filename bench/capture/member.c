#include "bench/capture/member.h"

#include "bench/capture/recording.h"
#include "bench/capture/segment.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void member_answer(lobby_seat *seat, uint32_t answer) {
    seat->answer = answer;
    segment_wake(&seat->answer);
}

/* The program chose it, so it is made fit for a file's name and a command line. */
static char *program_name(const channel_findings *found) {
    char *chosen = text_format("%.*s", (int)sizeof found->name, found->name[0] ? found->name : "process");
    char *printable = text_printable(chosen), *name = text_as_utf8(printable);
    free(chosen);
    free(printable);
    if (strlen(name) > sizeof found->name) name[sizeof found->name] = 0; /* escapes, so all ASCII */
    for (char *letter = name; *letter; letter++)
        if (isascii(*letter) && !isalnum((unsigned char)*letter) &&
            (letter == name || !strchr("+-.", *letter)))
            *letter = '_';
    return name;
}

/* Process ids come round again, and an earlier capture's traces are not ours to replace. */
static char *unused_path(const char *folder, const char *name, pid_t pid) {
    char *path = text_format("%s/%s-%d.trace", folder, name, pid);
    struct stat existing;
    for (unsigned number = 2; lstat(path, &existing) == 0; number++) {
        free(path);
        path = text_format("%s/%s-%d-%u.trace", folder, name, pid, number);
    }
    return path;
}

static void describe(const atomic_file *file, const capture_evidence *evidence, member_report *report) {
    snprintf(report->file_name, sizeof report->file_name, "%s", basename(file->path));
    report->file_bytes = (uint64_t)ftello(file->stream);
    report->allocations = evidence->totals->allocations;
    text_list warnings = diagnosis_warnings(evidence);
    char *lines = text_list_join(&warnings, "\n");
    snprintf(report->warnings, sizeof report->warnings, "%s", lines);
    free(lines);
    text_list_free(&warnings);
}

static bool follow(recording *trace, int process, const member_report *report, process_end *end,
                   gc_error *error) {
    for (;;) {
        recording_wait(trace);
        const bool ended = poll(&(struct pollfd){process, POLLIN}, 1, 0) > 0;
        end->way = ended ? END_UNKNOWN : END_NOT_YET;
        if (ended || report->must_stop) return true;
        if (!recording_take(trace, error)) return false;
    }
}

static bool finish(recording *trace, const capture_channel *channel, atomic_file *file, const char *folder,
                   process_end end, member_report *report) {
    capture_evidence evidence = {.end = end, .children_are_captured = true};
    char *name = program_name(&channel->findings);
    free(file->path);
    file->path = unused_path(folder, name, channel->program);
    const bool ok = recording_finish(trace, name, &evidence, &report->error);
    free(name);
    if (ok) describe(file, &evidence, report);
    return ok && atomic_file_commit(file, &report->error);
}

void member_record(capture_channel *channel, lobby_seat *seat, const char *folder, member_report *report) {
    gc_error *error = &report->error;
    char *path = unused_path(folder, "process", channel->program);
    atomic_file file = {0};
    recording *trace = NULL;
    const int process = (int)syscall(SYS_pidfd_open, channel->program, 0);
    if (process < 0)
        gc_error_set(error, errno == ESRCH ? GC_ERROR_INPUT : GC_ERROR_SYSTEM,
                     "cannot watch process %d with pidfd_open, of Linux 5.3: %s", channel->program,
                     strerror(errno));
    else if (atomic_file_open(&file, path, error))
        trace = recording_open(channel, &file, path, error);
    else
        error->kind = GC_ERROR_SYSTEM;
    member_answer(seat, trace ? (uint32_t)channel->head.id + 1 : LOBBY_REFUSAL);
    process_end end = {0};
    report->written = trace && follow(trace, process, report, &end, error) &&
                      finish(trace, channel, &file, folder, end, report);
    recording_close(trace);
    atomic_file_discard(&file);
    free(path);
}
