#!/bin/sh
# What is built, when it is built again, and what is refused.
# shellcheck source=bench/program/tests/lib.sh
. "$GCLAB_SOURCE/bench/program/tests/lib.sh"
need make

folder="it's a \"\$folder\" #1"
mkdir "$folder"
cat >"$folder/main.c" <<'END'
#include "size.h"
#include <gclab/gc.h>
int fill(gc_mutator *mutator, size_t bytes);
int main(void) { return fill(gc_mutator_attach(gc_heap_create(NULL, NULL)), BYTES); }
END
cat >"$folder/fill.c" <<'END'
#include <gclab/gc.h>
int fill(gc_mutator *mutator, size_t bytes) {
    static gc_root root;
    static gc_globals globals;
    gc_globals_add(mutator, &globals, &root, 1);
    return gc_is_null(gc_new(mutator, &root, gc_blob(bytes)));
}
END
printf '#include "main.c"\n#include "fill.c"\n' >"$folder/whole.c"
echo '#define BYTES 100000' >"$folder/size.h"
printf '#!/bin/sh\necho >>"%s/calls"\nexec %s "$@"\n' "$scratch" "$CC" >"$scratch/compiler"
chmod +x "$scratch/compiler"
CC=$scratch/compiler

# expect_compiling yes|no ARG...: of a run that ends ok.
expect_compiling() {
    wanted=$1
    shift
    : >"$scratch/calls"
    expect_run ok "$@"
    if [ -s "$scratch/calls" ]; then seen=yes; else seen=no; fi
    expect_equal "$seen" "$wanted" "whether the compiler ran for $*"
}

expect_compiling yes marksweep "$folder/whole.c"
expect_compiling no marksweep "$folder/whole.c"
echo '#define BYTES 200000' >"$folder/size.h"
expect_compiling yes marksweep "$folder/whole.c"
expect_peak 200000
echo '# another release' >>"$scratch/compiler"
expect_compiling yes marksweep "$folder/whole.c"

echo 'int main(void) { return undeclared_thing; }' >broken.c
expect_status 2 gclab compare broken.c -o never
expect_equal "$(grep -c 'error.*undeclared_thing' "$err")" 1 "the number of the compiler's messages"
[ ! -e never ] || fail "a failed build left results"
expect_refusal 'cannot read' gclab run marksweep absent.c

cd "$folder"
cat >Makefile <<'END'
app: main.o fill.o
	$(CC) -o $(GCLAB_OUTPUT) main.o fill.o $(GCLAB_LIBS)
%.o: %.c
	$(CC) $(GCLAB_CFLAGS) -c $<
END
expect_run ok semispace --build 'make -s'
expect_json '.workload == "program" and .program.kind == "built"'
# The Makefile does not know of this header.
echo '#define BYTES 300000' >size.h
expect_run ok marksweep --build 'make -s'
expect_peak 300000
expect_refusal 'is left from the build for' gclab run marksweep --build 'GNUMAKEFLAGS= make -s'
expect_refusal 'GCLAB_OUTPUT' gclab run marksweep --build true
$CC -c -I"$GCLAB_SOURCE/gc/include" -DGCLAB_FAST_PATHS=plain_cells fill.c
# shellcheck disable=SC2016
expect_refusal 'compiled without' gclab run marksweep --build '$CC $GCLAB_CFLAGS main.c fill.o $GCLAB_LIBS -o $GCLAB_OUTPUT'

# This build outlasts the screening's share of the time.
# shellcheck disable=SC2016
expect_status 0 gclab advise --time-limit 9s --json -o advice --build \
    'case $GCLAB_LIBS in *semispace*) sleep 4 ;; esac; $CC $GCLAB_CFLAGS -O0 whole.c $GCLAB_LIBS -o $GCLAB_OUTPUT'
expect_json '.workloads[0].best.collector != null'
expect_equal "$(find "$scratch" -name 'gclab-build-*')" '' 'what builds left behind'
