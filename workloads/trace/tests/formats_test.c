/* Each text format: what it yields, what it passes over and what it refuses. */
#include "workloads/trace/format.h"
#include "workloads/trace/tests/transcribe.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define OWN "gclab-trace 1\n"
#define CUT "1 cut last line ignored"
#define UNENDED "1 last line read as it stands, though it has no line end and may be cut"

static void expect_exactly(const char *input, const char *format, const char *events, const char *warning) {
    transcript seen = transcribe(input, strlen(input), TRACE_FORM_TEXT);
    if (!seen.read_whole) fail_msg("%s\nis refused: %s", input, seen.remark.message);
    for (char *at = seen.bytes; (at = strchr(at, '\n'));) *at = ';';
    assert_string_equal(seen.bytes + strlen(OWN), events);
    assert_string_equal(seen.format, format);
    assert_string_equal(seen.remark.message, warning);
    free(seen.bytes);
}

/* `events` is the text form with ';' for line ends. The input is also tried as editors might leave it. */
static void expect(const char *input, const char *format, const char *events, const char *warning) {
    expect_exactly(input, format, events, warning);
    char *untidy;
    size_t length;
    FILE *stream = open_memstream(&untidy, &length);
    fputs("\xef\xbb\xbf\r\n", stream);
    for (const char *at = input; *at; at++) {
        const char same[] = {*at, '\0'};
        fputs(*at == '\n' ? " \t\r\n\r\n  " : *at == ' ' ? "\t " : same, stream);
    }
    fclose(stream);
    expect_exactly(untidy, format, events, warning);
    free(untidy);
}

static void refuse(const char *input, const char *cause) {
    transcript seen = transcribe(input, strlen(input), TRACE_FORM_TEXT);
    if (seen.read_whole || !strstr(seen.remark.message, cause))
        fail_msg("%.300s\ngives '%s', not '%s'", input, seen.remark.message, cause);
    free(seen.bytes);
}

static void own_text(void **state) {
    (void)state;
    expect("# by hand\n" OWN "alloc 18446744073709551615 24 # a huge id\nthread 7\nalloc 0x10 4 2\n"
           "store 16 1 18446744073709551615\nstore 16 1 null\nstore 16 0 0\nroot 16\ndrop 16\ndrop 16\nnote "
           "cut-short\n",
           "gclab-text",
           "alloc 1 24;thread 7;alloc 2 4 2;store 2 1 1;store 2 1 null;store 2 0 null;root 2;drop 2;drop "
           "2;note cut-short;",
           "");
    expect(OWN "alloc 5 8\nfree 5\nalloc 5 0\nfree 6\nfree 7\nfree 0\nallo", "gclab-text",
           "alloc 1 8;free 1;alloc 2 0;note cut-short;", "2 frees of unknown blocks ignored; " CUT);
    expect(OWN "alloc 1 8", "gclab-text", "alloc 1 8;", UNENDED);
    expect(OWN, "gclab-text", "", "");

    refuse("gclab-trace 3\nnew things\n", "in: line 1: gclab-text format version 3 is newer");
    refuse("gclab-trace\n", "line 1: expected 'gclab-trace 1'");
    refuse(OWN "alloc 1 16\nstore 1 2 1", "line 3: slot 2 is out of range");
    refuse(OWN "alloc 1 8\nalloc 2 8\nfree 2\n\nstore 1 0 2\n",
           "line 6: use after death: the store's target");
    refuse(OWN "alloc 1 8\nfree 1\nstore 1 0 null\n", "line 4: use after death");
    refuse(OWN "alloc 1 8\nfree 1\nfree 1\n", "line 4: use after death");
    refuse(OWN "alloc 1 8\nfree 1\nroot 1\n", "line 4: use after death");
    refuse(OWN "alloc 1 8\ndrop 1\ndrop 1\n", "line 4: the object has no root left");
    refuse(OWN "alloc 1 8\nstore 1 0 9\n", "line 3: object 9 was never allocated");
    refuse(OWN "alloc 1 8\nalloc 1 8\n", "line 3: object 1 is allocated twice");
    refuse(OWN "alloc 0 8\n", "0 stands for null");
    refuse(OWN "alloc 1 -8\n", "line 2: expected a size in bytes, but found '-8'");
    refuse(OWN "alloc 1 8K\n", "expected a size in bytes, but found '8K'");
    refuse(OWN "alloc 1 8\nstore 1 0null\n", "line 3: expected a slot");
    refuse(OWN "alloc\xc2\xa0"
               "1 8\n",
           "line 2: the line has a no-break space");
    refuse(OWN "\x1b[32malloc 1 8\n", "but found '\\x1b[32malloc 1 8'");
    refuse(OWN "allocate 1 8", "line 2: expected alloc, store");
}

