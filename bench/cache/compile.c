/* The cache has four kinds of file. Every key takes in the settings and this executable's checksum, so that
 * no change to a reader or the compiler can meet an old program.
 *
 * | Kind    | Keyed by                        | Holds                                                   |
 * | program | the digest and declared traits  | the compiled trace                                      |
 * | seal    | the same                        | the program's stamp when it was last found sound        |
 * | source  | a sample of a file's bytes      | that file's facts, and how to be sure that it is the one |
 * | start   | the digest of the first events  | nothing: reading on to the whole digest may be worth it |
 */
#include "bench/cache/compile.h"

#include "bench/cache/identity.h"
#include "bench/cache/store.h"
#include "bench/support/message.h"
#include "bench/support/units.h"
#include "workloads/io/checksum.h"
#include "workloads/replay/compiler/extents.h"
#include "workloads/replay/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Checking a longer program at every start would be felt. The worker checks each piece in any case. */
enum { ALWAYS_VERIFIED_BYTES = 128 << 20 };

/* Past the start-up that runs of one program share, and still read in a few hundredths of a second. */
enum { START_EVENTS = 1 << 18 };

enum { REMEMBERED_COPIES = 8 };

typedef struct source_record {
    replay_facts facts;
    cache_key program;
    /* For a file that is larger than its sample. */
    file_stamp copies[REMEMBERED_COPIES]; /* the latest first */
    uint64_t whole_checksum;
    bool has_whole_checksum;
} source_record;

typedef struct lookup {
    cache_store store;
    const char *path;
    const gc_settings *settings;
    uint64_t seed;
    int file;
    file_stamp stamp;
    cache_key source, start;
    bool has_start;
} lookup;

static bool is_large(const lookup *job) {
    return job->stamp.bytes > FILE_SAMPLED_WHOLE_BYTES;
}

static cache_key key_of(const lookup *job, cache_kind kind, uint64_t first, uint64_t second) {
    const uint64_t words[] = {kind, first, second};
    return (cache_key){checksum_of(words, sizeof words, job->seed)};
}

static bool find_seed(lookup *job) {
    const int executable = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (executable < 0) return false;
    file_stamp stamp;
    const bool read =
        file_stamp_take(executable, &stamp) && file_checksum_whole(executable, stamp.bytes, &job->seed);
    close(executable);
    for (size_t i = 0; replay_settings[i].name; i++)
        job->seed =
            checksum_of(job->settings->values[i].text, strlen(job->settings->values[i].text), job->seed);
    return read;
}

static bool find_source_key(const lookup *job, cache_key *key) {
    uint64_t sample = 0;
    if (!file_checksum_sample(job->file, job->stamp.bytes, &sample)) return false;
    *key = key_of(job, CACHE_SOURCE, sample, 0);
    return true;
}

