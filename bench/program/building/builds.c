#include "bench/program/building/builds.h"

#include "bench/cache/identity.h"
#include "bench/program/building/inputs.h"
#include "bench/program/building/workshop.h"
#include "bench/program/output.h"
#include "bench/support/clock.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/places.h"
#include "workloads/io/checksum.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct one_build {
    struct one_build *next;
    program_target target;
    toolchain tools;
    scratch_file executable;
    bool is_new;   /* built by this process, and not yet in the cache */
    char *failure; /* so that it is tried, and its messages printed, only once */
} one_build;

struct program_builds {
    program_builds *next;
    program_source source; /* with texts of its own, and of the terms only the command */
    cache_store store;
    one_build *builds, *witnesses[PROGRAM_WITNESSES];
    uint64_t digest;
    cache_key inputs_key;
    bool knows_inputs; /* `inputs_key` finds what a C file is made from */
    bool is_unsteady;  /* it has come out differently, so nothing more is cached */
};

static bool uses_cache(const program_builds *self) {
    return self->store.folder && self->store.bound && !self->is_unsteady;
}

static one_build *find_build(program_builds *self, program_target target, gc_error *error) {
    for (one_build *each = self->builds; each; each = each->next)
        if (each->target.checked == target.checked && strcmp(each->target.build, target.build) == 0)
            return each;
    toolchain tools;
    if (!toolchain_find(target, &tools, error)) {
        toolchain_free(&tools);
        return NULL;
    }
    one_build *added = memory_zeroed(1, sizeof *added);
    *added = (one_build){.next = self->builds, .target = target, .tools = tools};
    self->builds = added;
    return added;
}

static cache_key key_of(const program_builds *self, const one_build *build) {
    return (cache_key){checksum_of(&self->digest, sizeof self->digest, build->tools.digest)};
}

static bool fetch(const program_builds *self, one_build *build) {
    uint64_t sum;
    const cache_key key = key_of(self, build);
    if (!uses_cache(self) || !cache_store_read(&self->store, key, CACHE_FACTS, &sum, sizeof sum))
        return false;
    const int descriptor = cache_store_open(&self->store, key, CACHE_EXECUTABLE);
    if (descriptor < 0) return false;
    const bool sound = workshop_load_executable(descriptor, &build->executable, NULL) &&
                       output_checksum(&build->executable) == sum;
    close(descriptor);
    if (!sound) scratch_close(&build->executable);
    return sound;
}

static void store_new(program_builds *self) {
    for (one_build *each = self->builds; each; each = each->next) {
        if (!each->is_new || !uses_cache(self)) continue;
        each->is_new = false;
        const uint64_t sum = output_checksum(&each->executable);
        const cache_key key = key_of(self, each);
        if (cache_store_copy(&self->store, key, CACHE_EXECUTABLE, each->executable.descriptor) == 0)
            cache_store_write(&self->store, key, CACHE_FACTS, &sum, sizeof sum);
    }
}

/* The caller frees `product` in every case. */
static bool compile(const program_builds *self, one_build *build, build_product *product, gc_error *error) {
    *product = (build_product){0};
    if (build->failure) return GC_FAIL(error, GC_ERROR_INPUT, "%s", build->failure);
    if (isatty(STDERR_FILENO))
        message_note("building %s for %s", program_name(&self->source), build->tools.stamp);
    if (workshop_build(&self->source, &build->tools, product, error)) return true;
    build->failure = text_copy(error->message);
    return false;
}

static void keep(one_build *build, build_product *product) {
    build->executable = product->executable;
    build->is_new = true;
    product->executable = (scratch_file){0};
}

static bool build_witnesses(program_builds *self, gc_error *error) {
    const uint64_t began_ns = clock_read_ns(CLOCK_REALTIME_COARSE);
    text_list inputs = {0};
    bool built = true;
    self->digest = 0;
    for (size_t i = 0; built && i < PROGRAM_WITNESSES; i++) {
        build_product product;
        built = compile(self, self->witnesses[i], &product, error);
        if (built) {
            /* The warnings are the same in every build. */
            if (i == 0) fputs(product.messages, stderr);
            const uint64_t sum = output_checksum(&product.executable);
            self->digest = checksum_of(&sum, sizeof sum, self->digest);
            keep(self->witnesses[i], &product);
        }
        for (size_t each = 0; each < product.inputs.count; each++) {
            const char *path = product.inputs.items[each];
            if (text_list_has(&inputs, path)) continue;
            text_list_add(&inputs, "%s", path);
            /* For code that only some other build compiles. */
            file_checksum_at(path, &self->digest);
        }
        build_product_free(&product);
    }
    if (built && self->knows_inputs)
        inputs_remember(&self->store, self->inputs_key, &inputs, began_ns, self->digest);
    if (built) store_new(self);
    text_list_free(&inputs);
    return built;
}

