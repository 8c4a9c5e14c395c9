#include "bench/capture/recording.h"

#include "bench/capture/dating.h"
#include "bench/capture/hidden_memory.h"
#include "bench/capture/segment.h"
#include "bench/capture/twin_process.h"
#include "bench/support/clock.h"
#include "bench/support/memory.h"

#include <stdlib.h>
#include <string.h>

#define CHECKPOINT_NS NS_PER_SECOND
#define EXIT_WAIT_NS (NS_PER_SECOND / 1000)
#define BUSY_WAIT_NS (NS_PER_SECOND / 100)
#define IDLE_WAIT_NS (NS_PER_SECOND / 5)

struct recording {
    capture_channel *channel;
    trace_writer *writer;
    dating *dater;
    twin_process twins;
    hidden_memory hidden;
    bool checkpoints;
    uint64_t checkpoint_ns, checkpoint_events;
    uint64_t next_look_ns, wait_ns;
    bool owes_look;
    uint64_t cpu_ns; /* the process's, at the last look */
};

recording *recording_open(capture_channel *channel, atomic_file *file, const char *name, gc_error *error) {
    trace_writer *writer = trace_writer_open(file->stream, name, TRACE_FORM_BINARY, error);
    if (!writer) return NULL;
    recording *trace = memory_zeroed(1, sizeof *trace);
    *trace = (recording){.channel = channel,
                         .writer = writer,
                         .dater = dating_open(writer),
                         .checkpoints = file->partial_path != NULL,
                         .checkpoint_ns = clock_now_ns(),
                         .wait_ns = EXIT_WAIT_NS};
    twin_process_start(&trace->twins);
    segment_attend(&channel->head);
    return trace;
}

void recording_close(recording *trace) {
    if (!trace) return;
    segment_abandon(&trace->channel->head);
    twin_process_stop(&trace->twins);
    dating_close(trace->dater);
    trace_writer_close(trace->writer);
    free(trace);
}

/* Returns whether the process has run since the last time. */
static bool read_cpu_time(recording *trace) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(trace->channel->program, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return false;
    const uint64_t before_ns = trace->cpu_ns;
    trace->cpu_ns = (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
    return trace->cpu_ns != before_ns;
}

/* The wait doubles while nothing happens, and is shortest when the process is about to end. */
void recording_wait(recording *trace) {
    capture_channel *channel = trace->channel;
    const program_stage stage = channel->findings.stage;
    segment_await_bell(&channel->head, trace->wait_ns);
    trace->wait_ns = channel->findings.stage != stage ? EXIT_WAIT_NS
                     : trace->wait_ns < IDLE_WAIT_NS  ? 2 * trace->wait_ns
                                                      : trace->wait_ns;
    if (channel->findings.stage != STAGE_RUNNING) return;
    /* A look that is put off is still owed when the program has gone idle. */
    trace->owes_look |= read_cpu_time(trace);
    if (!trace->owes_look) return;
    if (trace->wait_ns > BUSY_WAIT_NS) trace->wait_ns = BUSY_WAIT_NS;
    if (clock_now_ns() < trace->next_look_ns) return;
    trace->owes_look = !hidden_memory_look(&trace->hidden, channel);
    trace->next_look_ns = clock_now_ns() + BUSY_WAIT_NS;
}

static bool checkpoint_if_due(recording *trace, gc_error *error) {
    const uint64_t events = trace_writer_totals(trace->writer)->events;
    if (!trace->checkpoints || events == trace->checkpoint_events ||
        clock_now_ns() - trace->checkpoint_ns < CHECKPOINT_NS)
        return true;
    trace->checkpoint_ns = clock_now_ns();
    trace->checkpoint_events = events;
    return trace_writer_checkpoint(trace->writer, error);
}

/* Only what has come by now: chasing each new record would slow the program down. */
bool recording_take(recording *trace, gc_error *error) {
    capture_channel *channel = trace->channel;
    const uint32_t sent = channel->sent;
    for (uint32_t taken = channel->taken; taken != sent;) {
        const uint32_t rest_of_batch = CHANNEL_BATCH - taken % CHANNEL_BATCH;
        const uint32_t count = sent - taken < rest_of_batch ? sent - taken : rest_of_batch;
        const channel_record *records = &channel->ring[taken % CHANNEL_RECORDS];
        twin_process_give(&trace->twins, records, count);
        if (!dating_take(trace->dater, records, count, error)) return false;
        twin_process_wait(&trace->twins);
        channel->taken = taken += count;
        segment_wake(&channel->taken);
    }
    return checkpoint_if_due(trace, error);
}

/* The process's CPU time, with the C library's malloc in the place of the library. After a raw execve that
 * time includes another program's. */
static uint64_t program_cpu_ns(const recording *trace, process_end end) {
    const channel_findings *found = &trace->channel->findings;
    if (trace->twins.socket < 0 || (found->stage == STAGE_RUNNING && end.way == END_EXITED)) return 0;
    const uint64_t used_ns = found->stage == STAGE_RUNNING ? trace->cpu_ns : found->final_cpu_ns;
    const uint64_t own_ns = used_ns > found->overhead_ns ? used_ns - found->overhead_ns : 0;
    return own_ns + trace->twins.totals.cost_ns;
}

static void describe(const recording *trace, const capture_evidence *evidence, trace_origin *origin) {
    const bool whole = evidence->end.way != END_SIGNALLED && evidence->findings->stage == STAGE_EXITING &&
                       !evidence->findings->left_in_handler;
    origin->traits = TRACE_SCANNED_STORES | (whole ? 0U : TRACE_CUT_SHORT);
    origin->program_cpu_ns = program_cpu_ns(trace, evidence->end);
    text_list warnings = diagnosis_warnings(evidence);
    for (size_t i = 0; i < warnings.count; i++) {
        char *sentence = text_format("The program %s.", warnings.items[i]);
        trace_origin_warn(origin, sentence, strlen(sentence));
        free(sentence);
    }
    text_list_free(&warnings);
}

bool recording_finish(recording *trace, const char *program, capture_evidence *evidence, gc_error *error) {
    if (!recording_take(trace, error) || !dating_flush(trace->dater, error)) return false;
    evidence->findings = &trace->channel->findings;
    evidence->totals = trace_writer_totals(trace->writer);
    evidence->programs = dating_program_count(trace->dater);
    evidence->bad_frees = evidence->findings->bad_frees + dating_double_frees(trace->dater);
    evidence->peak_bytes = trace->twins.totals.peak_bytes;
    evidence->hidden_bytes = trace->hidden.peak_bytes;
    if (!diagnosis_check_capture(program, evidence, error)) return false;
    trace_origin origin = {0};
    describe(trace, evidence, &origin);
    return trace_writer_finish(trace->writer, &origin, error);
}
