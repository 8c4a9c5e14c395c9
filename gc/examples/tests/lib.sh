# shellcheck shell=sh
# For tests that build the example outside the checkout. They run in a copy of it, removed at the end.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/example"
cd "$scratch/example"
cp "$GCLAB_SOURCE"/gc/examples/*.c .

# expect_sum PROGRAM COLLECTOR: 500 lists of the numbers from 1 to 1000.
expect_sum() {
    printed=$("$1")
    [ "$printed" = "$2: $((500 * 1000 * 1001 / 2))" ] && return
    echo "FAILED: built for $2, the example printed '$printed'" >&2
    exit 1
}

# expect_threads PROGRAM COLLECTOR: each thread pushes the numbers from 1 to 1000, among garbage.
expect_threads() {
    printed=$("$1")
    case $printed in
    "$2: 1 x 500500 = 500500" | "$2: 4 x 500500 = 2002000") return ;;
    esac
    echo "FAILED: built for $2, the threads printed '$printed'" >&2
    exit 1
}

# expect_runtime PROGRAM COLLECTOR: of 100 files, 90 are asked twice for 64 bytes, and 10 meet an error.
expect_runtime() {
    case $2 in
    jemalloc | mimalloc | nogc) closed=0 ;;
    conservative | boehm) closed='[1-9][0-9]*' ;;
    *) closed=100 ;;
    esac
    printed=$("$1")
    echo "$printed" | grep -qx "$2: $((90 * 2 * 64)) bytes from 90 reads, 10 errors, $closed files closed" && return
    echo "FAILED: built for $2, the runtime printed '$printed'" >&2
    exit 1
}