static void own_text_with_an_origin(void **state) {
    (void)state;
    expect("gclab-trace 2\nwarning Thread #2  ran \x1b[1m\xff caf\xc3\xa9.\nalloc 1 8\nnote program-cpu-ns 5 "
           "# ns\n",
           "gclab-text", "alloc 1 8;note program-cpu-ns 5;warning Thread #2 ran ?[1m? caf\xc3\xa9.;", "");
    refuse(OWN "note program-cpu-ns 5\n", "line 2: this line needs 'gclab-trace 2'");
    refuse("gclab-trace 2\nnote program-cpu-ns 1.5\n", "expected a whole number of nanoseconds");

    trace_origin origin = {0};
    char sentence[TRACE_WARNING_BYTES];
    memset(sentence, 'a', sizeof sentence);
    assert_false(trace_origin_warn(&origin, sentence, sizeof sentence));
    while (origin.warning_count < TRACE_MAX_WARNINGS)
        assert_true(trace_origin_warn(&origin, sentence, sizeof sentence - 1));
    assert_false(trace_origin_warn(&origin, "More.", 5));
}

static void own_text_with_ids_in_a_row(void **state) {
    (void)state;
    expect(OWN "alloc 7 8\nalloc 8 8\nstore 7 0 8\nfree 6\nfree 9\nalloc 3 8\nstore 8 0 7\nstore 3 0 8\n",
           "gclab-text", "alloc 1 8;alloc 2 8;store 1 0 2;alloc 3 8;store 2 0 1;store 3 0 2;",
           "2 frees of unknown blocks ignored");
    expect(OWN "alloc 1 8\nalloc 2 8\nfree 1\nalloc 1 8\nstore 2 0 1\n", "gclab-text",
           "alloc 1 8;alloc 2 8;free 1;alloc 3 8;store 2 0 3;", "");
    expect(OWN "alloc 11 8\nalloc 12 8\nfree 1", "gclab-text", "alloc 1 8;alloc 2 8;note cut-short;", CUT);
    refuse(OWN "alloc 7 8\nstore 7 0 6\n", "line 3: object 6 was never allocated");
    refuse(OWN "alloc 7 8\nstore 7 0 8\n", "line 3: object 8 was never allocated");
    refuse(OWN "alloc 18446744073709551615 8\nroot 0\n", "line 3: object 0 was never allocated");
    refuse(OWN "alloc 18446744073709551617 8\n", "line 2: a number is past the limit of 64 bits");
}

