#include "bench/capture/twin_process.h"

#include "bench/capture/subject.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct twin_task {
    const channel_record *records;
    size_t count;
} twin_task;

static _Noreturn void serve(int socket) {
    subject_ignore_signals();
    twin_heap *heap = twin_heap_open();
    for (twin_task task; recv(socket, &task, sizeof task, 0) == sizeof task;) {
        const twin_totals totals = twin_heap_take(heap, task.records, task.count);
        send(socket, &totals, sizeof totals, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void hang_up(twin_process *twins) {
    if (twins->socket >= 0) close(twins->socket);
    twins->socket = -1;
}

void twin_process_start(twin_process *twins) {
    *twins = (twin_process){.socket = -1};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
    twins->socket = ends[0];
    twins->pid = fork();
    if (twins->pid <= 0) hang_up(twins);
    if (twins->pid == 0) serve(ends[1]);
    close(ends[1]);
}

void twin_process_give(twin_process *twins, const channel_record *records, size_t count) {
    const twin_task task = {records, count};
    if (send(twins->socket, &task, sizeof task, MSG_NOSIGNAL) != sizeof task) hang_up(twins);
}

void twin_process_wait(twin_process *twins) {
    if (recv(twins->socket, &twins->totals, sizeof twins->totals, 0) != sizeof twins->totals) hang_up(twins);
}

void twin_process_stop(twin_process *twins) {
    hang_up(twins);
    if (twins->pid > 0) waitpid(twins->pid, NULL, 0);
}
