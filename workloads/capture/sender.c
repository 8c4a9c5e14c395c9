#include "workloads/capture/sender.h"

#include "workloads/capture/environment.h"
#include "workloads/capture/overhead.h"

#include <errno.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_NS = 200 * 1000 * 1000, SEAT_PATIENCE_NS = 1000 * 1000 };

capture_channel *channel;
capture_lobby *lobby;
sender_state sender;

static bool is_attended(segment_head *segment) {
    const int status = pthread_mutex_trylock(&segment->presence);
    if (status == EOWNERDEAD) pthread_mutex_consistent(&segment->presence);
    if (status == EOWNERDEAD || status == 0) pthread_mutex_unlock(&segment->presence);
    return status == EBUSY;
}

/* In another IPC namespace the id names no segment, or someone else's. */
static segment_head *attach(int id, pid_t creator) {
    segment_head *segment = shmat(id, NULL, 0);
    if ((intptr_t)segment == -1) return NULL;
    if ((segment->kind == SEGMENT_CHANNEL || segment->kind == SEGMENT_LOBBY) && segment->creator == creator)
        return segment;
    shmdt(segment);
    errno = EINVAL;
    return NULL;
}

static segment_head *attach_named(void) {
    int id;
    pid_t creator;
    if (!environment_find_segment(environ, &id, &creator)) return NULL;
    segment_head *segment = attach(id, creator);
    const union sigval cause = {.sival_int = errno};
    if (!segment && getppid() == creator) sigqueue(creator, CHANNEL_FAILURE_SIGNAL, cause);
    return segment;
}

static lobby_seat *take_seat(void) {
    static _Atomic uint32_t never_changed;
    const pid_t self = getpid();
    while (is_attended(&lobby->head)) {
        for (lobby_seat *seat = lobby->seats; seat < lobby->seats + LOBBY_SEATS; seat++)
            if (atomic_compare_exchange_strong(&seat->asker, &(pid_t){0}, self)) return seat;
        kernel_wait(&never_changed, 0, SEAT_PATIENCE_NS);
    }
    return NULL;
}

static segment_head *ask_lobby(void) {
    struct stat namespace;
    if (stat(PID_NAMESPACE_PATH, &namespace) == 0 && namespace.st_ino != lobby->pid_namespace) {
        lobby->strangers++;
        return NULL;
    }
    lobby_seat *seat = take_seat();
    if (!seat) return NULL;
    sem_post(&lobby->head.bell);
    while (!seat->answer && is_attended(&lobby->head)) kernel_wait(&seat->answer, 0, PATIENCE_NS);
    const uint32_t answer = seat->answer;
    if (!answer) return NULL;
    seat->answer = 0;
    seat->asker = 0;
    return answer == LOBBY_REFUSAL ? NULL : attach((int)(answer - 1), lobby->head.creator);
}

bool sender_attach(void) {
    if (channel) shmdt(channel); /* the parent's */
    channel = NULL;
    segment_head *segment = lobby ? &lobby->head : attach_named();
    if (segment && segment->kind == SEGMENT_LOBBY) {
        lobby = (capture_lobby *)segment;
        segment = ask_lobby();
    }
    if (!segment) return false;
    if (((capture_channel *)segment)->program != getpid()) {
        shmdt(segment);
        return false;
    }
    channel = (capture_channel *)segment;
    sender = (sender_state){.count = channel->sent, .published = &channel->sent};
    return true;
}

static bool has_room(uint32_t taken) {
    return sender.count - taken <= CHANNEL_RECORDS - CHANNEL_BATCH;
}

static void wait_for_room(void) {
    for (uint32_t taken; !sender.abandoned && !has_room(taken = channel->taken);) {
        sender.abandoned = !is_attended(&channel->head);
        if (!sender.abandoned) kernel_wait(&channel->taken, taken, PATIENCE_NS);
    }
}

sigset_t sender_take_signals(void) {
    if (!sender.holds_signals) return kernel_block_signals();
    sender.holds_signals = false;
    return sender.program_mask;
}

void sender_end_batch(void) {
    sender.program_mask = sender_take_signals();
    sender.holds_signals = true;
    overhead_begin();
    sem_post(&channel->head.bell);
    wait_for_room();
    overhead_end();
}

bool sender_begin_rehearsal(uint32_t records) {
    static _Atomic uint32_t unseen;
    const uint32_t in_batch = sender.count % CHANNEL_BATCH;
    if (in_batch == 0 || in_batch + records > CHANNEL_BATCH) return false;
    sender.published = &unseen;
    return true;
}

void sender_end_rehearsal(void) {
    sender.published = &channel->sent;
    sender.count = channel->sent;
}