static void heaptrack(void **state) {
    (void)state;
    expect("v 10400 3\nx 4 /app\nX app -c a = 1\nprint(a)\n+ b\nI 1000 5\nm 1 -\nt 7f00 0\n+ 1a 1 a0\n+ 8 1 "
           "b0\n- a0\n- c0\n+ 10 1 b0\n"
           "c 1\nR 3\n# end\n",
           "heaptrack-raw", "alloc 1 26;alloc 2 8;free 1;free 2;alloc 3 16;",
           "1 free of an unknown block ignored; 1 block taken as freed because it was allocated again");
    expect("v 10400 3\nA\nS leak:x\ns 4 main\ni 7f00 1\nt 1 0\na 10 1\n+ 0\n+ 0\na 20 1\n+ 1\n- 0\n- 1\n- "
           "0\n- 0\n",
           "heaptrack", "alloc 1 16;alloc 2 16;alloc 3 32;free 2;free 3;free 1;note guessed-lifetimes;",
           "1 free of an unknown block ignored");
    expect("v 10100 2\ns main\na 8 0\n+ 0\n- 0\n", "heaptrack", "alloc 1 8;free 1;", "");
    expect("v 10000\ns main\n+ 8 1 a0\n- a0\n+ 8 1", "heaptrack-raw", "alloc 1 8;free 1;note cut-short;",
           CUT);

    refuse("v 20000 4\n", "line 1: heaptrack format version 4 is newer");
    refuse("v 10400 3\na 8 0\n+ 1\n", "line 3: allocation class 1 is not defined");
    refuse("v 10400 3\nX app\nI 1000 5\n+ 8 zz a0\n", "line 4: expected a size, a stack and an address");
    refuse("v 10400 3\n? 1\n", "line 2: expected a heaptrack record");
}

static void garcosim(void **state) {
    (void)state;
    expect("% comment\na T1 O9 S20 N4 C1\n+ T1 O9\na N0 S8 O4 T2\nw T2 P9 #3 O4 F0 S4 V0\n+ T2 O4\n+ T2 "
           "O4\nr T1 O9 F8 S4 V0\n"
           "s T1 C1 I8 S4 V0\n- T1 O4\n- T2 O4\nw T2 P9 #3 O0\n",
           "garcosim", "thread 1;alloc 1 20 4;thread 2;alloc 2 8 0;store 1 3 2;root 2;drop 2;store 1 3 null;",
           "1 drop of an unknown root ignored");
    expect("a T0 O1 S8 N1\n+ T0 O1\nc T0 C1 F8 O1\nc T0 C2 F8 O1\nc T0 C1 F8 O1\nc T0 C1 F8 O0\n", "garcosim",
           "alloc 1 8;root 1;root 1;root 1;drop 1;drop 1;", "");
    expect("a T0 O1 S8 N1\n+ O1\n- T0 O1\na T0 O2 S8 N1\na T0 O3 S", "garcosim",
           "alloc 1 8;drop 1;alloc 2 8;drop 2;note cut-short;",
           "1 object never rooted, so kept until the end; " CUT);
    /* In a locked region an object outlives its last root, to be rooted again. */
    expect("a T0 O1 S8 N1\n+ T0 O1\nx L1\n- T0 O1\nx L1\na T0 O2 S8 N1\n+ T0 O2\nx L0\n+ T0 O1\nx L0\n",
           "garcosim", "alloc 1 8;root 1;drop 1;alloc 2 8;root 2;root 1;drop 1;drop 2;", "");
    expect("a T0 O1 S8 N1\nx L1\n+ T0 O1\n- T0 O1\n", "garcosim", "alloc 1 8;root 1;drop 1;drop 1;", "");

    refuse("a T0 O1 S800 N1\nw T0 P1 #1 O1\n", "line 2: slot 1 is out of range");
    refuse("a T0 O1 S8 N1\nx L1\nw T0 P1 #1 O1\nx L0\n", "line 3: slot 1 is out of range");
    refuse("a T0 O1 S8 N1\n+ T0 O2\n", "line 2: object 2 was never allocated");
    refuse("a T0 O1 S8 N1\na T0 O1 S8 N1\n", "line 2: object 1 is allocated twice");
    refuse("a T0 O1 N1\n", "line 1: expected the field S");
    refuse("a T0 O1 S-8 N1\n", "but found 'S-8 N1'");
    refuse("a T0 O1 S8 N1 S9\n", "but found 'S9'");
    refuse("%\nx L0\n", "line 2: there is no locked region");
}

