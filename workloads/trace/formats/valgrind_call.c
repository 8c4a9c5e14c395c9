#include "workloads/trace/formats/valgrind_call.h"

#include <ctype.h>

enum { MAX_ARGUMENTS = 4, MAX_NAME_BYTES = 64, MAX_CALL_BYTES = 192 };

/* A letter for each argument. The first two are printed as pointers. */
enum { BLOCK = 'p', OTHER_POINTER = 'z', SIZE = 's', COUNT = 'n', ALIGNMENT = 'a', ANY_NUMBER = '#' };

typedef struct call_form {
    const char *name; /* whole if it ends in "(", and otherwise the start of several */
    const char *arguments;
    call_kind kind;
    bool repeats_result;
} call_form;

static const call_form forms[] = {
    {"malloc(", "s", CALL_ALLOCATE},
    {"free(", "p", CALL_FREE},
    {"realloc(", "ps", CALL_REALLOC},
    {"calloc(", "ns", CALL_ALLOCATE},
    {"_Zn", "s", CALL_ALLOCATE},
    {"_Zn", "sa", CALL_ALLOCATE},
    {"_Zd", "p", CALL_FREE},
    {"_Zd", "p#", CALL_FREE},
    {"_Zd", "p##", CALL_FREE},
    {"memalign(", "as", CALL_ALLOCATE},
    {"aligned_alloc(", "as", CALL_ALLOCATE},
    {"posix_memalign(", "as", CALL_ALLOCATE},
    {"posix_memalign(", "zas", CALL_ALLOCATE},
    {"reallocarray(", "pns", CALL_REALLOC, true},
    {"reallocf(", "ps", CALL_REALLOC, true},
    {"free_sized(", "p", CALL_FREE},
    {"free_sized(", "p#", CALL_FREE},
    {"free_aligned_sized(", "p", CALL_FREE},
    {"free_aligned_sized(", "p##", CALL_FREE},
    {"cfree(", "p", CALL_FREE},
    {"builtin_new(", "s", CALL_ALLOCATE},
    {"__builtin_new(", "s", CALL_ALLOCATE},
    {"__builtin_vec_new(", "s", CALL_ALLOCATE},
    {"__builtin_delete(", "p", CALL_FREE},
    {"__builtin_vec_delete(", "p", CALL_FREE},
    {"malloc_usable_size(", "p", CALL_QUERY},
    /* On macOS. */
    {"malloc_zone_malloc(", "zs", CALL_ALLOCATE},
    {"malloc_zone_free(", "zp", CALL_FREE},
    {"zone_calloc(", "zns", CALL_ALLOCATE},
    {"zone_realloc(", "zps", CALL_REALLOC},
    {"zone_memalign(", "zas", CALL_ALLOCATE},
};

typedef struct argument {
    uint64_t value;
    char label; /* SIZE or ALIGNMENT where the log names it, or 0 */
    bool is_pointer;
} argument;

/* Through the closing bracket. Returns how many there are, or 0 if they are no list of numbers. */
static size_t take_arguments(cursor *text, argument arguments[MAX_ARGUMENTS]) {
    size_t count = 0;
    do {
        if (count == MAX_ARGUMENTS) return 0;
        argument *next = &arguments[count++];
        next->label = 0;
        if (cursor_take(text, "size"))
            next->label = SIZE;
        else if (cursor_take(text, "alignment") || cursor_take(text, "al"))
            next->label = ALIGNMENT;
        cursor digits = *text;
        next->is_pointer = cursor_take(&digits, "0x");
        if (!cursor_number(text, &next->value)) return 0;
    } while (cursor_take(text, ","));
    return cursor_take(text, ")") ? count : 0;
}

/* A later version that reorders the arguments must not be misread. */
static bool fits(const call_form *form, const argument *arguments, size_t count) {
    if (strlen(form->arguments) != count) return false;
    for (size_t i = 0; i < count; i++) {
        const char role = form->arguments[i];
        const bool wants_pointer = role == BLOCK || role == OTHER_POINTER;
        if (arguments[i].is_pointer != wants_pointer && arguments[i].value != 0) return false;
        if (arguments[i].label && arguments[i].label != role && role != ANY_NUMBER) return false;
    }
    return true;
}

static valgrind_call call_of(const call_form *form, const argument *arguments, size_t count) {
    valgrind_call call = {.kind = form->kind, .size = 1, .repeats_result = form->repeats_result};
    bool aligned = false, odd = false;
    for (size_t i = 0; i < count; i++) {
        const char role = form->arguments[i];
        const uint64_t value = arguments[i].value;
        if (role == BLOCK) call.block = value;
        if ((role == SIZE || role == COUNT) && __builtin_mul_overflow(call.size, value, &call.size))
            call.size = UINT64_MAX;
        if (role == ALIGNMENT) {
            aligned = true;
            odd = value < sizeof(uint64_t) || (value & (value - 1)) != 0;
        }
    }
    call.may_lack_result = call.kind == CALL_QUERY
                               ? call.block == 0
                               : call.size == UINT64_MAX || odd || (aligned && call.size == 0);
    return call;
}

call_likeness valgrind_take_call(cursor *text, valgrind_call *call) {
    const cursor name = cursor_nearby(text, MAX_NAME_BYTES);
    const char *bracket = name.at;
    while (bracket < name.end && (isalnum((unsigned char)*bracket) || *bracket == '_')) bracket++;
    if (bracket == name.at || bracket == name.end || *bracket != '(') return LIKE_NO_CALL;

    cursor rest = cursor_nearby(text, MAX_CALL_BYTES);
    rest.at = bracket + 1;
    argument arguments[MAX_ARGUMENTS];
    const size_t count = take_arguments(&rest, arguments);
    bool known = false;
    for (const call_form *form = forms; form < forms + sizeof forms / sizeof *forms; form++) {
        cursor start = name;
        if (*form->name != *name.at || !cursor_take(&start, form->name)) continue;
        known = true;
        if (!fits(form, arguments, count)) continue;
        *call = call_of(form, arguments, count);
        text->at = rest.at;
        return LIKE_KNOWN_CALL;
    }
    if (!known) return count > 0 ? LIKE_UNKNOWN_CALL : LIKE_NO_CALL;
    text->at = count > 0 ? bracket + 1 : rest.at;
    text->overflowed = rest.overflowed;
    return LIKE_BROKEN_CALL;
}
