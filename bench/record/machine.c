#include "bench/record/machine.h"

#include "bench/record/build_facts.h"
#include "bench/record/topology.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/places.h"
#include "bench/support/text.h"
#include "workloads/io/atomic_file.h"

#include <gclab/heap.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

enum { MACHINE_FORMAT_VERSION = 1 };

/* What follows `key` and its ':' or '=' on the first line that starts so; with no key, the first line. */
static json_t *system_value(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    json_t *value = NULL;
    char line[256];
    while (file && !value && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        char *start = line + strlen(key);
        start += strspn(start, " \t:=\"");
        start[strcspn(start, "\"\n")] = '\0';
        value = json_from_text(start);
    }
    if (file) fclose(file);
    return value ? value : json_null();
}

static json_t *processor_name(void) {
    json_t *name = system_value("/proc/cpuinfo", "model name");
    /* An Arm processor has only a number. */
    return json_is_null(name) ? system_value("/proc/cpuinfo", "CPU part") : name;
}

const char *machine_processor_name(void) {
    static json_t *name;
    if (!name) name = processor_name();
    return json_string_value(name);
}

static unsigned long processor_number(const char *key) {
    json_t *text = system_value("/proc/cpuinfo", key);
    const unsigned long number = json_is_string(text) ? strtoul(json_string_value(text), NULL, 10) : 0;
    json_decref(text);
    return number;
}

const char *machine_x86_model(void) {
    static char *model;
    if (model) return model;
    json_t *vendor = system_value("/proc/cpuinfo", "vendor_id");
    model = json_is_string(vendor) ? text_format("%s-%02lx-%02lx", json_string_value(vendor),
                                                 processor_number("cpu family"), processor_number("model\t"))
                                   : text_copy("");
    json_decref(vendor);
    return model;
}

static json_t *system_count(int name) {
    const long count = sysconf(name);
    return json_from_count(count > 0 ? (uint64_t)count : GC_NOT_MEASURED);
}

uint64_t machine_memory_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Two independent checksums side by side. An id tells things apart; it need not resist forgery. */
typedef struct fingerprint {
    uLong crc, adler;
} fingerprint;

static void fingerprint_add(fingerprint *print, const void *bytes, size_t size) {
    print->crc = crc32_z(print->crc, bytes, size);
    print->adler = adler32_z(print->adler, bytes, size);
}

static void fingerprint_add_file(fingerprint *print, const char *path) {
    FILE *file = fopen(path, "re");
    char chunk[1 << 16];
    for (size_t got; file && (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        fingerprint_add(print, chunk, got);
    if (file) fclose(file);
}

static char *fingerprint_text(fingerprint print) {
    return text_format("%08lx%08lx", print.crc, print.adler);
}

const char *machine_id(void) {
    static char *id;
    if (id) return id;
    struct utsname system;
    uname(&system);
    const char *processor = machine_processor_name();
    /* In GiB, as the memory that the kernel leaves over changes a little from boot to boot. */
    char *make =
        text_format("%s|%s|%s|%ld|%" PRIu64, processor ? processor : "", system.machine, system.release,
                    sysconf(_SC_NPROCESSORS_ONLN), (machine_memory_bytes() + (1 << 29)) >> 30);
    fingerprint print = {0, 1};
    fingerprint_add(&print, make, strlen(make));
    free(make);
    return id = fingerprint_text(print);
}

const char *machine_build_id(void) {
    static char *id;
    if (id) return id;
    text_list workers = text_list_split(BUILD_WORKERS);
    fingerprint print = {0, 1};
    for (size_t i = 0; i < workers.count; i++) {
        char *path = places_private_file("bench/worker", workers.items[i]);
        fingerprint_add_file(&print, path);
        free(path);
    }
    text_list_free(&workers);
    return id = fingerprint_text(print);
}

char *machine_id_of_file(const char *path) {
    fingerprint print = {0, 1};
    fingerprint_add_file(&print, path);
    return fingerprint_text(print);
}

bool machine_build_is_optimized(void) {
#ifdef __OPTIMIZE__
    return strcmp(BUILD_OPTIMIZATION, "g") != 0 && strcmp(BUILD_SANITIZERS, "none") == 0;
#else
    return false;
#endif
}

/* sysfs goes first: on AMD's processors sysconf gives the whole package's last level, and on Arm's nothing.
 */
static json_t *cache_bytes(uint64_t listed_bytes, int sysconf_name) {
    return listed_bytes ? json_from_count(listed_bytes) : system_count(sysconf_name);
}

static json_t *describe_machine(void) {
    struct utsname system;
    uname(&system);
    const int last_level = sysconf(_SC_LEVEL3_CACHE_SIZE) > 0 ? _SC_LEVEL3_CACHE_SIZE : _SC_LEVEL2_CACHE_SIZE;
    const cpu_facts fastest = topology_fastest(topology_of_this_machine(), 0);
    json_t *machine = memory_require(json_object());
    json_object_set_new(machine, "id", json_from_text(machine_id()));
    json_object_set_new(machine, "processor", json_from_text(machine_processor_name()));
    json_object_set_new(machine, "architecture", json_from_text(system.machine));
    json_object_set_new(machine, "cpus", system_count(_SC_NPROCESSORS_ONLN));
    json_object_set_new(machine, "memory_bytes", json_from_count(machine_memory_bytes()));
    json_object_set_new(machine, "l1d_bytes", cache_bytes(fastest.l1d_bytes, _SC_LEVEL1_DCACHE_SIZE));
    json_object_set_new(machine, "last_level_bytes", cache_bytes(fastest.last_level_bytes, last_level));
    json_object_set_new(machine, "kernel", json_from_text(system.release));
    json_object_set_new(machine, "system", system_value("/etc/os-release", "PRETTY_NAME"));
    json_object_set_new(machine, "governor",
                        system_value("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", ""));
    json_object_set_new(machine, "huge_pages",
                        system_value("/sys/kernel/mm/transparent_hugepage/enabled", ""));
    return machine;
}

json_t *machine_describe(void) {
    return memory_require(json_pack("{si so s{ss ss ss ss sb ss}}", "format_version", MACHINE_FORMAT_VERSION,
                                    "machine", describe_machine(), "build", "id", machine_build_id(),
                                    "version", BUILD_VERSION, "compiler", BUILD_COMPILER, "optimization",
                                    BUILD_OPTIMIZATION, "lto", BUILD_LTO, "sanitizers", BUILD_SANITIZERS));
}

bool machine_file_write(const char *directory, gc_error *error) {
    char *path = text_format("%s/" MACHINE_FILE_NAME, directory);
    atomic_file file;
    const bool opened = atomic_file_open(&file, path, error);
    free(path);
    if (!opened) return false;
    json_t *description = machine_describe();
    json_dumpf(description, file.stream, JSON_INDENT(2));
    fputc('\n', file.stream);
    json_decref(description);
    return atomic_file_commit(&file, error);
}

json_t *machine_file_read(const char *directory, gc_error *error) {
    char *path = text_format("%s/" MACHINE_FILE_NAME, directory);
    json_t *description = json_read_file(path, error);
    gc_error cause;
    if (description && !json_check_version(description, MACHINE_FORMAT_VERSION, &cause)) {
        gc_error_set(error, GC_ERROR_INPUT, "%s: %s", path, cause.message);
        json_decref(description);
        description = NULL;
    }
    free(path);
    return description;
}