static void valgrind(void **state) {
    (void)state;
    expect(
        "==7== Memcheck\n--7-- malloc(10) = 0xA0\n--7-- calloc(3,7) = 0xB0\n--7-- realloc(0xA0,100) = 0xC0\n"
        "--7-- realloc(0x0,5)malloc(5) = 0xD0\n--7-- realloc(0xD0,0)free(0xD0)\n--7--  = 0\n--7-- free(0x0)\n"
        "--7-- memalign(al 64, size 33) = 0xE0\n--7-- malloc_usable_size(0xE0) = 33\n--7-- _Znwm(4) = "
        "0xF0\n--7-- _ZdlPvm(0xF0)\n"
        "--7-- _ZnwmSt11align_val_t(size 9, al 64) = 0x100\n--7-- mallinfo()\n==7== total heap usage: 99 "
        "allocs\n",
        "valgrind",
        "alloc 1 10;alloc 2 21;free 1;alloc 3 100;alloc 4 5;free 4;alloc 5 33;alloc 6 4;free 6;alloc 7 9;",
        "");
    /* Failures, and calls that have no result or get it late. */
    expect("--7-- realloc(0,8) = 0xA0\n--7-- malloc(18446744073709551615)Argument 'size' is fishy\n==7== at "
           "main\n--7--  = 0x0\n"
           "--7-- realloc(0xA0,99) = 0x0\n--7-- calloc(1099511627776,1099511627776)malloc(300)Warning: large "
           "range [0x4, 0x5)\n"
           "--7--  = 0xB0\n--7-- malloc_usable_size(0x0)free(0xB0)\n",
           "valgrind", "alloc 1 8;alloc 2 300;free 2;", "");
    /* As later versions print them. */
    expect("--00:00:00:01.333 7-- posix_memalign(al 16, size 8) = 0xA0\n--7-- reallocarray(0xA0,3,4) = "
           "0xB0\n--7--  = 0xB0\n"
           "--7-- realloc(0xB0,0) = 0x0\n--7-- REDIR: 0x1 (libc.so.6:malloc) redirected to 0x2 (malloc)\n",
           "valgrind", "alloc 1 8;free 1;alloc 2 12;free 2;", "");
    /* The program's own output, even in the middle of a call; and two processes. */
    expect("12\n34\nmalloc(3) = 0x10\nprompt> --7-- malloc(8) = 0xA0\nfree(0xA0)\n-- 7 --\n--7-- "
           "malloc(9)hello\n = 0xB0\nbye",
           "valgrind", "alloc 1 8;alloc 2 9;", "");
    expect("--1-- step one\n--7-- malloc(8) = 0xA0\n--2-- step two: --7-- malloc(9) = 0xB0\n"
           "==3== step three: --7-- free(0xA0)\n",
           "valgrind", "alloc 1 8;alloc 2 9;free 1;", "");
    expect("--7-- malloc(8)--9-- malloc(9) = 0xA0\n = 0xA0\n--9-- free(0xA0)\n--9-- free(0xA0)\n", "valgrind",
           "thread 1;alloc 1 9;thread 0;alloc 2 8;thread 1;free 1;", "1 free of an unknown block ignored");

    const char *const cuts[] = {"--7",
                                "--7-- ",
                                "--7-- mal",
                                "--7-- malloc(1",
                                "--7-- malloc(1)",
                                "--7-- malloc(1) = 0x",
                                "--7-- malloc(1) = 0"};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        char input[100];
        snprintf(input, sizeof input, "--7-- malloc(8) = 0xA0\n%s", cuts[i]);
        expect(input, "valgrind", "alloc 1 8;note cut-short;", CUT);
    }
    refuse("==7== Memcheck\n==7== HEAP SUMMARY:\n",
           "in: this valgrind log has no calls in it; record one with --trace-malloc=yes");
    refuse("==7== Memcheck\n--7-- malloc(ten) = 0xA0\n", "line 2: expected the call's arguments");
    refuse("==7== Memcheck\n--7-- malloc(10) = 0xZZ\n--7-- free(0x0)\n", "line 2: expected a result");
    refuse("==7== Memcheck\n--7-- newalloc(10) = 0xA0\n",
           "line 2: expected a call to a known allocation function");
}

