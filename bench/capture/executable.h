/* What an executable file shows of whether it will load the capture library. */
#ifndef BENCH_CAPTURE_EXECUTABLE_H
#define BENCH_CAPTURE_EXECUTABLE_H

/* Null if it shows nothing against it, or else why not, to follow "is". `name` is looked for on the PATH. */
const char *executable_obstacle(const char *name);

/* The first argument or, if that is ld.so, the program that it is to run. */
const char *executable_of_command(char *const *arguments);

#endif
