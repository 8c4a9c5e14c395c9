#include "bench/program/building/workshop.h"

#include "bench/cache/identity.h"
#include "bench/program/building/inputs.h"
#include "bench/support/folders.h"
#include "bench/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define STAMP_PREFIX "gclab object for "
/* The stamp of an object that was compiled without -DGCLAB_MEASURED. */
#define UNMEASURED_STAMP "GCLAB_MEASURED"

/* $1 is the file. Jumps are aligned as in gclab's own build, where the compiler can do that. */
static const char COMPILE_C_FILE[] =
    "for align in -Wa,-mbranches-within-32B-boundaries -mbranches-within-32B-boundaries ''; do\n"
    "    [ -z \"$align\" ] || ! ${CC:-cc} $align -c -x c /dev/null -o \"$GCLAB_OUTPUT\" 2>/dev/null || "
    "break\n"
    "done\n"
    "exec ${CC:-cc} $GCLAB_CFLAGS $align $CFLAGS -MD -MT all -MF \"$GCLAB_OUTPUT.d\" -o \"$GCLAB_OUTPUT\" "
    "\"$1\" $GCLAB_LIBS $LDLIBS -lm";

static text_list variables_for(const toolchain *tools, const char *output_path) {
    text_list variables = {0};
    text_list_add(&variables, "GCLAB_CFLAGS=%s", tools->cflags);
    text_list_add(&variables, "GCLAB_LIBS=%s", tools->libs);
    text_list_add(&variables, "GCLAB_OUTPUT=%s", output_path);
    /* make does not see that flags have changed, and would keep the last collector's objects. */
    text_list_add(&variables, "GNUMAKEFLAGS=--always-make");
    /* With __TIME__ in it, an unchanged program would be a new one each time. */
    if (!getenv("SOURCE_DATE_EPOCH")) text_list_add(&variables, "SOURCE_DATE_EPOCH=0");
    return variables;
}

static bool run_command(const program_source *source, const toolchain *tools, const char *output_path,
                        build_product *product, gc_error *error) {
    text_list variables = variables_for(tools, output_path);
    /* The compiler would take these for an option and for a file of options. */
    char *file =
        source->path ? text_format("%s%s", strchr("-@", *source->path) ? "./" : "", source->path) : NULL;
    const char *const words[] = {"/bin/sh", "-c", file ? COMPILE_C_FILE : source->terms.build_command,
                                 "sh",      file, NULL};
    const process_spec spec = {
        .argv = words, .environment = (const char *const *)variables.items, .hears_interrupts = true};
    process_result end;
    const bool ran = process_run(&spec, &end, error);
    free(file);
    text_list_free(&variables);
    if (!ran) return false;
    const bool built = end.exit_code == 0;
    if (built) {
        product->messages = text_copy(end.errors);
    } else {
        fputs(end.output, stderr);
        fputs(end.errors, stderr);
        gc_error_set(error, GC_ERROR_INPUT, "cannot build %.400s for %s: the %s ended with %s %d",
                     program_name(source), tools->stamp, source->path ? "compiler" : "command",
                     end.signal ? "signal" : "exit status", end.signal ? end.signal : end.exit_code);
    }
    process_result_free(&end);
    return built;
}

bool workshop_load_executable(int descriptor, scratch_file *executable, gc_error *error) {
    if (!scratch_open_in_memory(executable, error)) return false;
    ssize_t sent;
    for (off_t done = 0; (sent = sendfile(executable->descriptor, descriptor, &done, 1 << 30)) > 0;) {
    }
    if (sent == 0) return true;
    file_fail("copy", "the executable", errno, error);
    scratch_close(executable);
    return false;
}

static bool take_executable(const char *path, scratch_file *executable, gc_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file_stamp stamp;
    const bool taken =
        file_stamp_take(descriptor, &stamp)
            ? workshop_load_executable(descriptor, executable, error)
            : GC_FAIL(
                  error, GC_ERROR_INPUT,
                  "the build command wrote no executable to $GCLAB_OUTPUT; link with -o \"$GCLAB_OUTPUT\", "
                  "or copy it there, and put the command in single quotes");
    if (descriptor >= 0) close(descriptor);
    return taken;
}

static bool refuse_stamp(const char *found, const char *wanted, gc_error *error) {
    if (strcmp(found, UNMEASURED_STAMP) == 0)
        return GC_FAIL(
            error, GC_ERROR_INPUT,
            "the build for %s has an object file that was compiled without $GCLAB_CFLAGS; make the "
            "command compile every file afresh with those flags",
            wanted);
    return GC_FAIL(
        error, GC_ERROR_INPUT,
        "the build for %s has an object file that is left from the build for %.100s; make the command "
        "compile every file afresh, as by cleaning first",
        wanted, found);
}

static bool is_of_one_build(const scratch_file *executable, const char *wanted, gc_error *error) {
    size_t bytes = 0, stamps = 0;
    char *image = scratch_read(executable, &bytes);
    const char *end = image + bytes;
    bool sound = true;
    for (const char *at = image;
         sound && (at = memmem(at, (size_t)(end - at), STAMP_PREFIX, strlen(STAMP_PREFIX))); stamps++) {
        at += strlen(STAMP_PREFIX);
        /* With -g3 the macro that makes a stamp is there too. */
        sound = *at == '"' || strcmp(at, wanted) == 0 || refuse_stamp(at, wanted, error);
    }
    free(image);
    return sound && (stamps > 0 ||
                     GC_FAIL(error, GC_ERROR_INPUT,
                             "what was built has no code that includes <gclab/gc.h>, so there "
                             "is no heap to measure. That code must be in the executable itself, with its "
                             ".comment section kept. 'gclab capture' is for programs that use malloc"));
}

static bool build_in(const char *folder, const program_source *source, const toolchain *tools,
                     build_product *product, gc_error *error) {
    char *output_path = text_format("%s/program", folder), *rule_path = text_format("%s.d", output_path);
    const bool built = run_command(source, tools, output_path, product, error) &&
                       take_executable(output_path, &product->executable, error) &&
                       is_of_one_build(&product->executable, tools->stamp, error);
    if (built && source->path) product->inputs = inputs_read_rule(rule_path);
    free(rule_path);
    free(output_path);
    return built;
}

bool workshop_build(const program_source *source, const toolchain *tools, build_product *product,
                    gc_error *error) {
    *product = (build_product){0};
    /* Ctrl-C ends the build, and gclab only once the folder is gone. */
    sigset_t interrupt, before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, &before);
    const char *parent = folder_for_temporary_files();
    char *folder = folder_make_unique(*parent == '/' && toolchain_path_is_plain(parent) ? parent : "/tmp",
                                      "gclab-build", error);
    const bool built = folder && build_in(folder, source, tools, product, error);
    if (folder) folder_remove(folder);
    free(folder);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return built;
}

void build_product_free(build_product *product) {
    scratch_close(&product->executable);
    text_list_free(&product->inputs);
    free(product->messages);
    *product = (build_product){0};
}
