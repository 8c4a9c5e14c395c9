#include "bench/record/runs_file.h"

#include "bench/record/packed_file.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A record with a trace's description takes about 20 KB. */
enum { LONGEST_LINE = 1 << 20 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* The file's text is from `start` to `end`, which leave out a byte-order mark and the blanks at the end. */
typedef struct mapped_file {
    char *bytes;
    size_t size, start, end;
    bool ends_in_newline;
} mapped_file;

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static mapped_file find_text(char *bytes, size_t size) {
    mapped_file file = {.bytes = bytes, .size = size, .end = size};
    if (size >= 3 && memcmp(bytes, BYTE_ORDER_MARK, 3) == 0) file.start = 3;
    for (; file.end > file.start && is_blank(bytes[file.end - 1]); file.end--)
        file.ends_in_newline |= bytes[file.end - 1] == '\n';
    return file;
}

/* Leaves the cause of a failure in errno. */
static bool map_file(int descriptor, mapped_file *file) {
    *file = (mapped_file){0};
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
    if (!S_ISREG(status.st_mode)) return false;
    if (status.st_size == 0) return true;
    char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED) return false;
    *file = find_text(bytes, (size_t)status.st_size);
    return true;
}

static void unmap_file(const mapped_file *file) {
    if (file->bytes) munmap(file->bytes, file->size);
}

/* Where the last line starts if it was cut short, and otherwise the end of the text. An editor may have put a
 * newline after the cut; then the line must be good JSON up to there. */
static size_t whole_lines_end(const mapped_file *file) {
    if (file->start == file->end) return file->end;
    const char *newline = memrchr(file->bytes + file->start, '\n', file->end - file->start);
    const size_t start = newline ? (size_t)(newline + 1 - file->bytes) : file->start,
                 length = file->end - start;
    if (length > LONGEST_LINE) return file->end;
    json_error_t fault;
    json_t *json = json_loadb(file->bytes + start, length, 0, &fault);
    json_decref(json);
    if (json || json_error_code(&fault) == json_error_end_of_input_expected) return file->end;
    const bool stops_early =
        file->bytes[start] == '{' && (size_t)fault.position >= length &&
        (file->bytes[file->end - 1] != '}' || json_error_code(&fault) == json_error_premature_end_of_input);
    return stops_early || !file->ends_in_newline ? start : file->end;
}

/* A description is far larger than the rest of its record, so equal ones are kept once. */
static void share_description(json_t *by_digest, run_record *record) {
    if (!record->trace_digest || !record->trace.description) return;
    json_t *earlier = json_object_get(by_digest, record->trace_digest);
    if (json_equal(earlier, record->trace.description)) {
        json_decref(record->trace.description);
        record->trace.description = json_incref(earlier);
    } else {
        json_object_set(by_digest, record->trace_digest, record->trace.description);
    }
}

static bool read_line(const char *text, size_t length, json_t *descriptions, record_list *list,
                      gc_error *error) {
    if (length > LONGEST_LINE)
        return GC_FAIL(error, GC_ERROR_INPUT, "longer than 1 MiB, so not a run record");
    /* Files that were joined with cat may have a mark on any line. */
    if (length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0) text += 3, length -= 3;
    while (length > 0 && is_blank(text[length - 1])) length--;
    if (length == 0) return true;
    json_error_t fault;
    json_t *json = json_loadb(text, length, JSON_REJECT_DUPLICATES, &fault);
    if (!json)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "not one JSON record: %s; each needs a line to itself, ending in a line feed",
                       fault.text);
    run_record record;
    const bool valid = record_from_json(json, &record, error);
    json_decref(json);
    if (!valid) return false;
    share_description(descriptions, &record);
    record_list_add(list, &record);
    return true;
}

static bool read_lines(const char *path, const mapped_file *file, record_list *list, gc_error *error) {
    if (file->size >= 2 &&
        (memcmp(file->bytes, "\xff\xfe", 2) == 0 || memcmp(file->bytes, "\xfe\xff", 2) == 0))
        return GC_FAIL(error, GC_ERROR_INPUT, "%s is in UTF-16; save it as UTF-8", path);
    const size_t end = whole_lines_end(file);
    json_t *descriptions = memory_require(json_object());
    size_t number = 1;
    bool valid = true;
    for (size_t at = file->start; valid && at < end; number++) {
        const char *text = file->bytes + at, *newline = memchr(text, '\n', end - at);
        const size_t length = newline ? (size_t)(newline - text) : end - at;
        valid = read_line(text, length, descriptions, list, error) ||
                GC_FAIL(error, GC_ERROR_INPUT, "%s: line %zu: %s", path, number, error ? error->message : "");
        at += length + 1;
    }
    json_decref(descriptions);
    if (valid && end < file->end)
        message_warning("%s: the last line, %zu, is cut short and was dropped", path, number);
    return valid;
}

