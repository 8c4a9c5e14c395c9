/* The one suite that every collector must pass. It learns what to expect from gc_this_collector(), never
 * from a name. Each case runs in a process of its own, once for each variant of the collector's settings.
 * It needs only libc, so that it can be cross-compiled. */
#ifndef GC_TESTS_SUITE_H
#define GC_TESTS_SUITE_H

#include <gclab/heap.h>

enum { KIB = 1024, MIB = 1024 * KIB };

/* From the fewest variants to the most. */
typedef enum suite_scope { DEFAULT_SETTINGS, EVERY_CHOICE, EVERY_SETTING } suite_scope;

typedef struct suite_variant {
    char settings[256];
    suite_scope scope;    /* the narrowest that includes it */
    size_t claimed_bytes; /* the sum of the sizes that it sets */
} suite_variant;

typedef struct suite_case {
    struct suite_case *next;
    const char *name;
    suite_scope scope;
    void (*run)(void);
} suite_case;

void suite_register(suite_case *test);
/* The first that matches the name or pattern, or null. */
const suite_case *suite_find(const char *name);

#define SUITE_CASE(function, variants)                                                                       \
    static void function(void);                                                                              \
    __attribute__((constructor)) static void register_##function(void) {                                     \
        static suite_case test = {.name = #function, .scope = (variants), .run = (function)};                \
        suite_register(&test);                                                                               \
    }                                                                                                        \
    static void function(void)

/* What the running case was given. */
const suite_variant *suite_this_variant(void);
uint64_t suite_seed(void);
/* From --soak, or 0. */
uint64_t suite_soak_operations(void);

/* A number below `bound`, from the case's seed. */
size_t suite_random(size_t bound);
void suite_random_restart(uint64_t seed);

static inline gc_abilities suite_abilities(void) {
    return gc_this_collector()->abilities;
}

enum { SUITE_SKIPPED = 77 };

/* Ends a case that does not apply to this collector. */
void suite_only_if(bool applies);

__attribute__((noreturn, format(printf, 3, 4))) void suite_fail(const char *file, int line,
                                                                const char *format, ...);

#define EXPECT_THAT(condition, ...) ((condition) ? (void)0 : suite_fail(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT(condition) EXPECT_THAT(condition, "expected %s", #condition)
#define EXPECT_NUMBERS(left, relation, right)                                                                \
    do {                                                                                                     \
        const unsigned long long left_number = (left), right_number = (right);                               \
        EXPECT_THAT(left_number relation right_number, "expected %s %s %s, but they are %llu and %llu",      \
                    #left, #relation, #right, left_number, right_number);                                    \
    } while (0)

typedef struct suite_outcome {
    int status;           /* as waitpid gives it */
    char errors[8 * KIB]; /* the start of its standard error */
} suite_outcome;

/* Runs `body` in a child process, which SIGALRM ends if it hangs. */
void suite_isolate(void (*body)(void), suite_outcome *outcome);

enum { SUITE_MAX_VARIANTS = 128 };

/* The defaults first. Returns how many. */
size_t suite_list_variants(const gc_setting *table, suite_variant variants[SUITE_MAX_VARIANTS]);
/* Returns false, with the reason in `error`, unless `text` fits the table. */
bool suite_read_variant(const gc_setting *table, const char *text, suite_variant *variant, gc_error *error);

#endif
