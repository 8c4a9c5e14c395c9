#include "bench/cache/store.h"

#include "bench/support/folders.h"
#include "bench/support/interrupt.h"
#include "bench/support/memory.h"
#include "bench/support/text.h"
#include "bench/support/units.h"
#include "workloads/io/checksum.h"

#include <gclab/settings.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

enum { KEY_DIGITS = 16, DISK_BLOCK_BYTES = 4096, COPY_BYTES = 64 << 20 };

/* Room for a program's small files. */
enum { COMPANION_BYTES = 64 << 10 };

/* A larger file is on the disk before it is used, so that writing it back does not disturb a timed run. */
enum { SYNCED_BYTES = 64 << 20 };

static const uint64_t DEFAULT_BOUND = UINT64_C(16) << 30;

static const char *const endings[CACHE_KIND_COUNT] = {[CACHE_PROGRAM] = ".program",
                                                      [CACHE_SEAL] = ".seal",
                                                      [CACHE_SOURCE] = ".source",
                                                      [CACHE_START] = ".start",
                                                      [CACHE_EXECUTABLE] = ".executable",
                                                      [CACHE_INPUTS] = ".inputs",
                                                      [CACHE_FACTS] = ".facts"};
static const char PARTIAL[] = ".partial-";

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool cache_store_find(cache_store *store, gc_error *error) {
    *store = (cache_store){.bound = DEFAULT_BOUND};
    const char *setting = variable("GCLAB_CACHE");
    if (text_same(setting, "off"))
        store->bound = 0;
    else if (setting && !text_same(setting, "on") && !gc_size_parse(setting, &store->bound))
        return GC_FAIL(error, GC_ERROR_INPUT, "GCLAB_CACHE is on, off or a size such as 2G, not '%.200s'",
                       setting);
    /* The XDG specification has a relative path ignored. */
    const char *base = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (base && *base == '/')
        store->folder = text_format("%s/gclab", base);
    else if (home && *home == '/' && access(home, F_OK) == 0)
        store->folder = text_format("%s/.cache/gclab", home);
    return true;
}

void cache_store_free(cache_store *store) {
    free(store->folder);
    *store = (cache_store){0};
}

static char *path_of(const cache_store *store, cache_key key, const char *ending) {
    return text_format("%s/%016" PRIx64 "%s", store->folder, key.bits, ending);
}

static uint64_t on_disk(off_t bytes) {
    return ((uint64_t)bytes / DISK_BLOCK_BYTES + 1) * DISK_BLOCK_BYTES;
}

int cache_store_open(const cache_store *store, cache_key key, cache_kind kind) {
    char *path = path_of(store, key, endings[kind]);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    free(path);
    /* A program's own times must stay, as its seal holds them. The seal tells of its use. */
    if (descriptor >= 0 && kind != CACHE_PROGRAM) futimens(descriptor, NULL);
    return descriptor;
}

bool cache_store_read(const cache_store *store, cache_key key, cache_kind kind, void *record, size_t bytes) {
    const int descriptor = cache_store_open(store, key, kind);
    if (descriptor < 0) return false;
    uint64_t sum;
    const struct iovec parts[] = {{record, bytes}, {&sum, sizeof sum}};
    const bool whole = readv(descriptor, parts, 2) == (ssize_t)(bytes + sizeof sum);
    close(descriptor);
    return whole && sum == checksum_of(record, bytes, key.bits);
}

/* While it has its partial name interrupts wait, so that Ctrl-C leaves nothing behind. */
typedef struct new_file {
    int descriptor;
    char *path;
    interrupt_hold hold;
} new_file;

static bool begin_file(const cache_store *store, cache_key key, new_file *file) {
    file->hold = interrupts_hold();
    char *ending = text_format("%sXXXXXX", PARTIAL);
    file->path = path_of(store, key, ending);
    free(ending);
    file->descriptor = folder_make(store->folder, NULL) ? mkostemp(file->path, O_CLOEXEC) : -1;
    return file->descriptor >= 0;
}

/* Returns 0, or else the errno of the first failure. */
static int end_file(const cache_store *store, cache_key key, cache_kind kind, new_file *file, bool written) {
    int cause = written ? 0 : errno ? errno : EIO;
    if (file->descriptor >= 0) {
        char *path = path_of(store, key, endings[kind]);
        if (close(file->descriptor) != 0 && cause == 0) cause = errno;
        if (cause == 0 && rename(file->path, path) != 0) cause = errno;
        if (cause != 0) unlink(file->path);
        free(path);
    }
    free(file->path);
    interrupts_release(&file->hold);
    return cause;
}

void cache_store_write(const cache_store *store, cache_key key, cache_kind kind, const void *record,
                       size_t bytes) {
    const uint64_t sum = checksum_of(record, bytes, key.bits);
    new_file file;
    const bool written = begin_file(store, key, &file) &&
                         write(file.descriptor, record, bytes) == (ssize_t)bytes &&
                         write(file.descriptor, &sum, sizeof sum) == sizeof sum;
    end_file(store, key, kind, &file, written);
}

