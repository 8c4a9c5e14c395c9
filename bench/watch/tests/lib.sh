# shellcheck shell=sh
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"

# watch ARG...: makes heap.html, and leaves the data that it plays in movie.json.
watch() {
    expect_status 0 gclab watch "$@"
    sed -n "/^<script type='application\/json'/{n;p;}" heap.html >movie.json
}

# expect_movie FILTER
expect_movie() {
    jq -e "$1" movie.json >/dev/null || fail "not true: $1: $(jq -c 'del(.. | .drawing?, .cells?)' movie.json | head -c 4000)"
}

# built_collectors EXCEPTION...: as a list with commas.
built_collectors() {
    for name in $GCLAB_COLLECTORS; do
        case " $* " in *" $name "*) ;; *) echo "$name" ;; esac
    done | paste -sd,
}
