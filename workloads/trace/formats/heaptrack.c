/* heaptrack's files. A raw one names blocks by address. An interpreted one names only a block's class (its
 * size and stack), so we free the newest of the class: most blocks die young. */
#include "workloads/trace/format.h"

#include <inttypes.h>

enum { KNOWN_FILE_VERSION = 3 };

typedef struct block_class {
    uint64_t size;
    uint32_t newest_live; /* an index in `members`, or 0 */
} block_class;

typedef struct class_member {
    trace_object object;
    uint32_t older; /* the live one of its class before it; or, once it is freed, the next spare */
} class_member;

typedef struct heaptrack {
    block_table blocks;
    ARRAY(block_class) classes;
    ARRAY(class_member) members; /* from 1 */
    uint32_t spare_member;
    uint64_t strings, instructions; /* how many records of each there were */
    bool has_version;
    bool in_command_line; /* which is written as it is, line ends and all */
} heaptrack;

/* How many numbers make up the rest of the line; 0 if it is anything else. */
static size_t take_numbers(cursor *line, uint64_t numbers[3]) {
    size_t count = 0;
    while (count < 3 && cursor_hex(line, &numbers[count])) count++;
    return cursor_done(line) ? count : 0;
}

static bool recognises(cursor head) {
    cursor line;
    uint64_t numbers[3];
    return cursor_line(&head, &line) && cursor_letter(&line) == 'v' && take_numbers(&line, numbers) > 0;
}

static bool add_member(heaptrack *file, trace_source *source, block_class *class) {
    if (!source_allocate(source, class->size, class->size / TRACE_WORD_BYTES)) return false;
    if (file->spare_member == 0) {
        if (!array_resize(&file->members, file->members.count ? file->members.count + 1 : 2))
            return SOURCE_OUT_OF_MEMORY(source);
        file->spare_member = (uint32_t)(file->members.count - 1);
    }
    const uint32_t index = file->spare_member;
    file->spare_member = file->members.items[index].older;
    file->members.items[index] = (class_member){.object = source->newest, .older = class->newest_live};
    class->newest_live = index;
    return true;
}

static bool free_member(heaptrack *file, trace_source *source, block_class *class) {
    const uint32_t index = class->newest_live;
    if (index == 0) {
        source->oddities[ODD_UNKNOWN_FREE]++;
        return true;
    }
    class_member *member = &file->members.items[index];
    class->newest_live = member->older;
    member->older = file->spare_member;
    file->spare_member = index;
    if (class->newest_live != 0) source->ledger.totals.traits |= TRACE_GUESSED_LIFETIMES;
    return source_emit(source, TRACE_FREE, member->object);
}

static bool change_class(heaptrack *file, trace_source *source, char record, uint64_t index) {
    if (index >= file->classes.count)
        return SOURCE_FAIL(source, "allocation class %" PRIx64 " is not defined", index);
    return (record == '+' ? add_member : free_member)(file, source, &file->classes.items[index]);
}

static bool malformed(const heaptrack *file, trace_source *source, const cursor *line, const char *expected) {
    return file->in_command_line || source_malformed(source, line, expected);
}

static bool read_change(heaptrack *file, trace_source *source, char record, cursor *line) {
    uint64_t numbers[3];
    const size_t count = take_numbers(line, numbers);
    const bool by_class = file->classes.count > 0;
    const bool three = record == '+' && !by_class;
    if (count != (three ? 3 : 1))
        return malformed(file, source, line,
                         by_class ? "one allocation class"
                         : three  ? "a size, a stack and an address"
                                  : "one address");
    file->in_command_line = false;
    if (by_class) return change_class(file, source, record, numbers[0]);
    source->format_name = "heaptrack-raw";
    if (numbers[count - 1] == 0) return true;
    return three ? source_malloc(source, &file->blocks, numbers[2], numbers[0])
                 : source_free(source, &file->blocks, numbers[0]);
}

/* An interpreted file ends with these two. */
static void read_comment(const heaptrack *file, trace_source *source, cursor *line) {
    uint64_t stated;
    if (file->in_command_line || source->line_unended) return;
    if (cursor_phrase(line, "# strings:") && cursor_decimal(line, &stated))
        source_compare_total(source, "strings", stated, file->strings);
    else if (cursor_phrase(line, "# ips:") && cursor_decimal(line, &stated))
        source_compare_total(source, "instruction addresses", stated, file->instructions);
}

/* Each recording numbers its classes from 0, so a second one would be misread. Its first line may be lost in
 * the last of a recording that was cut. */
static bool read_header(heaptrack *file, trace_source *source, char record, cursor *line) {
    uint64_t numbers[3];
    const size_t count = take_numbers(line, numbers);
    if (source->newest > 0 || file->classes.count > 0 ||
        (record == 'v' && file->has_version && !file->in_command_line))
        return source_joined(source);
    if (record == 'X') file->in_command_line = true;
    if (record == 'I' && count == 2 && file->in_command_line) {
        file->in_command_line = false;
        file->strings = file->instructions = 0;
    }
    if (record != 'v' || file->has_version) return true;
    file->has_version = true;
    return count < 2 || source_check_version(source, numbers[1], KNOWN_FILE_VERSION);
}

static bool read_line(void *state, trace_source *source, cursor *line) {
    heaptrack *file = state;
    if (*line->at == '#') {
        read_comment(file, source, line);
        return true;
    }
    const cursor whole = *line;
    const char record = cursor_letter(line);
    uint64_t numbers[3];
    switch (record) {
    case '+':
    case '-':
        return read_change(file, source, record, line);
    case 'a':
        if (take_numbers(line, numbers) != 2) return malformed(file, source, line, "a size and a stack");
        file->in_command_line = false;
        return array_push(&file->classes, (block_class){.size = numbers[0]}) || SOURCE_OUT_OF_MEMORY(source);
    case 'v':
    case 'X':
    case 'I':
        return read_header(file, source, record, line);
    default:
        /* The others hold stacks, names and times. */
        file->strings += record == 's';
        file->instructions += record == 'i';
        return (record && strchr("xmtsicRSA", record)) ||
               malformed(file, source, &whole, "a heaptrack record");
    }
}

static void release(void *state) {
    heaptrack *file = state;
    block_table_free(&file->blocks);
    array_free(&file->classes);
    array_free(&file->members);
}

const trace_format trace_format_heaptrack = {
    .name = "heaptrack",
    .state_bytes = sizeof(heaptrack),
    .recognises = recognises,
    .read_line = read_line,
    .release = release,
};