/* A pipe is not so much as opened, since its writer would take that for the reader. */
static bool begin_lookup(lookup *job) {
    struct stat status;
    if (!job->store.folder || job->store.bound == 0 || stat(job->path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    job->file = open(job->path, O_RDONLY | O_CLOEXEC);
    return job->file >= 0 && file_stamp_take(job->file, &job->stamp) &&
           (!is_large(job) || file_stamp_settle(&job->stamp)) && find_seed(job) &&
           find_source_key(job, &job->source);
}

/* Whether what was read through the path can only have been the bytes that the key stands for. */
static bool is_unchanged(const lookup *job) {
    const int again = open(job->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (again < 0) return false;
    file_stamp stamp;
    cache_key source;
    const bool same = file_stamp_take(again, &stamp) && file_stamp_same(&stamp, &job->stamp) &&
                      find_source_key(job, &source) && source.bits == job->source.bits;
    close(again);
    return same;
}

/* Declared traits change what a trace compiles to. A prefix's program may depend on what follows it. */
static cache_key program_key(const lookup *job, uint64_t digest, trace_traits declared, bool is_prefix) {
    return key_of(job, CACHE_PROGRAM, digest,
                  is_prefix ? checksum_of(&job->stamp, sizeof job->stamp, job->source.bits) : declared);
}

static bool is_sound(const lookup *job, cache_key key, const scratch_file *program) {
    file_stamp stamp, sealed;
    if (!file_stamp_take(program->descriptor, &stamp)) return false;
    const bool is_sealed = cache_store_read(&job->store, key, CACHE_SEAL, &sealed, sizeof sealed) &&
                           file_stamp_same(&stamp, &sealed);
    if (is_sealed && stamp.bytes > ALWAYS_VERIFIED_BYTES) return true;
    if (!replay_program_verify(program->path, NULL)) return false;
    if (!is_sealed) cache_store_write(&job->store, key, CACHE_SEAL, &stamp, sizeof stamp);
    return true;
}

/* `facts` become those of the file that the program was first compiled from. */
static bool open_program(const lookup *job, cache_key key, uint64_t digest, scratch_file *program,
                         replay_facts *facts) {
    const scratch_file entry = {.descriptor = cache_store_open(&job->store, key, CACHE_PROGRAM)};
    if (entry.descriptor < 0) return false;
    const bool shared = scratch_share(&entry, program, NULL);
    close(entry.descriptor);
    if (shared && replay_facts_read(program->path, facts, NULL) && facts->digest == digest &&
        is_sound(job, key, program))
        return true;
    scratch_close(program);
    return false;
}

static bool is_same_source(const lookup *job, source_record *known) {
    if (!is_large(job)) return true;
    for (size_t i = 0; i < REMEMBERED_COPIES; i++)
        if (file_stamp_same(&known->copies[i], &job->stamp)) return true;
    uint64_t whole = 0;
    if (!known->has_whole_checksum || !file_checksum_whole(job->file, job->stamp.bytes, &whole) ||
        whole != known->whole_checksum || !is_unchanged(job))
        return false;
    memmove(&known->copies[1], &known->copies[0], sizeof known->copies - sizeof *known->copies);
    known->copies[0] = job->stamp;
    cache_store_write(&job->store, job->source, CACHE_SOURCE, known, sizeof *known);
    return true;
}

static bool find_by_bytes(const lookup *job, scratch_file *program, replay_facts *facts) {
    source_record known;
    if (!cache_store_read(&job->store, job->source, CACHE_SOURCE, &known, sizeof known) ||
        !is_same_source(job, &known) || !open_program(job, known.program, known.facts.digest, program, facts))
        return false;
    *facts = known.facts;
    return true;
}

/* Reads all of the trace only if the cache has one that starts the same. */
static bool read_if_familiar(lookup *job, trace_reader *reader) {
    trace_event event;
    trace_step outcome = TRACE_STEP_EVENT;
    for (size_t i = 0; i < START_EVENTS && outcome == TRACE_STEP_EVENT; i++)
        outcome = trace_reader_next(reader, &event, NULL);
    if (outcome == TRACE_STEP_FAILED) return false;
    job->start = key_of(job, CACHE_START, trace_reader_totals(reader)->digest, 0);
    job->has_start = true;
    if (!cache_store_read(&job->store, job->start, CACHE_START, &(char){0}, 1)) return false;
    trace_reader_show_progress(reader);
    for (trace_batch batch; outcome == TRACE_STEP_EVENT;) outcome = trace_reader_take(reader, &batch, NULL);
    return outcome == TRACE_STEP_END;
}

static bool find_by_events(lookup *job, scratch_file *program, replay_facts *facts) {
    if (job->settings->values[REPLAY_SETTING_OBJECTS].whole > 0) return false;
    trace_reader *reader = trace_reader_open(job->path, NULL);
    const bool read = reader && read_if_familiar(job, reader);
    trace_summary source;
    if (read) trace_reader_summarise(reader, &source);
    trace_reader_close(reader);
    if (!read || !open_program(job, program_key(job, source.totals.digest, source.origin.traits, false),
                               source.totals.digest, program, facts))
        return false;
    replay_facts_set_source(facts, &source);
    return true;
}

static cache_key key_of_facts(const lookup *job, const replay_facts *facts) {
    return program_key(job, facts->digest, facts->trace.origin.traits, facts->is_prefix);
}

static void remember_source(const lookup *job, const replay_facts *facts) {
    source_record known;
    memset(&known, 0, sizeof known);
    known.facts = *facts;
    known.program = key_of_facts(job, facts);
    known.copies[0] = job->stamp;
    /* For a short beginning of a long file, that would take longer than compiling did. */
    known.has_whole_checksum = is_large(job) && facts->whole_allocations > 0 &&
                               file_checksum_whole(job->file, job->stamp.bytes, &known.whole_checksum);
    if (!is_unchanged(job)) return;
    cache_store_write(&job->store, job->source, CACHE_SOURCE, &known, sizeof known);
    if (job->has_start) cache_store_write(&job->store, job->start, CACHE_START, &(char){0}, 1);
}

/* On success `program` is the cache's copy, and the temporary one's space is free again. */
static bool keep_program(const lookup *job, scratch_file *program, const replay_facts *facts) {
    const cache_key key = key_of_facts(job, facts);
    const int cause = cache_store_copy(&job->store, key, CACHE_PROGRAM, program->descriptor);
    if (cause == E2BIG)
        message_note("the compiled trace is not kept: it is larger than the cache's bound of %s, which "
                     "GCLAB_CACHE sets",
                     units_bytes(job->store.bound).text);
    if (cause == ENOSPC || cause == EDQUOT)
        message_note("the compiled trace is not kept in %s: %s", job->store.folder, strerror(cause));
    scratch_file kept = {0};
    replay_facts kept_facts;
    if (cause != 0 || !open_program(job, key, facts->digest, &kept, &kept_facts)) return false;
    scratch_close(program);
    *program = kept;
    return true;
}

/* It may be large, so it goes where the compiler's own files do, if that place can have files with no name.
 */
static bool open_temporary(scratch_file *program, gc_error *error) {
    const scratch_file file = {.descriptor =
                                   open(extents_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR)};
    if (file.descriptor < 0) return scratch_open(program, error);
    const bool shared = scratch_share(&file, program, error);
    close(file.descriptor);
    return shared;
}

static bool compile_anew(const lookup *job, scratch_file *program, replay_facts *facts, gc_error *error) {
    if (!open_temporary(program, error)) return false;
    if (replay_compile_into(job->path, job->settings, program->descriptor, facts, error)) return true;
    scratch_close(program);
    return false;
}

static bool compile_through_cache(lookup *job, scratch_file *program, replay_facts *facts, gc_error *error) {
    if (find_by_bytes(job, program, facts)) return true;
    const bool found = find_by_events(job, program, facts);
    if (!found && !compile_anew(job, program, facts, error)) return false;
    if (found || keep_program(job, program, facts)) remember_source(job, facts);
    return true;
}

bool cache_compile(const char *path, const gc_settings *settings, scratch_file *program, replay_facts *facts,
                   gc_error *error) {
    lookup job = {.path = path, .settings = settings, .file = -1};
    *program = (scratch_file){0};
    if (!cache_store_find(&job.store, error)) return false;
    const bool usable = begin_lookup(&job);
    const bool done = usable ? compile_through_cache(&job, program, facts, error)
                             : compile_anew(&job, program, facts, error);
    if (usable) cache_store_trim(&job.store, job.store.bound, &(cache_usage){0}, NULL);
    if (job.file >= 0) close(job.file);
    cache_store_free(&job.store);
    return done;
}
