/* What an executable file shows of whether it will load the capture library. */
#ifndef BENCH_CAPTURE_EXECUTABLE_H
#define BENCH_CAPTURE_EXECUTABLE_H

/* Null if it shows nothing against it, or else why not, to follow "is". `name` is looked for on the PATH. */
const char *executable_obstacle(const char *name);

#endif