static void valgrind_of_every_version(void **state) {
    (void)state;
    expect("--7-- posix_memalign(0x1FFF00, 64, 1000) = 0xA0\n--7-- memalign(128, 40) = 0xB0\n--7-- "
           "aligned_alloc(32, 96) = 0xC0\n"
           "--7-- _ZnamSt11align_val_t(384, 64) = 0xD0\n--7-- _ZdaPvmSt11align_val_t(0xD0, 384, 64)\n--7-- "
           "free_sized(0xB0, 40)\n"
           "--7-- free_aligned_sized(0xC0, 32, 96)\n--7-- posix_memalign(0x1FFF00, 3, 8) = 0\n--7-- "
           "mallinfo2()\n",
           "valgrind", "alloc 1 1000;alloc 2 40;alloc 3 96;alloc 4 384;free 4;free 2;free 3;", "");
    expect("--7-- zone_calloc(0x10, 2,8) = 0xA0\n--7-- zone_realloc(0x10,0xA0,24) = 0xB0\n--7-- "
           "malloc_zone_free(0x10, 0xB0)\n"
           "--7-- posix_memalign(al 3, size 8)malloc(5)\n--7--  = 0xC0\n",
           "valgrind", "alloc 1 16;free 1;alloc 2 24;free 2;alloc 3 5;", "");
    /* Another thread runs between a call and its result. */
    expect("--7-- malloc(8)malloc(16) = 0xB0\n--7-- free(0xB0)\n--7--  = 0xA0\n--7-- free(0xA0)\n",
           "valgrind", "alloc 1 16;free 1;alloc 2 8;free 2;", "");
    expect(
        "--7-- reallocarray(0x0,2,4) = 0xA0\n--7-- malloc(1) = 0xB0\n--7-- malloc(2) = 0xA0\n--7--  = 0xC0\n",
        "valgrind", "alloc 1 8;alloc 2 1;alloc 3 2;", "");
    expect("--7-- malloc(8) = 0xA0\n--7--  = 0xB000\n--7-- free(0xB000)\n--7-- discard(0xA0, 8)\n--7-- "
           "malloc(9)\n",
           "valgrind", "alloc 1 8;alloc 2 0;free 2;",
           "1 block taken as 0 bytes because the log has no call for it, as with valloc; 1 call with no "
           "result ignored; 1 call to an unknown function ignored");
    refuse("==7== x\n--7-- memalign(0x10, 64, 8) = 0xA0\n", "line 2: expected the call's arguments");
    refuse("==7== x\n--7-- memalign(size 8, al 64) = 0xA0\n", "line 2: expected the call's arguments");
    refuse("==7== x\n--7-- malloc(0x10) = 0xA0\n", "line 2: expected the call's arguments");
}

static void totals_that_a_file_states(void **state) {
    (void)state;
#define CALLS "==7== Command: a\n--7-- malloc(2000) = 0xA0\n--7-- realloc(0xA0,1000000) = 0x0\n"
#define SUMMARY                                                                                              \
    "==7== in use at exit: 2,000 bytes in 1 blocks\n==7== total heap usage: 2 allocs, 1 frees, 1,002,000 "   \
    "bytes allocated\n"
    expect(CALLS SUMMARY, "valgrind", "alloc 1 2000;", "");
    expect(CALLS SUMMARY CALLS SUMMARY, "valgrind", "alloc 1 2000;thread 1;alloc 2 2000;", "");
    /* A forked child's figures take in its parent's. */
    expect(CALLS "==8== total heap usage: 2 allocs, 1 frees, 1,002,000 bytes allocated\n" SUMMARY, "valgrind",
           "alloc 1 2000;", "");
    expect(CALLS "==7== malloc/free: in use at exit: 5 bytes in 1 blocks.\n==7== malloc/free: 1 allocs, 0 "
                 "frees, 2,001 bytes allocated.\n",
           "valgrind", "alloc 1 2000;",
           "the file's own total of bytes in use at exit is 5, but gclab read 2000; the file's own total of "
           "bytes allocated is 2001, but gclab read 2000");
    expect("v 10400 3\ns 1 a\ni 7f 1\na 8 0\n+ 0\n# strings: 1\n# ips: 2\n", "heaptrack", "alloc 1 8;",
           "the file's own total of instruction addresses is 2, but gclab read 1");
}