static bool identify(program_builds *self, const program_target *witnesses, gc_error *error) {
    const char *path = self->source.path;
    if (program_is_scheme(&self->source))
        return file_checksum_at(path, &self->digest) || file_fail("read", path, errno, error);
    if (!cache_store_find(&self->store, error)) return false;
    self->inputs_key.bits = path ? checksum_of(path, strlen(path), 0) : 0;
    for (size_t i = 0; i < PROGRAM_WITNESSES; i++) {
        self->witnesses[i] = find_build(self, witnesses[i], error);
        if (!self->witnesses[i]) return false;
        self->inputs_key.bits =
            checksum_of(&self->witnesses[i]->tools.digest, sizeof(uint64_t), self->inputs_key.bits);
    }
    self->knows_inputs = path && uses_cache(self) && inputs_add_compiler(&self->inputs_key);
    if (self->knows_inputs && inputs_recall(&self->store, self->inputs_key, &self->digest) &&
        fetch(self, self->witnesses[0]))
        return true;
    return build_witnesses(self, error);
}

program_builds *program_builds_open(const program_source *source,
                                    const program_target witnesses[PROGRAM_WITNESSES], gc_error *error) {
    static program_builds *opened, *failed;
    const char *line = source->kind == PROGRAM_BUILT ? source->terms.build_command : NULL;
    for (program_builds *each = opened; each; each = each->next)
        if (text_same(each->source.path, source->path) && text_same(each->source.terms.build_command, line))
            return each;
    program_builds *self = memory_zeroed(1, sizeof *self);
    self->source =
        (program_source){source->kind, text_copy(source->path), {.build_command = text_copy(line)}};
    const bool identified = identify(self, witnesses, error);
    program_builds **list = identified ? &opened : &failed;
    self->next = *list;
    *list = self;
    return identified ? self : NULL;
}

uint64_t program_builds_digest(const program_builds *builds) {
    return builds->digest;
}

/* Whether the sources are still those that the digest is of. */
static bool is_unchanged(program_builds *self, bool *unchanged, gc_error *error) {
    uint64_t digest;
    *unchanged = self->knows_inputs && inputs_recall(&self->store, self->inputs_key, &digest) &&
                 digest == self->digest;
    if (*unchanged) return true;
    build_product product;
    const bool built = compile(self, self->witnesses[0], &product, error);
    *unchanged =
        built && output_checksum(&product.executable) == output_checksum(&self->witnesses[0]->executable);
    build_product_free(&product);
    return built;
}

static bool confirm(program_builds *self, gc_error *error) {
    bool unchanged = true;
    if (!self->is_unsteady && !is_unchanged(self, &unchanged, error)) return false;
    if (!unchanged) {
        self->is_unsteady = true;
        message_warning(
            "%s came out differently when it was built again. If its sources were changed meanwhile, "
            "these runs mix two versions; if not, its build does not repeat, and cannot be cached or resumed",
            program_name(&self->source));
    }
    store_new(self);
    return true;
}

bool program_builds_make(program_builds *builds, const program_target *targets, size_t count,
                         gc_error *error) {
    if (program_is_scheme(&builds->source)) return true;
    bool any_new = false;
    for (size_t i = 0; i < count; i++) {
        one_build *build = find_build(builds, targets[i], error);
        if (!build) return false;
        if (build->executable.descriptor || fetch(builds, build)) continue;
        build_product product;
        const bool built = compile(builds, build, &product, error);
        if (built) keep(build, &product);
        build_product_free(&product);
        if (!built) return false;
        any_new = true;
    }
    return !any_new || confirm(builds, error);
}

char *program_scheme_executable(program_target target) {
    char *name = text_format("scheme-%s%s", target.checked ? "checked-" : "", target.build);
    char *path = places_private_file("bench/program", name);
    free(name);
    return path;
}

char *program_builds_executable(program_builds *builds, program_target target, gc_error *error) {
    if (program_is_scheme(&builds->source)) return program_scheme_executable(target);
    if (!program_builds_make(builds, &target, 1, error)) return NULL;
    return text_copy(find_build(builds, target, error)->executable.path);
}
