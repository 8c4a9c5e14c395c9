/* Preloaded, it ends the process as a user would, just as an entry is being stored. */
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's names are reserved
ssize_t sendfile(int to, int from, off_t *offset, size_t bytes) {
    raise(SIGTERM);
    return syscall(SYS_sendfile, to, from, offset, bytes);
}