static bool read_plain(const char *path, record_list *list, gc_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    mapped_file file;
    const bool valid = map_file(descriptor, &file)
                           ? read_lines(path, &file, list, error)
                           : GC_FAIL(error, GC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    unmap_file(&file);
    if (descriptor >= 0) close(descriptor);
    return valid;
}

static bool read_packed(const char *path, record_list *list, gc_error *error) {
    size_t size;
    char *bytes = packed_file_read(path, &size, error);
    if (!bytes) return false;
    const mapped_file file = find_text(bytes, size);
    const bool valid = read_lines(path, &file, list, error);
    free(bytes);
    return valid;
}

bool runs_file_is_packed(const char *directory) {
    return !folder_has(directory, RUNS_FILE_NAME) && folder_has(directory, PACKED_RUNS_FILE_NAME);
}

bool runs_file_exists(const char *directory) {
    return folder_has(directory, RUNS_FILE_NAME) || runs_file_is_packed(directory);
}

char *runs_file_path(const char *directory) {
    return text_format("%s/%s", directory,
                       runs_file_is_packed(directory) ? PACKED_RUNS_FILE_NAME : RUNS_FILE_NAME);
}

bool runs_file_is_empty(const char *directory) {
    char *path = runs_file_path(directory);
    struct stat status;
    const bool is_empty = stat(path, &status) != 0 || status.st_size == 0;
    free(path);
    return is_empty;
}

void runs_file_add_subfolders(const char *directory, text_list *folders) {
    struct dirent **entries;
    const int count = scandir(directory, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s/%s", directory, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.' && runs_file_exists(path)) text_list_add(folders, "%s", path);
        free(path);
        free(entries[i]);
    }
    if (count >= 0) free((void *)entries);
}

bool runs_file_read(const char *directory, record_list *list, gc_error *error) {
    char *path = runs_file_path(directory);
    const bool valid =
        runs_file_is_packed(directory) ? read_packed(path, list, error) : read_plain(path, list, error);
    free(path);
    return valid;
}

/* Leaves the cause of a failure in errno. */
static bool append_line(int descriptor, const char *line) {
    mapped_file file;
    if (!map_file(descriptor, &file)) return false;
    const size_t whole = whole_lines_end(&file), kept = whole < file.end ? whole : file.size;
    const bool needs_newline = kept > file.start && file.bytes[kept - 1] != '\n';
    unmap_file(&file);
    if (kept < file.size && ftruncate(descriptor, (off_t)kept) != 0) return false;
    if (dprintf(descriptor, "%s%s", needs_newline ? "\n" : "", line) >= 0 && fdatasync(descriptor) == 0)
        return true;
    const int cause = errno;
    if (ftruncate(descriptor, (off_t)kept) == 0) errno = cause;
    return false;
}

bool runs_file_append(const char *directory, const run_record *record, gc_error *error) {
    char *path = text_format("%s/" RUNS_FILE_NAME, directory), *line = record_to_line(record);
    const int descriptor = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    const bool written = append_line(descriptor, line) ||
                         GC_FAIL(error, GC_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    if (!written && descriptor >= 0 && lseek(descriptor, 0, SEEK_END) == 0) unlink(path);
    if (descriptor >= 0) close(descriptor);
    free(line);
    free(path);
    return written;
}

void record_list_add(record_list *list, run_record *record) {
    /* The capacity doubles whenever the count reaches a power of two. */
    if ((list->count & (list->count - 1)) == 0)
        list->records = memory_resized(list->records, 2 * list->count, sizeof *list->records);
    list->records[list->count++] = *record;
    *record = record_empty();
}

void record_list_free(record_list *list) {
    for (size_t i = 0; i < list->count; i++) record_free(&list->records[i]);
    free(list->records);
    *list = (record_list){0};
}
