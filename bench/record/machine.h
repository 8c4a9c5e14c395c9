/* The machine and the build that results come from. Nothing here names the host, the user or a path. */
#ifndef BENCH_RECORD_MACHINE_H
#define BENCH_RECORD_MACHINE_H

#include <gclab/error.h>

#include <jansson.h>
#include <stdint.h>

#define MACHINE_FILE_NAME "machine.json"

/* Each is 16 hexadecimal digits. Machines of one make, size and kernel have the same id. The build's id
 * changes with the code of any worker. */
const char *machine_id(void);
const char *machine_build_id(void);
/* Likewise for the contents of a file. The caller frees it. */
char *machine_id_of_file(const char *path);

/* False for a build with no optimisation or with a sanitizer, whose times mislead. */
bool machine_build_is_optimized(void);

uint64_t machine_memory_bytes(void);

/* Null where it is unknown. */
const char *machine_processor_name(void);
/* The vendor, and the family and model in hexadecimal: "AuthenticAMD-19-11". Empty on other architectures. */
const char *machine_x86_model(void);

/* A new reference to this, in which what is unknown is null:
 *   {"format_version": 1,
 *    "machine": {"id", "processor", "architecture", "cpus", "memory_bytes", "l1d_bytes", "last_level_bytes",
 *                "kernel", "system", "governor", "huge_pages"},
 *    "build": {"id", "version", "compiler", "optimization", "lto", "sanitizers"}} */
json_t *machine_describe(void);

/* DIR/machine.json. Reading returns a new reference, or null. */
bool machine_file_write(const char *directory, gc_error *error);
json_t *machine_file_read(const char *directory, gc_error *error);

#endif
