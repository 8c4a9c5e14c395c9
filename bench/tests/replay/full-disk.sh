#!/bin/sh
# With no room for its temporary files the compiler names the cause and the folder, and leaves nothing there.
# shellcheck source=bench/tests/replay/lib.sh
. "$GCLAB_SOURCE/bench/tests/replay/lib.sh"

queue 20000 100 >queue.txt
mkdir spools
export TMPDIR="$PWD/spools"
(
    ulimit -f 64
    expect_status 1 gclab trace info queue.txt
    expect_text "cannot write a temporary file in $TMPDIR to compile the trace: File too large" "$err"
)
expect_equal "$(ls -A spools)" "" "what is left"

export TMPDIR="$PWD/missing"
expect_status 1 gclab trace info queue.txt
expect_text "No such file or directory; TMPDIR names another folder" "$err"
