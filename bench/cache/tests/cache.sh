#!/bin/sh
# The cache of compiled traces spares work, and never changes a result.
# shellcheck disable=SC2030,SC2031 # variables are set in subshells so that they end with them
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq gzip
need_collectors marksweep
unset GCLAB_CACHE
export XDG_CACHE_HOME="$PWD/cache"
folder=$XDG_CACHE_HOME/gclab

# write_trace SIZE: a trace whose length in bytes is the same for every size of two digits.
write_trace() {
    awk -v size="$1" 'BEGIN { print "gclab-trace 2"
        for (i = 1; i <= 3000; i++) { print "alloc", i, size; print "store", i, 0, i; if (i > 9) print "free", i - 9 } }'
}

replay() {
    expect_status 0 gclab run marksweep "$1" --heap 8M --json
}

# Each program's name and inode, which a new compilation changes.
programs() {
    find "$folder" -name '*.program' -printf '%f %i\n' | sort
}

# expect_right TRACE: the facts are the same as with no cache.
expect_right() {
    (export GCLAB_CACHE=off && replay "$1")
    wanted=$(jq -c .trace "$out")
    replay "$1"
    expect_equal "$(jq -c .trace "$out")" "$wanted" "the facts of $1"
}

expect_kept() {
    before=$(programs)
    expect_right "$1"
    expect_equal "$(programs)" "$before" "the programs after $1"
}

expect_entries() {
    expect_status 0 gclab cache --json
    expect_json ".entries == $1"
}

write_trace 16 >a
(export GCLAB_CACHE=off && replay a)
[ ! -e cache ] || fail 'the cache was made, though it is off'
expect_right a
expect_entries 1
expect_kept a

# The same events, with other things to say of them.
gzip <a >a.gz
gclab trace convert a -o a.trace
{ cat a && printf 'free 9999\nnote program-cpu-ns 5\nwarning Beware.\n'; } >remarked
for file in a.gz a.trace remarked remarked a; do expect_kept $file; done
replay remarked
expect_text 'unknown block' "$err"

# Traits and settings make other programs.
{ cat a && echo 'note scanned-stores'; } >scanned
for trace in scanned a:cycles=cut a:objects=100; do expect_right $trace; done
expect_entries 4
expect_kept a:objects=100

# expect_change_seen FILE OFFSET: a digit of a size changes there, and the file's size and time do not.
expect_change_seen() {
    replay "$1"
    bytes=$(jq .trace.description.allocated_bytes "$out")
    touch -r "$1" time
    printf 2 | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
    touch -r time "$1"
    replay "$1"
    expect_json ".trace.description.allocated_bytes == $bytes + 10"
}
cp a changed
expect_change_seen changed 22

# A file this large is known by its stamp and a sample, which this change is not in.
padding() {
    yes "#$(printf '%01000d' 0)" | head -n "$1"
}
{ padding 1000 && write_trace 17 && padding 67000; } >large
replay large
expect_kept large
cp large large-copy
expect_kept large-copy
expect_change_seen large $((1000 * 1002 + 22))
expect_kept large-copy
rm large large-copy

# Damage to any file of the cache, at any place.
expect_status 0 gclab cache clear
expect_entries 0
replay a
wanted=$(jq -c .trace "$out")
for kind in program source; do
    for place in 0 50 100 cut; do
        file=$(echo "$folder"/*.$kind)
        size=$(wc -c <"$file")
        if [ $place = cut ]; then
            truncate -s $((size / 2)) "$file"
        else
            printf XXXX | dd of="$file" bs=1 seek=$(((size - 4) * place / 100)) conv=notrunc 2>/dev/null
        fi
        cp "$file" damaged
        replay a
        expect_equal "$(jq -c .trace "$out")" "$wanted" "the facts after damage to the $kind"
        if cmp -s "$file" damaged; then fail "the damaged $kind was not made again"; fi
    done
done

# The bound: the entry that was longest unused goes, and one that is too large is used and not kept.
expect_status 0 gclab cache --json
bound=$(($(jq .bytes "$out") * 2 + 65536))
first=$(programs)
write_trace 24 >b
write_trace 32 >c
export GCLAB_CACHE=$bound
for trace in b a c; do replay $trace; done
expect_entries 2
expect_json ".bytes <= $bound"
programs | grep -qxF "$first" || fail 'the entry that was used last but one is gone'
GCLAB_CACHE=8K
replay b
expect_text "larger than the cache's bound" "$err"
expect_entries 0
GCLAB_CACHE=maybe
expect_refusal 'GCLAB_CACHE is on, off or a size' gclab run marksweep a
unset GCLAB_CACHE

# Several processes at once, while the cache is emptied under them.
runners=
for turn in 1 2 3; do
    { gclab run marksweep a --json && gclab run marksweep a --json; } >results-$turn &
    runners="$runners $!"
done
for turn in 1 2 3 4 5 6; do gclab cache clear >/dev/null; done
for runner in $runners; do wait "$runner"; done
for turn in 1 2 3; do expect_json '.status == "ok"' results-$turn; done

# Emptying takes what a killed process left, and nothing of another's.
touch "$folder/0123456789abcdef.partial-abcdef" "$folder/notes"
expect_status 0 gclab cache clear
expect_equal "$(ls "$folder")" notes

# A signal in the middle of storing ends the command, and leaves no part.
expect_status 143 env LD_PRELOAD="$1" ASAN_OPTIONS=verify_asan_link_order=0 "$GCLAB" run marksweep a
expect_equal "$(ls "$folder")" notes

# A pipe is not kept; nor is anything where there is no place for it.
gzip <a | replay /dev/stdin
expect_entries 0
mkdir home
(unset XDG_CACHE_HOME && export HOME="$PWD/home" && replay a)
[ -d home/.cache/gclab ] || fail 'the cache is not in the home folder'
for home in /proc "$PWD/a" "$PWD/missing" ''; do
    (unset XDG_CACHE_HOME && export HOME="$home" && replay a)
    expect_no_text cache "$err"
done
[ ! -e missing ] || fail 'a home folder was made'
expect_refusal 'info, clear' gclab cache drop
