#!/bin/sh
# usage: run.sh [PATTERN]
# Plants each fault of faults.sh, or those whose names match, in a scratch copy of the library, and expects the
# random mutator's cases to fail by some check. A crash alone does not count.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
wanted=${1:-*}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/sound" "$scratch/edited"
(cd "$here/../../.." && cp -R meson.build meson_options.txt gc "$scratch/sound")
cp -R "$scratch/sound/." "$scratch/edited"
cd "$scratch/edited"

fail() {
    echo "FAILED: $1" >&2
    exit 1
}

quietly() {
    "$@" >"$scratch/log" 2>&1 || fail "$*: $(tail -n 30 "$scratch/log")"
}

# build PROGRAM: sets `program`. The checked suite is built plainly, and the others with a sanitizer.
# unpoisoned-NAME is inlined-NAME built plainly, for what a heap does only when it poisons nothing.
build() {
    target=$1
    case $1 in
    unpoisoned-*) sanitizer=none target=inlined-${1#unpoisoned-} ;;
    inlined-*) sanitizer=address ;;
    races-*) sanitizer=thread ;;
    *) sanitizer=none ;;
    esac
    [ -d "build-$sanitizer" ] ||
        quietly meson setup "build-$sanitizer" -Dharness=disabled -Dtests=enabled -Db_sanitize=$sanitizer
    quietly ninja -C "build-$sanitizer" "gc/tests/$target"
    program=build-$sanitizer/gc/tests/$target
}

# passes NAME
passes() {
    case $1 in
    threads:*) cases='threads_*' seeds=2 ;;
    # Only about one random run in five meets a fault in a shading barrier.
    barrier:*) cases='random_*' seeds=12 ;;
    *) cases='random_*' seeds=2 ;;
    esac
    TSAN_OPTIONS=halt_on_error=1 timeout 200 "$program" --settings= --seeds "$seeds" "$cases" >"$scratch/output" 2>&1
}

# The checks that spoke, each with the number of cases that it failed.
catchers() {
    sed -nE -e 's/^gclab: check failed: [^ ]+:[0-9]+: .*/assertion/p' \
        -e 's/^gclab: check failed: .*/verifier/p' \
        -e 's/^gclab: misuse: .*/checked operation/p' \
        -e 's/^[^ ]*gc\/tests\/.*\.c:[0-9]+: .*/model/p' \
        -e 's/.*WARNING: ThreadSanitizer: data race.*/ThreadSanitizer/p' \
        -e 's/.*ERROR: AddressSanitizer: use-after-poison.*/AddressSanitizer/p' "$scratch/output" |
        sort | uniq -c | sed -E 's/ *([0-9]+) (.*)/\2 (\1)/' | paste -sd ' '
}

# Each of these takes NAME PROGRAM FILE OLD NEW.
expect_to_apply() {
    case $(cat "gc/$3") in
    *"$4"*"$4"*) fail "$1: gc/$3 has the text to replace more than once" ;;
    *"$4"*) ;;
    *) fail "$1: gc/$3 no longer has the text to replace" ;;
    esac
}

expect_to_pass_unedited() {
    [ ! -e "$scratch/passed-$2" ] || return 0
    build "$2"
    passes "$1" || fail "$2 fails with no fault planted: $(cat "$scratch/output")"
    touch "$scratch/passed-$2"
}

expect_to_be_caught() {
    text=$(cat "gc/$3")
    printf '%s\n' "${text%%"$4"*}$5${text#*"$4"}" >"gc/$3"
    build "$2"
    found=
    passes "$1" || found=$(catchers)
    cp "$scratch/sound/gc/$3" "gc/$3"
    printf '%-50s %-27s %s\n' "$1" "$2" "${found:-NOT CAUGHT}"
    planted=$((planted + 1))
    [ -z "$found" ] || caught=$((caught + 1))
}

plant() {
    # shellcheck disable=SC2254 # a pattern
    case $1 in
    $wanted) "$stage" "$@" ;;
    esac
}

planted=0 caught=0
for stage in expect_to_apply expect_to_pass_unedited expect_to_be_caught; do
    # shellcheck source=gc/tests/planted/faults.sh
    . "$here/faults.sh"
done
echo "caught $caught of $planted"
[ "$planted" -gt 0 ] && [ "$caught" -eq "$planted" ]