static void joined_files(void **state) {
    (void)state;
    const char *const files[] = {OWN "alloc 1 8\n",
                                 "v 10400 3\na 8 0\n+ 0\n",
                                 "v 10400 3\n+ 8 1 a0\n",
                                 "= Start\n+ 0xa0 0x8\n",
                                 "1\n1\na 0 8\n",
                                 "a T0 O1 S8 N1\n+ T0 O1\n",
                                 CALLS SUMMARY};
    const size_t count = sizeof files / sizeof *files;
    for (size_t pair = 0; pair < count * count - 1; pair++) {
        char input[1024];
        snprintf(input, sizeof input, "%s%s", files[pair / count], files[pair % count]);
        const transcript seen = transcribe(input, strlen(input), TRACE_FORM_TEXT);
        free(seen.bytes);
        if (pair / count == pair % count)
            refuse(input, "joined");
        else if (!seen.remark.message[0])
            fail_msg("%s\nis read in silence", input);
    }
    refuse(OWN "alloc 1 8\n\xef\xbb\xbf" OWN, "line 3: a second recording begins here");
    refuse("v 10400 3\na 8 0\n+ 0\ns 4 mav 10400 3\nX app\n", "line 5: a second recording begins here");
}

static void mtrace(void **state) {
    (void)state;
    expect("= Start\n@ ./my app] + x:[0x12] + 0xa0 0x1a\n@ /lib/libc.so.6:(fopen+0x2c)[0x8048] + 0xb0 0\n@ "
           "[0x1] < 0xa0\n"
           "@ a:(f-1c)[0x1] > 0xa0 0x20\n+ (nil) 0xffffffffffffffff\n! 0xa0 0x4000000000000\n- 0xb0\n- "
           "0xc0\n= End\n",
           "mtrace", "alloc 1 26;alloc 2 0;free 1;alloc 3 32;free 2;", "1 free of an unknown block ignored");
    expect("@ [0x1] + 0xa0 0x8\n@ ./my ap", "mtrace", "alloc 1 8;note cut-short;", CUT);
    expect("= Start\n+ 0xa0 0x8\n+ 0xb0 0x", "mtrace", "alloc 1 8;note cut-short;", CUT);
    expect("= Start\n+ 0xa0 0x8\n+ 0xb0 0", "mtrace", "alloc 1 8;note cut-short;", CUT);
    refuse("= Start\n+ 0xa0\n", "line 2: expected a size, but the line ends");
    refuse("= Start\n@ [0x1] * 0xa0\n", "line 2: expected one of + - < > !");
}

static void rep(void **state) {
    (void)state;
    expect("20000\n2\n9\n1\na 0 16\nr 0 32\nr 1 8\nf -1\nr 1 0\nf 0\na 0 40000000000\na 1\nf 7\n", "rep",
           "alloc 1 16;free 1;alloc 2 32;alloc 3 8;free 3;free 2;alloc 4 40000000000;alloc 5 40000000000;",
           "1 free of an unknown block ignored");
    expect("1\n1\na 0 0\na 1", "rep", "alloc 1 0;note cut-short;", CUT);
    refuse("1\n2\na 0\n", "line 3: expected a size");
    refuse("1\n2\na 0 8\nx\n", "line 4: expected a, r or f");

    expect("1\n2\n3\n5000000008\na 0 5000000000\na 1 8\nf 0\n", "rep", "alloc 1 5000000000;alloc 2 8;free 1;",
           "");
    expect("1\n1\n4\n99\na 0 16\na 1 8\nf 0\n", "rep", "alloc 1 16;alloc 2 8;free 1;",
           "the file's own total of ids is 1, but gclab read 2; the file's own total of operations is 4, but "
           "gclab read 3; the file's own total of bytes live at the peak is 99, but gclab read 24");
}