/* Filling the disk, even for a moment, could harm other programs. */
static bool has_room(int descriptor, off_t bytes) {
    struct statvfs disk;
    if (fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0 ||
        disk.f_bavail * disk.f_frsize >= on_disk(bytes) + COMPANION_BYTES)
        return true;
    errno = ENOSPC;
    return false;
}

static bool copy_bytes(int from, int to, off_t bytes) {
    for (off_t done = 0; done < bytes;) {
        if (sendfile(to, from, &done, COPY_BYTES) <= 0 || (bytes > SYNCED_BYTES && fdatasync(to) != 0))
            return false;
        errno = EINTR;
        if (interrupt_is_waiting()) return false;
    }
    return true;
}

int cache_store_copy(const cache_store *store, cache_key key, cache_kind kind, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return errno;
    const uint64_t needed = on_disk(status.st_size) + COMPANION_BYTES;
    if (needed > store->bound) return E2BIG;
    cache_store_trim(store, store->bound - needed, &(cache_usage){0}, NULL);
    new_file file;
    const bool written = begin_file(store, key, &file) && has_room(file.descriptor, status.st_size) &&
                         copy_bytes(descriptor, file.descriptor, status.st_size);
    return end_file(store, key, kind, &file, written);
}

typedef struct found_file {
    const char *name;
    uint64_t bytes, used_ns;
    bool is_program, is_executable;
} found_file;

static int is_ours(const struct dirent *entry) {
    if (strspn(entry->d_name, "0123456789abcdef") != KEY_DIGITS) return false;
    const char *ending = entry->d_name + KEY_DIGITS;
    for (size_t kind = 0; kind < CACHE_KIND_COUNT; kind++)
        if (text_same(ending, endings[kind])) return true;
    return strncmp(ending, PARTIAL, strlen(PARTIAL)) == 0;
}

static int compare_use(const void *left, const void *right) {
    const found_file *a = left, *b = right;
    return a->used_ns != b->used_ns ? (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns)
                                    : strcmp(a->name, b->name);
}

/* The files are in order of name. Each gets the time of the last use of its key. */
static void share_times(found_file *files, size_t count) {
    for (size_t first = 0, end; first < count; first = end) {
        uint64_t last_ns = 0;
        for (end = first; end < count && strncmp(files[end].name, files[first].name, KEY_DIGITS) == 0; end++)
            if (files[end].used_ns > last_ns) last_ns = files[end].used_ns;
        for (size_t i = first; i < end; i++) files[i].used_ns = last_ns;
    }
}

static bool trim_listed(const cache_store *store, int folder, struct dirent *const *entries, size_t listed,
                        uint64_t bytes, cache_usage *left, gc_error *error) {
    found_file *files = memory_zeroed(listed + 1, sizeof *files);
    size_t count = 0;
    for (size_t i = 0; i < listed; i++) {
        const char *name = entries[i]->d_name;
        struct stat status;
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
        files[count] = (found_file){.name = name,
                                    .bytes = on_disk(status.st_size),
                                    .used_ns = (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND +
                                               (uint64_t)status.st_mtim.tv_nsec,
                                    .is_program = text_same(name + KEY_DIGITS, endings[CACHE_PROGRAM]),
                                    .is_executable = text_same(name + KEY_DIGITS, endings[CACHE_EXECUTABLE])};
        left->bytes += files[count].bytes;
        left->executables += files[count].is_executable;
        left->programs += files[count++].is_program;
    }
    share_times(files, count);
    qsort(files, count, sizeof *files, compare_use);
    int cause = 0;
    for (size_t i = 0; i < count; i++) {
        const bool follows_removed = i > 0 && strncmp(files[i].name, files[i - 1].name, KEY_DIGITS) == 0;
        if (left->bytes <= bytes && !follows_removed) break;
        if (unlinkat(folder, files[i].name, 0) != 0 && errno != ENOENT) {
            cause = errno;
            continue;
        }
        left->bytes -= files[i].bytes;
        left->executables -= files[i].is_executable;
        left->programs -= files[i].is_program;
    }
    free(files);
    return cause == 0 || file_fail("remove a file from", store->folder, cause, error);
}

bool cache_store_trim(const cache_store *store, uint64_t bytes, cache_usage *left, gc_error *error) {
    *left = (cache_usage){0};
    if (!store->folder) return true;
    const int folder = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return errno == ENOENT || errno == ENOTDIR || file_fail("read", store->folder, errno, error);
    struct dirent **entries = NULL;
    const int listed = scandirat(folder, ".", &entries, is_ours, alphasort);
    const bool done = listed < 0 ? file_fail("read", store->folder, errno, error)
                                 : trim_listed(store, folder, entries, (size_t)listed, bytes, left, error);
    for (int i = 0; i < listed; i++) free(entries[i]);
    free(entries);
    close(folder);
    return done;
}
