#include "bench/run/subject/ready_program.h"

#include "bench/cache/identity.h"
#include "bench/program/shipped.h"
#include "bench/run/subject/scouting.h"
#include "bench/support/folders.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static json_t *digest_json(uint64_t digest) {
    return memory_require(json_sprintf("%016" PRIx64, digest));
}

static void list_arguments(ready_program *program, const gc_settings *values, uint64_t seed) {
    const program_source *source = &program->choice->program;
    if (source->kind == PROGRAM_SHIPPED) {
        text_list_add(&program->arguments, "%" PRIu64, values->values[SHIPPED_SIZE].whole);
        text_list_add(&program->arguments, "%" PRIu64, seed);
        return;
    }
    text_list quoted = {0};
    for (const char *const *each = source->terms.arguments; each && *each; each++) {
        text_list_add(&program->arguments, "%s", *each);
        char *word = text_for_shell(*each);
        text_list_add(&quoted, "%s", word);
        free(word);
    }
    char *line = text_list_join(&quoted, " ");
    if (quoted.count) json_object_set_new(program->settings, "arguments", json_from_text(line));
    free(line);
    text_list_free(&quoted);
}

static bool take_input(ready_program *program, gc_error *error) {
    const char *path = program->choice->program.terms.input_path;
    if (!path) return true;
    uint64_t digest = 0;
    if (file_checksum_at(path, &digest))
        return json_object_set_new(program->settings, "stdin", digest_json(digest)) == 0;
    if (errno != ESPIPE) return file_fail("read", path, errno, error);
    return GC_FAIL(error, GC_ERROR_INPUT,
                   "--stdin needs a regular file, as every run reads it; %.400s is none", path);
}

/* Zeros for an argument that names no file. The caller frees them. */
static file_stamp *stamp_arguments(const text_list *arguments) {
    file_stamp *stamps = memory_zeroed(arguments->count + 1, sizeof *stamps);
    for (size_t i = 0; i < arguments->count; i++)
        if (file_stamp_at(arguments->items[i], &stamps[i])) file_stamp_settle(&stamps[i]);
    return stamps;
}

/* A file that an argument names, such as a runtime's script, is a part of the program, unless a run writes
 * it.
 */
static uint64_t add_named_files(const text_list *arguments, const file_stamp *before, uint64_t digest) {
    for (size_t i = 0; i < arguments->count; i++) {
        file_stamp now;
        if (file_stamp_at(arguments->items[i], &now) && file_stamp_same(&now, &before[i]))
            file_checksum_at(arguments->items[i], &digest);
    }
    return digest;
}

static json_t *describe(const program_source *source, uint64_t digest) {
    static const char *const kinds[] = {[PROGRAM_C_FILE] = "c",
                                        [PROGRAM_BUILT] = "built",
                                        [PROGRAM_SCHEME_FILE] = "scheme",
                                        [PROGRAM_SHIPPED] = "shipped"};
    return memory_require(json_pack("{ss so sb}", "kind", kinds[source->kind], "digest", digest_json(digest),
                                    "output_ignored", source->terms.ignores_output));
}

/* The id of gclab's build covers only the workers. */
static void add_interpreter(json_t *description, program_target target) {
    char *path = program_scheme_executable(target);
    uint64_t digest = 0;
    file_checksum_at(path, &digest);
    json_object_set_new(description, "interpreter", digest_json(digest));
    free(path);
}

static bool build_and_scout(ready_program *program, const scouts *party, gc_error *error) {
    const program_source *source = &program->choice->program;
    const program_target witnesses[] = {{party->steady.build, false}, {party->quick.build, true}};
    program->builds = program_builds_open(source, witnesses, error);
    if (!program->builds) return false;
    file_stamp *before = stamp_arguments(&program->arguments);
    const bool scouted = scouts_explore(party, program, error);
    uint64_t digest = program_builds_digest(program->builds);
    if (source->kind != PROGRAM_SHIPPED) digest = add_named_files(&program->arguments, before, digest);
    program->description = describe(source, digest);
    if (program_is_scheme(source)) add_interpreter(program->description, witnesses[0]);
    free(before);
    return scouted;
}

ready_program *ready_program_make(const workload_choice *choice, const gc_settings *values, uint64_t seed,
                                  gc_error *error) {
    ready_program *program = memory_zeroed(1, sizeof *program);
    *program = (ready_program){.choice = choice, .settings = memory_require(json_object())};
    list_arguments(program, values, seed);
    scouts party = {0};
    const bool ready =
        take_input(program, error) && scouts_choose(&party, error) && build_and_scout(program, &party, error);
    scouts_free(&party);
    if (ready) return program;
    ready_program_free(program);
    return NULL;
}

void ready_program_free(ready_program *program) {
    if (!program) return;
    text_list_free(&program->arguments);
    text_list_free(&program->kept_outputs);
    json_decref(program->description);
    json_decref(program->settings);
    free(program->reference.build);
    scratch_close(&program->reference.output);
    free(program);
}