/* Wherever a file stops after `head`, it is read, and with a warning if it has lost part of an event. */
static void expect_every_cut_read(const char *head, const char *body) {
    char input[1024];
    const size_t length = (size_t)snprintf(input, sizeof input, "%s%s", head, body);
    for (size_t kept = strlen(head); kept <= length; kept++) {
        const transcript seen = transcribe(input, kept, TRACE_FORM_TEXT);
        if (!seen.read_whole) fail_msg("%.*s\nis refused: %s", (int)kept, input, seen.remark.message);
        if (input[kept - 1] != '\n' && input[kept] != '\n' && !strstr(seen.remark.message, "cut"))
            fail_msg("%.*s\ngives no warning", (int)kept, input);
        free(seen.bytes);
    }
}

static void cut_anywhere(void **state) {
    (void)state;
    expect_every_cut_read(
        OWN, "alloc 1 16\nalloc 123 16\nfree 1\nstore 123 1 123\nroot 123\ndrop 123\nfree 123\n");
    expect_every_cut_read(OWN,
                          "alloc 0x7f10 16\nstore 0x7f10 1 0x7f10\nroot 0x7f10\ndrop 0x7f10\nfree 0x7f10\n");
    expect_every_cut_read(
        "a T0 O1 S8 N1\n+ T0 O1\n- T0 O1\n",
        "a T0 S16 N2 O123\n+ T0 O123\nw T0 P123 #1 O123\nw T0 O123 #1 P123\nc T0 C1 F8 O123\n"
        "- T0 O123\n");
    expect_every_cut_read("v 10400 3\n", "+ 10 1 7f10\n+ 20 1 7f20\n- 7f10\n");
    expect_every_cut_read("v 10400 3\na 10 1\n", "+ 0\n- 0\n");
    expect_every_cut_read("= Start\n", "@ ./a:[0x12] + 0x7f10 0x10\n@ ./a:[0x12] < 0x7f10\n> 0x7f20 0x20\n");
    expect_every_cut_read("--7-- malloc(8) = 0xA0\n", "--7-- realloc(0xA0,16) = 0xB0\n--7-- free(0xB0)\n");
    expect_every_cut_read("2\n3\na 1 16\n", "a 12 16\nr 12 32\nf 12\n");

    /* The start of a longer id must not bring an unreachable object back. */
    expect(OWN "alloc 1 8\nalloc 12 8\ndrop 1\nstore 12 0 1", "gclab-text",
           "alloc 1 8;alloc 2 8;drop 1;note cut-short;", CUT);
    expect("a T0 O1 S8 N1\n+ T0 O1\n- T0 O1\na T0 O12 S8 N1\n+ T0 O12\n+ T0 O1", "garcosim",
           "alloc 1 8;drop 1;alloc 2 8;note cut-short;", CUT);
    /* These lines only lack their end. */
    expect(OWN "alloc 1 8\nalloc 12 8\nfree 1", "gclab-text", "alloc 1 8;alloc 2 8;free 1;", UNENDED);
    refuse(OWN "alloc 1 8\nalloc 21 8\nfree 1\nfree 1", "line 5: use after death");
}

