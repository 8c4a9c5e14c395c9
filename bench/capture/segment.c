#include "bench/capture/segment.h"

#include "bench/support/clock.h"
#include "bench/support/places.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *why_no_segment(int cause) {
    if (cause == ENOSPC || cause == EINVAL)
        return "the limits kernel.shmmni, kernel.shmall and kernel.shmmax allow no further segment";
    if (cause == ENOSYS || cause == EPERM || cause == EACCES)
        return "this kernel or sandbox does not allow it";
    return strerror(cause);
}

static void *create(segment_kind kind, size_t bytes, gc_error *error) {
    const int id = shmget(IPC_PRIVATE, bytes, 0600);
    segment_head *segment = id < 0 ? (void *)-1 : shmat(id, NULL, 0);
    const int cause = errno;
    /* Linux lets the program attach a removed segment. */
    if (id >= 0) shmctl(id, IPC_RMID, NULL);
    if ((intptr_t)segment == -1) {
        gc_error_set(error, GC_ERROR_SYSTEM, "cannot get System V shared memory, which capture needs: %s",
                     why_no_segment(cause));
        return NULL;
    }
    segment->kind = kind;
    segment->id = id;
    segment->creator = getpid();
    sem_init(&segment->bell, true, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&segment->presence, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return segment;
}

capture_lobby *segment_create_lobby(gc_error *error) {
    capture_lobby *lobby = create(SEGMENT_LOBBY, sizeof *lobby, error);
    struct stat namespace;
    if (lobby && stat(PID_NAMESPACE_PATH, &namespace) == 0) lobby->pid_namespace = namespace.st_ino;
    return lobby;
}

capture_channel *segment_create_channel(uint64_t ignored_words, gc_error *error) {
    capture_channel *channel = create(SEGMENT_CHANNEL, sizeof *channel, error);
    if (channel) channel->ignored_words = ignored_words;
    return channel;
}

void segment_detach(segment_head *segment) {
    shmdt(segment);
}

bool segment_name_library(segment_head *segment, gc_error *error) {
    char *path = places_private_file("workloads/capture", "libgclab-capture.so");
    const int library = open(path, O_RDONLY | O_CLOEXEC);
    if (library < 0)
        gc_error_set(error, GC_ERROR_SYSTEM, "cannot open %s: %s", path, strerror(errno));
    else if (strpbrk(path, " :$")) /* LD_PRELOAD cannot quote these */
        snprintf(segment->library, sizeof segment->library, "/proc/%d/fd/%d", getpid(), library);
    else
        snprintf(segment->library, sizeof segment->library, "%s", path);
    free(path);
    return library >= 0;
}

void segment_attend(segment_head *segment) {
    pthread_mutex_lock(&segment->presence);
}

void segment_abandon(segment_head *segment) {
    pthread_mutex_unlock(&segment->presence);
}

void segment_await_bell(segment_head *segment, uint64_t most_ns) {
    const uint64_t deadline_ns = clock_now_ns() + most_ns;
    const struct timespec deadline = {(time_t)(deadline_ns / NS_PER_SECOND),
                                      (long)(deadline_ns % NS_PER_SECOND)};
    sem_clockwait(&segment->bell, CLOCK_MONOTONIC, &deadline);
}

void segment_wake(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}
