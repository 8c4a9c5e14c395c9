/* Programs with threads, children and sudden ends. */
#include "bench/capture/tests/programs/scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, LINKS = 3000 };

static char **arguments;

static void make_pair(void) {
    void **holder = block_of(1000);
    holder[0] = block_of(1008);
}

static void *build_chain(void *size) {
    void **chain = NULL;
    for (int i = 0; i < LINKS; i++) {
        void **link = block_of((size_t)size);
        link[0] = chain;
        chain = link;
        free(block_of(40));
    }
    return chain;
}

/* Each thread builds a chain of blocks of its own size, and the main thread frees them. */
static void threads(void) {
    pthread_t builders[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&builders[i], NULL, build_chain, (void *)(1000 + i)) == 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *chain;
        REQUIRE(pthread_join(builders[i], &chain) == 0);
        while (chain) {
            void *rest = *(void **)chain;
            free(chain);
            chain = rest;
        }
    }
}

static void *churn_until(void *done) {
    while (!*(atomic_bool *)done) {
        churn();
        usleep(100);
    }
    return NULL;
}

static void await_success(pid_t child) {
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void use_heap_in_child(char *inherited) {
    inherited = realloc(inherited, 1500);
    REQUIRE(inherited && strcmp(inherited, "inherited") == 0);
    free(inherited);
    churn();
    exit(0);
}

static void allocate_in_fork_handler(void) {
    free(block_of(24));
}

/* Forks while another thread is inside malloc. */
static void forks(void) {
    char *inherited = memcpy(block_of(1016), "inherited", sizeof "inherited");
    pthread_atfork(allocate_in_fork_handler, allocate_in_fork_handler, allocate_in_fork_handler);
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) use_heap_in_child(inherited);
    await_success(child);

    atomic_bool done = false;
    pthread_t busy;
    REQUIRE(pthread_create(&busy, NULL, churn_until, &done) == 0);
    for (int i = 0; i < 20; i++) {
        child = fork();
        if (child == 0) use_heap_in_child(inherited);
        await_success(child);
    }
    done = true;
    pthread_join(busy, NULL);
    make_pair();
}

/* Leaves a child that lives until the standard input ends. */
static void leave_child(void) {
    if (fork() == 0) exit(getchar() == EOF ? 0 : 1);
    make_pair();
}

static void run_shell(void) {
    REQUIRE(system(arguments[2]) == 0);
    make_pair();
}

/* Becomes `PROGRAM pair`, in the way that the second argument names. */
static void execute(void) {
    const char *way = arguments[2];
    char *path = arguments[3];
    char *const command[] = {path, (char[]){"pair"}, NULL}, *const no_variables[] = {NULL};
    void **holder = block_of(1016);
    holder[3] = holder;
    REQUIRE(execv("/no/such/program", command) == -1);
    if (strcmp(way, "execv") == 0) execv(path, command);
    if (strcmp(way, "execve") == 0) execve(path, command, no_variables);
    if (strcmp(way, "execvp") == 0) execvp(path, command);
    if (strcmp(way, "execvpe") == 0) execvpe(path, command, no_variables);
    if (strcmp(way, "execl") == 0) execl(path, path, "pair", NULL);
    if (strcmp(way, "execle") == 0) execle(path, path, "pair", NULL, no_variables);
    if (strcmp(way, "execlp") == 0) execlp(path, path, "pair", NULL);
    if (strcmp(way, "execveat") == 0) execveat(AT_FDCWD, path, command, environ, 0);
    if (strcmp(way, "fexecve") == 0) fexecve(open(path, O_RDONLY), command, environ);
    if (strcmp(way, "raw") == 0) syscall(SYS_execve, path, command, no_variables);
    abort();
}

/* Starts `PROGRAM pair` in every way and with no environment, and forks a child that executes nothing. */
static void family(void) {
    char *path = arguments[2], *const command[] = {path, (char[]){"pair"}, NULL};
    char *inherited = memcpy(block_of(1016), "inherited", sizeof "inherited");
    REQUIRE(clearenv() == 0);
    pid_t child = fork();
    if (child == 0) use_heap_in_child(inherited);
    await_success(child);
    child = fork();
    if (child == 0) _exit(execv(path, command));
    await_success(child);
    child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execv(path, command);
        _exit(1);
    }
    await_success(child);
    REQUIRE(posix_spawn(&child, path, NULL, NULL, command, (char *[]){NULL}) == 0);
    await_success(child);
    REQUIRE(system(arguments[3]) == 0);
    FILE *output = popen(arguments[3], "r");
    REQUIRE(output && pclose(output) == 0);
}

static void close_descriptors(void) {
    closefrom(0);
    for (int i = 0; i < 20; i++) churn();
    make_pair();
    _exit(0);
}

static void make_history(void) {
    make_pair();
    churn();
    block_of(1016);
}

static void die(void) {
    make_history();
    raise(SIGKILL);
}

/* Prints its process id, and allocates more once its standard input ends. */
static void wait_for_input(void) {
    make_history();
    printf("%d\n", getpid());
    fflush(stdout);
    getchar();
    for (int i = 0; i < 20; i++) churn();
    puts("finished");
}

static void exit_from_handler(int number) {
    (void)number;
    free(block_of(24)); /* not safe here, but real programs do it */
    exit(0);
}

static void interrupted(void) {
    make_history();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_from_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
    for (;;) churn();
}

static sigjmp_buf way_out;

static void jump_from_handler(int number) {
    siglongjmp(way_out, number);
}

static bool is_asleep(pid_t pid) {
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    FILE *file = fopen(text, "r");
    REQUIRE(file && fgets(text, sizeof text, file));
    fclose(file);
    return strstr(text, ") S ");
}

/* The signal comes while the library waits for gclab, which has been stopped. */
static void jump_from_wait(void) {
    const pid_t gclab = getppid();
    signal(SIGALRM, jump_from_handler);
    if (sigsetjmp(way_out, true)) {
        make_history();
        return;
    }
    kill(gclab, SIGSTOP);
    if (fork() != 0)
        for (;;) churn();
    for (int naps = 0; naps < 3; usleep(10 * 1000)) naps = is_asleep(getppid()) ? naps + 1 : 0;
    kill(getppid(), SIGALRM);
    kill(gclab, SIGCONT);
    _exit(0);
}

/* The signal comes as realloc copies a block. */
static void jump_from_realloc(void) {
    const size_t page = (size_t)getpagesize();
    static void *block;
    block = valloc(page);
    REQUIRE(mprotect(block, page, PROT_NONE) == 0);
    signal(SIGSEGV, jump_from_handler);
    if (!sigsetjmp(way_out, true)) block = realloc(block, 2 * page);
}

static void mapped_pool(void) {
    churn();
    REQUIRE(mmap(NULL, 8 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void allocated_pools(void) {
    for (int i = 0; i < 10; i++) block_of(1 << 20);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"pair", make_pair},
        {"threads", threads},
        {"forks", forks},
        {"leave-child", leave_child},
        {"shell", run_shell},
        {"execute", execute},
        {"family", family},
        {"close", close_descriptors},
        {"die", die},
        {"wait", wait_for_input},
        {"interrupted", interrupted},
        {"jump-from-wait", jump_from_wait},
        {"jump-from-realloc", jump_from_realloc},
        {"mapped-pool", mapped_pool},
        {"allocated-pools", allocated_pools},
        {0},
    };
    arguments = argv;
    return scenario_main(scenarios, argc, argv);
}
