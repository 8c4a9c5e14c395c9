/* A program's file is its header, and then its pieces from the last to the first. A piece is its code, its
 * frees and a footer. */
#include "workloads/io/checksum.h"
#include "workloads/replay/code.h"
#include "workloads/replay/file.h"
#include "workloads/replay/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define MAGIC                                                                                                \
    (UINT64_C(0x67636c) << 40 | sizeof(replay_header) << 16 | (uint64_t)REPLAY_CODE_VERSION << 8 |           \
     REPLAY_VERSION)

/* Checking a piece reads it all, which would empty the caches at every fetch. So pieces are checked this far
 * ahead: most programs whole before they start, and a long one after every few tenths of a second. */
enum { VERIFIED_STRIDE_BYTES = 256 << 20 };

typedef struct piece_footer {
    uint64_t phase, code_words, free_count;
    uint64_t checksum;
} piece_footer;

static uint64_t header_checksum(const replay_header *header) {
    return checksum_of(&header->magic, sizeof *header - offsetof(replay_header, magic), 1);
}

static uint64_t piece_checksum(const replay_piece *piece, uint64_t offset) {
    const uint64_t form[] = {offset, piece->phase, piece->code_words, piece->free_count};
    const uint64_t sum =
        checksum_of(piece->code, piece->code_words * sizeof *piece->code, checksum_of(form, sizeof form, 1));
    return checksum_of(piece->frees, piece->free_count * sizeof *piece->frees, sum);
}

static bool cannot_write(gc_error *error) {
    return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot write the compiled trace: %s", strerror(errno));
}

static bool append(int output, replay_header *header, const void *items, size_t bytes) {
    header->file_bytes += bytes;
    return file_write_at(output, items, bytes, (off_t)(header->file_bytes - bytes));
}

bool replay_write_piece(int output, replay_header *header, const replay_piece *piece, gc_error *error) {
    if (output == REPLAY_NO_OUTPUT) return true;
    if (header->file_bytes == 0) header->file_bytes = sizeof *header;
    const piece_footer footer = {piece->phase, piece->code_words, piece->free_count,
                                 piece_checksum(piece, header->file_bytes)};
    return (append(output, header, piece->code, piece->code_words * sizeof *piece->code) &&
            append(output, header, piece->frees, piece->free_count * sizeof *piece->frees) &&
            append(output, header, &footer, sizeof footer)) ||
           cannot_write(error);
}

bool replay_write_header(int output, replay_header *header, gc_error *error) {
    if (output == REPLAY_NO_OUTPUT) return true;
    header->magic = MAGIC;
    header->checksum = header_checksum(header);
    return file_write_at(output, header, sizeof *header, 0) || cannot_write(error);
}

static bool cannot_read(gc_error *error) {
    return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot read the compiled trace: %s", strerror(errno));
}

static bool report_damage(const replay_program *program, gc_error *error) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", program->file);
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const uint64_t no_magic = 0;
    if (file >= 0) {
        file_write_at(file, &no_magic, sizeof no_magic, offsetof(replay_header, magic));
        close(file);
    }
    return GC_FAIL(error, GC_ERROR_SYSTEM,
                   "the compiled trace is damaged; the next run will compile it again");
}

replay_stream replay_stream_begin(const replay_program *program) {
    return (replay_stream){.program = program,
                           .piece.phase = program->header.facts.skipped_allocations > 0 ? REPLAY_STARTUP
                                                                                        : REPLAY_MEASURED,
                           .unread_bytes = program->header.file_bytes,
                           .verified_from = program->verified_from};
}

bool replay_stream_has_more(const replay_stream *stream) {
    return stream->unread_bytes > sizeof(replay_header);
}

void replay_stream_end(replay_stream *stream) {
    if (stream->mapping) munmap(stream->mapping, stream->mapping_bytes);
    stream->mapping = NULL;
}

/* A mapping copies nothing, so the code comes through the caches just once, as it runs. */
static bool map_next(replay_stream *stream, piece_footer *footer, gc_error *error) {
    const replay_program *program = stream->program;
    replay_stream_end(stream);
    if (stream->unread_bytes < sizeof(replay_header) + sizeof *footer) return report_damage(program, error);
    const uint64_t end = stream->unread_bytes - sizeof *footer;
    if (!file_read_at(program->file, footer, sizeof *footer, (off_t)end)) return cannot_read(error);
    const uint64_t room = (end - sizeof(replay_header)) / sizeof(replay_word);
    if (footer->phase > REPLAY_TEARDOWN || footer->code_words == 0 || footer->code_words > room ||
        footer->free_count > room - footer->code_words)
        return report_damage(program, error);

    const uint64_t start = end - (footer->code_words + footer->free_count) * sizeof(replay_word);
    const uint64_t lead = start % (uint64_t)sysconf(_SC_PAGESIZE);
    stream->mapping_bytes = end - start + lead;
    char *mapping = mmap(NULL, stream->mapping_bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, program->file,
                         (off_t)(start - lead));
    if (mapping == MAP_FAILED) return cannot_read(error);
    stream->mapping = mapping;
    const replay_word *code = (const replay_word *)(mapping + lead);
    stream->piece = (replay_piece){(replay_phase)footer->phase, code, code + footer->code_words,
                                   footer->code_words, footer->free_count};
    stream->unread_bytes = start;
    return true;
}

