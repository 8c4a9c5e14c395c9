#include "bench/program/building/toolchain.h"

#include "bench/cache/identity.h"
#include "bench/program/toolchains.h"
#include "bench/support/folders.h"
#include "bench/support/places.h"
#include "bench/support/text.h"
#include "workloads/io/checksum.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In `cflags` and `libs`, a word that begins with one of these names a file of gclab's own. */
#define HEADERS "headers:" /* a folder of the checkout, installed in the folder of headers */
#define LIBRARY "library:" /* a file of the build tree, installed in the folder of libraries */
#define PRIVATE "private:" /* likewise, but installed beside the workers */

typedef struct recipe {
    const char *build, *cflags, *libs; /* words, separated by blanks */
} recipe;

#define RECIPE(build, cflags, libs) {build, cflags, libs},
static const recipe recipes[] = {EACH_TOOLCHAIN(RECIPE){0}};

bool toolchain_path_is_plain(const char *path) {
    return !path[strspn(path, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._+-")];
}

/* No quoting suits both a shell and make, so an awkward path is reached by a link. The link stays, and is the
 * same next time, since a build may remember the path. Null on failure. */
static char *plain_way_to(const char *path, gc_error *error) {
    if (toolchain_path_is_plain(path)) return text_copy(path);
    char *link = text_format("/tmp/gclab-%u-%016" PRIx64 "%s", getuid(), checksum_of(path, strlen(path), 0),
                             text_same(strrchr(path, '.'), ".a") ? ".a" : "");
    char target[PATH_MAX] = {0};
    struct stat status;
    if ((symlink(path, link) == 0 || errno == EEXIST) && lstat(link, &status) == 0 &&
        status.st_uid == getuid() && readlink(link, target, sizeof target - 1) > 0 && text_same(target, path))
        return link;
    file_fail("make the link", link, errno ? errno : EEXIST, error);
    free(link);
    return NULL;
}

static const char *after(const char *prefix, const char *word) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

/* Null for a word that names no file. */
static char *find_file(const char *word) {
    if (after(HEADERS, word)) return places_headers(after(HEADERS, word));
    const char *built = after(LIBRARY, word) ? after(LIBRARY, word) : after(PRIVATE, word);
    if (!built) return NULL;
    const char *slash = strrchr(built, '/');
    char *folder = text_format("%.*s", (int)(slash - built), built);
    char *path = (after(LIBRARY, word) ? places_library : places_private_file)(folder, slash + 1);
    free(folder);
    return path;
}

static bool add_word(const char *word, text_list *flags, uint64_t *digest, gc_error *error) {
    *digest = checksum_of(word, strlen(word), *digest);
    char *path = find_file(word);
    if (!path) {
        text_list_add(flags, "%s", word);
        return true;
    }
    const bool of_headers = after(HEADERS, word);
    const bool is_there = of_headers ? access(path, R_OK) == 0 : file_checksum_at(path, digest);
    if (!is_there)
        gc_error_set(error, GC_ERROR_SYSTEM, "cannot read %.500s, which a program is built with: %s", path,
                     strerror(errno));
    char *way = is_there ? plain_way_to(path, error) : NULL;
    if (way) text_list_add(flags, "%s%s", of_headers ? "-I" : "", way);
    const bool added = way != NULL;
    free(way);
    free(path);
    return added;
}

/* Null on failure. */
static char *write_out(const char *words, uint64_t *digest, gc_error *error) {
    text_list flags = {0};
    char *all = text_copy(words);
    bool written = true;
    for (char *rest = all; written && rest;) written = add_word(strsep(&rest, " "), &flags, digest, error);
    char *joined = written ? text_list_join(&flags, " ") : NULL;
    free(all);
    text_list_free(&flags);
    return joined;
}

bool toolchain_find(program_target target, toolchain *tools, gc_error *error) {
    *tools = (toolchain){.stamp = text_format("%s%s", target.checked ? "checked-" : "", target.build)};
    const recipe *found = recipes;
    while (found->build && strcmp(found->build, target.build) != 0) found++;
    if (!found->build) return GC_FAIL(error, GC_ERROR_SYSTEM, "this gclab has no build %s", target.build);
    char *cflags = text_format("%s%s -DGCLAB_MEASURED=%s", found->cflags,
                               target.checked ? " -DGCLAB_CHECKED" : "", tools->stamp);
    tools->cflags = write_out(cflags, &tools->digest, error);
    free(cflags);
    if (tools->cflags) tools->libs = write_out(found->libs, &tools->digest, error);
    return tools->libs != NULL;
}

void toolchain_free(toolchain *tools) {
    free(tools->cflags);
    free(tools->libs);
    free(tools->stamp);
    *tools = (toolchain){0};
}
