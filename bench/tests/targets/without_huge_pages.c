/* usage: without-huge-pages PROGRAM [ARGUMENT...]
 * Runs a program, and its children, as on a system that has no transparent huge pages. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc > 1 && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0) execvp(argv[1], &argv[1]);
    perror(argv[0]);
    return EXIT_FAILURE;
}