static bool verify_ahead(replay_stream *stream, uint64_t bytes, gc_error *error) {
    replay_stream scout = {.program = stream->program, .unread_bytes = stream->unread_bytes};
    bool sound = true;
    while (sound && replay_stream_has_more(&scout) && stream->unread_bytes - scout.unread_bytes < bytes) {
        piece_footer footer;
        sound = map_next(&scout, &footer, error) &&
                (footer.checksum == piece_checksum(&scout.piece, scout.unread_bytes) ||
                 report_damage(scout.program, error));
    }
    replay_stream_end(&scout);
    if (sound) stream->verified_from = scout.unread_bytes;
    return sound;
}

bool replay_stream_fetch(replay_stream *stream, gc_error *error) {
    piece_footer footer;
    replay_stream_end(stream);
    return (stream->unread_bytes > stream->verified_from ||
            verify_ahead(stream, VERIFIED_STRIDE_BYTES, error)) &&
           map_next(stream, &footer, error);
}

static bool read_header(replay_program *program, const char *path, gc_error *error) {
    replay_header *header = &program->header;
    struct stat status;
    program->file = open(path, O_RDONLY | O_CLOEXEC);
    if (program->file < 0 || fstat(program->file, &status) != 0) return cannot_read(error);
    return (file_read_at(program->file, header, sizeof *header, 0) && header->magic == MAGIC &&
            header->checksum == header_checksum(header) && header->file_bytes <= (uint64_t)status.st_size) ||
           GC_FAIL(error, GC_ERROR_SYSTEM, "the compiled trace is damaged, or from another version of gclab");
}

/* Opens the program, and checks that much of its beginning. */
static replay_program *open_program(const char *path, uint64_t verified_bytes, gc_error *error) {
    replay_program *program = calloc(1, sizeof *program);
    if (!program) {
        gc_error_set(error, GC_ERROR_MEMORY, "no memory to replay the trace");
        return NULL;
    }
    if (read_header(program, path, error)) {
        replay_stream stream = replay_stream_begin(program);
        const bool sound = verify_ahead(&stream, verified_bytes, error);
        program->verified_from = stream.verified_from;
        if (sound) return program;
    }
    replay_program_free(program);
    return NULL;
}

bool replay_facts_read(const char *path, replay_facts *facts, gc_error *error) {
    replay_program *program = open_program(path, 0, error);
    if (!program) return false;
    *facts = program->header.facts;
    replay_program_free(program);
    return true;
}

bool replay_program_verify(const char *path, gc_error *error) {
    replay_program *program = open_program(path, UINT64_MAX, error);
    const bool sound = program != NULL;
    replay_program_free(program);
    return sound;
}

static size_t address_bytes(const replay_program *program) {
    return (program->header.last_entry + 1) * sizeof *program->addresses;
}

replay_program *replay_program_map(const char *path, gc_error *error) {
    replay_program *program = open_program(path, VERIFIED_STRIDE_BYTES, error);
    if (!program) return NULL;
    void *addresses = mmap(NULL, address_bytes(program), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (addresses != MAP_FAILED) {
        program->addresses = addresses;
        return program;
    }
    gc_error_set(error, GC_ERROR_MEMORY, "no memory to replay the trace");
    replay_program_free(program);
    return NULL;
}

void replay_program_free(replay_program *program) {
    if (!program) return;
    if (program->addresses) munmap(program->addresses, address_bytes(program));
    if (program->file >= 0) close(program->file);
    free(program);
}

const replay_facts *replay_program_facts(const replay_program *program) {
    return &program->header.facts;
}

bool replay_facts_fit(const replay_facts *facts, gc_error *error) {
    const uint64_t machine_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t live_bytes = facts->peak_live_bytes;
    if (live_bytes <= machine_bytes) return true;
    const double gib = 1 << 30;
    return GC_FAIL(error, GC_ERROR_MEMORY,
                   "the trace has %.1f GiB live at its peak, and this machine has %.1f GiB of memory",
                   (double)live_bytes / gib, (double)machine_bytes / gib);
}
