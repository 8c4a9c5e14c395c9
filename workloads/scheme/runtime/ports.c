/* Files, by their descriptors, and `read`. The library makes ports of them. */
#include "workloads/scheme/runtime/machine.h"

#include "workloads/scheme/syntax/reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static LIST_OF(stream) files;

static stream *file_at(size_t descriptor) {
    while (files.count <= descriptor) {
        FILE *standard[] = {stdin, stdout, stderr};
        APPEND(files,
               (stream){.file = files.count <= STDERR_FILENO ? standard[files.count] : NULL, .line = 1});
    }
    return &files.items[descriptor];
}

#define FILE_ARGUMENT file_at((size_t)gc_to_int(ARGUMENT(0)))

static const char *path_of(machine *vm, gc_value string) {
    size_t length;
    const char *path = string_to_utf8(vm, string, &length);
    if (strlen(path) != length) fail_expecting(vm, "the name of a file", string);
    return path;
}

static gc_value system_error(machine *vm) {
    const char *reason = strerror(errno);
    return string_from_utf8(vm, reason, strlen(reason));
}

static gc_value check(machine *vm, bool has_succeeded) {
    if (!has_succeeded) fail_in_built_in(vm, strerror(errno), gc_null());
    return UNSPECIFIED;
}

/* These two give a string for a failure. */
PRIMITIVE(open_file) {
    FILE *file = fopen(path_of(vm, ARGUMENT(0)), is(ARGUMENT(1), TRUE) ? "w" : "r");
    if (!file) return system_error(vm);
    *file_at((size_t)fileno(file)) = (stream){.file = file, .line = 1};
    return gc_from_int(fileno(file));
}

PRIMITIVE(delete_file) {
    return unlink(path_of(vm, ARGUMENT(0))) == 0 ? TRUE : system_error(vm);
}
PRIMITIVE(file_exists) {
    return gc_from_bool(access(path_of(vm, ARGUMENT(0)), F_OK) == 0);
}
PRIMITIVE(flush_file) {
    return check(vm, fflush(FILE_ARGUMENT->file) == 0);
}

PRIMITIVE(close_file) {
    return gc_to_int(ARGUMENT(0)) <= STDERR_FILENO ? UNSPECIFIED
                                                   : check(vm, fclose(FILE_ARGUMENT->file) == 0);
}

PRIMITIVE(next_char) {
    stream *from = FILE_ARGUMENT;
    const int32_t code = stream_peek(from);
    if (is(ARGUMENT(1), TRUE)) stream_next(from);
    if (code == STREAM_NOT_UTF8) fail_in_built_in(vm, "the text is not in UTF-8", gc_null());
    if (code != STREAM_END) return gc_from_char((uint32_t)code);
    check(vm, !ferror(from->file));
    return END_OF_FILE;
}

PRIMITIVE(next_byte) {
    FILE *file = FILE_ARGUMENT->file;
    const int byte = getc(file);
    check(vm, !ferror(file));
    if (is(ARGUMENT(1), FALSE)) ungetc(byte, file);
    return byte == EOF ? END_OF_FILE : gc_from_int(byte);
}

/* A character, a byte or a string. */
PRIMITIVE(put) {
    char bytes[UTF8_MOST_BYTES];
    const char *text = bytes;
    size_t length = 1;
    const gc_value written = ARGUMENT(1);
    if (gc_is_char(written))
        length = utf8_encode(gc_to_char(written), bytes);
    else if (gc_is_int(written))
        bytes[0] = (char)expect_index(vm, written, 0, UINT8_MAX + 1);
    else
        text = string_to_utf8(vm, written, &length);
    /* There is nowhere to report that standard error has failed. */
    FILE *file = FILE_ARGUMENT->file;
    if (file == stderr) fflush(stdout);
    return check(vm, fwrite_unlocked(text, 1, length, file) == length || file == stderr);
}

static gc_value read_from(machine *vm, stream *from) {
    arena *memory = fresh_arena();
    vm->is_reading = true;
    datum *found = read_datum(from, NO_FILE, memory);
    const gc_value result = found ? datum_to_heap(vm, found, memory) : END_OF_FILE;
    vm->is_reading = false;
    return result;
}

PRIMITIVE(read_from_file) {
    const gc_value result = read_from(vm, FILE_ARGUMENT);
    check(vm, !ferror(FILE_ARGUMENT->file));
    return result;
}

static stream stream_over(machine *vm, gc_value string) {
    return (stream){
        .chars = chars_of(vm->mutator, string), .length = length_of(vm->mutator, string), .line = 1};
}

/* Of a string, and a pair that has the position and whether to fold case. The reader is done with the
 * characters before anything is allocated. */
PRIMITIVE(read_from_string) {
    stream from = stream_over(vm, ARGUMENT(0));
    from.position = (size_t)gc_to_int(gc_load(vm->mutator, ARGUMENT(1), 0));
    from.folds_case = is(gc_load(vm->mutator, ARGUMENT(1), 1), TRUE);
    const gc_value result = read_from(vm, &from);
    gc_store(vm->mutator, ARGUMENT(1), 0, gc_from_int((intptr_t)from.position));
    gc_store(vm->mutator, ARGUMENT(1), 1, gc_from_bool(from.folds_case));
    return result;
}

static gc_value compile_forms(machine *vm, datum *forms) {
    const uint32_t slot = compile_program(forms);
    statics_extend(vm);
    return static_value(vm, slot);
}

PRIMITIVE(compile_string) {
    stream from = stream_over(vm, ARGUMENT(0));
    return compile_forms(vm, read_all(&from, NO_FILE));
}

PRIMITIVE(compile_file) {
    return compile_forms(vm, read_file(name_of(path_of(vm, ARGUMENT(0)))->text, false, NOWHERE));
}

const primitive port_primitives[] = {
    {"%open-file", 2, open_file},
    {"%delete-file", 1, delete_file},
    {"file-exists?", 1, file_exists},
    {"%flush-file", 1, flush_file},
    {"%close-file", 1, close_file},
    {"%next-char", 2, next_char},
    {"%next-byte", 2, next_byte},
    {"%put", 2, put},
    {"%read-file", 1, read_from_file},
    {"%read-string", 2, read_from_string},
    {"%compile-string", 1, compile_string},
    {"%compile-file", 1, compile_file},
    {0},
};