static void other_formats_by_name(void **state) {
    (void)state;
    refuse("{\"snapshot\":{\"meta\":{}}}", "V8 heap snapshot");
    refuse("{\n  \"snapshot\": {\n", "V8 heap snapshot");
    refuse("JAVA PROFILE 1.0.2", "HPROF");
    refuse("{\"type\":\"ROOT\", \"root\":\"vm\"}\n", "Ruby heap dump");
    refuse("{\"address\":\"0x10\"}\n", "Ruby heap dump");
    refuse("# comment\nM 0x1f 0 2a\n", "Elephant Tracks");
    refuse("N 1001 16 3 7 0 1\n", "Elephant Tracks");
    refuse("- 0x00a0 Free 3 was never alloc'd 0x12\n", "mtrace(1)");
    refuse("\nMemory not freed:\n", "mtrace(1)");
    refuse("\xff\xfeg", "UTF-16");
    refuse("% comment\ra T0 O1 S8 N1\r", "CR alone");
    refuse("% comment\ra T0 O1 S8 N1\r\n", "CR alone");
    refuse("gclab-trace 2\rwarning caf\xc3\xa9\r", "CR alone");
    refuse("alloc 1 8\n", "lacks the first line");
    refuse("I am a letter.\n", "not a trace in a known format");
    refuse("%PDF-1.7\n1 0 obj\n", "not a trace in a known format");
    refuse(" \r\n\n", "empty");
}

static void limits(void **state) {
    (void)state;
    expect(OWN "alloc 1 17592186044416\nstore 1 2199023255551 1\n", "gclab-text",
           "alloc 1 17592186044416;store 1 2199023255551 1;", "");
    refuse(OWN "alloc 1 17592186044417\n",
           "line 2: an object of 17592186044417 bytes is past the size limit of 16 TiB");
    refuse(OWN "alloc 1 8 2199023255553\n", "slots in an object");
    refuse(OWN "alloc 1 18446744073709551616", "line 2: a number is past the limit of 64 bits");
    refuse(OWN "alloc 1 8 18446744073709551616\n", "past the limit of 64 bits");
    refuse(OWN "thread 4294967296\n", "past the limit");
    refuse("==7== x\n--7-- malloc(18446744073709551616) = 0xA0\n", "past the limit of 64 bits");

    static char input[sizeof OWN + TRACE_MAX_LINE_BYTES + 2] = OWN;
    char *line = input + strlen(OWN);
    memset(line, '#', TRACE_MAX_LINE_BYTES);
    line[TRACE_MAX_LINE_BYTES] = '\n';
    expect_exactly(input, "gclab-text", "", "");
    line[TRACE_MAX_LINE_BYTES] = '#';
    refuse(input, "line 2: the line is longer than the limit of 16 MiB");
}

/* These would take minutes to reach by reading. */
static void limits_on_totals(void **state) {
    (void)state;
    const trace_totals full[] = {{.events = TRACE_MAX_EVENTS},
                                 {.allocations = TRACE_MAX_OBJECTS},
                                 {.allocated_bytes = TRACE_MAX_TOTAL_BYTES}};
    for (size_t i = 0; i < sizeof full / sizeof *full; i++) {
        trace_ledger ledger = {.totals = full[i]};
        const trace_event event = {
            .kind = TRACE_ALLOCATE, .object = (trace_object)full[i].allocations + 1, .size = 1};
        gc_error error;
        assert_int_equal(trace_ledger_enter(&ledger, &event, 1, NULL, &error), 0);
        assert_non_null(strstr(error.message, "past the limit"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_text),
        cmocka_unit_test(own_text_with_ids_in_a_row),
        cmocka_unit_test(own_text_with_an_origin),
        cmocka_unit_test(heaptrack),
        cmocka_unit_test(garcosim),
        cmocka_unit_test(valgrind),
        cmocka_unit_test(valgrind_of_every_version),
        cmocka_unit_test(totals_that_a_file_states),
        cmocka_unit_test(joined_files),
        cmocka_unit_test(mtrace),
        cmocka_unit_test(rep),
        cmocka_unit_test(cut_anywhere),
        cmocka_unit_test(other_formats_by_name),
        cmocka_unit_test(limits),
        cmocka_unit_test(limits_on_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
