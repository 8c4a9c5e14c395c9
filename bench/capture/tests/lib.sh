# shellcheck shell=sh
# For the tests of capture. The programs in $PROGRAMS give each block of interest a size from 1000 to 1999.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

# capture STATUS PROGRAM ARG...: captures one of $PROGRAMS into app.trace and app.txt.
capture() {
    captured_status=$1
    captured_program=$PROGRAMS/$2
    shift 2
    expect_status "$captured_status" gclab capture -o app.trace -- "$captured_program" "$@"
    as_text
}

as_text() {
    gclab trace convert app.trace -o app.txt 2>convert.log || fail "$(cat convert.log)"
}

# events KINDS: those events of app.txt that concern blocks of interest, with sizes in the place of ids.
events() {
    awk -v kinds="$1" '
        $1 == "alloc" { size[$2] = $3 }
        $1 !~ kinds || size[$2] < 1000 || size[$2] > 1999 { next }
        $1 == "store" { print size[$2] "[" $3 "]=" ($4 == "null" ? "null" : size[$4]) }
        $1 == "alloc" { print "+" size[$2] }
        $1 == "free" { print "-" size[$2] }
    ' app.txt | paste -s -d ' ' -
}

expect_history() {
    expect_equal "$(events 'alloc|store|free')" "$*" "the history"
}

# The edges at the end of app.txt, as "source word target".
final_edges() {
    awk '
        $1 == "store" { edge[$2 " " $3] = $4 }
        $1 == "free" { dead[$2] = 1 }
        END {
            for (slot in edge) {
                split(slot, part, " ")
                if (edge[slot] != "null" && !(part[1] in dead) && !(edge[slot] in dead)) print slot, edge[slot]
            }
        }
    ' app.txt | sort
}

# expect_warning TEXT: the last capture both printed it and stored it.
expect_warning() {
    expect_text "$1" "$err"
    grep '^warning ' app.txt >stored || true
    expect_text "$1" stored
    expect_no_text / stored
}

stored_cpu_ns() {
    sed -n 's/^note program-cpu-ns //p' app.txt
}
