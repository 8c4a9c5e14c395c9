#!/bin/sh
# trace info and trace convert, as a user meets them.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq gzip zstd
kept=$GCLAB_SOURCE/bench/trace/tests/kept

digest_of() {
    gclab trace info "$1" --json | jq -er .digest
}

# Files that a release wrote open, whole, in every later one. Never change these files or figures.
for file in "$kept"/version-*; do
    expect_status 0 gclab trace info "$file" --json
    expect_json '.digest == "bda2f5862c8bbbb0" and .allocations == 70 and .allocated_bytes == 1099511629180 and .stores == 7
        and .frees == 3 and .stores_scanned and .lifetimes_guessed and .cut_short and .warning == null'
    gclab trace convert "$file" -o - | cmp - "${file%.*}.txt"
done

# The manual's example does what the manual says.
awk '/^    gclab-trace 1/ { on = 1 } on && !NF { exit } on' "$GCLAB_SOURCE/docs/trace-formats.md" >list.txt
expect_status 0 gclab trace info list.txt --json
expect_json '.format == "gclab-text" and .allocations == 3 and .allocated_bytes == 132 and .peak_live_bytes == 100
    and .end_live_objects == 1 and .stores == 2 and .frees == 2 and .deaths_computed and .cyclic_garbage_share == 1'
expect_status 0 gclab trace info list.txt
expect_text '3 (132 B)' "$out"
expect_text '2, computed by reachability' "$out"
expect_text '100.0% of dead objects' "$out"
expect_no_text 'no pointers' "$out"

# Every form and wrapping has the same events, whatever the file is called.
awk 'BEGIN { print 60000; print 100000; for (i = 0; i < 60000; i++) { print "a", i, i * i % 997; if (i % 3) print "f", i } }' >lab
digest=$(digest_of lab)
gzip -1 <lab >gzipped
zstd -q <lab >zstded
{ head -c 100000 lab | gzip -1 && tail -c +100001 lab | gzip -1; } >two-members
gclab trace convert lab -o binary
gclab trace convert binary -o text.txt
gclab trace convert - --text -o text <gzipped
cmp text text.txt
zstd -qt binary
for file in gzipped zstded two-members binary text; do
    expect_equal "$(digest_of $file)" "$digest" "the digest of $file"
done
gclab trace convert list.txt --smallest -o smallest
expect_equal "$(digest_of smallest)" "$(digest_of list.txt)"
expect_status 0 gclab trace info lab
expect_text 'no pointers' "$out"

# Marks pass through both forms.
printf 'gclab-trace 2\nregion-begins\nalloc 1 8\nroot-writes 700\nrequest-done\nregion-ends\nnote self-recorded\nnote tagged-objects\n' >marked.txt
gclab trace convert marked.txt -o marked
gclab trace convert marked -o - | cmp - marked.txt
printf 'gclab-trace 2\nroot-writes 0\n' >uncounted.txt
expect_refusal 'from 1 to' gclab trace info uncounted.txt

# A scan sees the last value of a slot, as early as it can have been stored, and not one that changed back. The
# object of 1 MiB brings one on.
cat >exact.txt <<END
gclab-trace 2
alloc 1 16
alloc 2 8
store 1 0 1
request-done
store 1 0 2
store 1 1 2
store 1 1 null
alloc 3 1048576
alloc 4 8
store 1 0 4
store 1 0 2
store 4 0 1
free 4
END
expect_equal "$(gclab trace convert exact.txt --thin-stores -o - | tr '\n' ,)" "gclab-trace 2,alloc 1 16,alloc 2 8,\
store 1 0 2,request-done,alloc 3 1048576,alloc 4 8,store 4 0 1,free 4,note scanned-stores,"
expect_refusal 'roots and no frees' gclab trace convert list.txt --thin-stores -o thinned

# Damaged archives.
for file in gzipped zstded binary; do
    size=$(wc -c <$file)
    head -c $((size - 3)) $file >short
    expect_refusal "truncated at byte $((size - 3))" gclab trace info short
    { head -c $((size / 2)) $file && printf XXXX && tail -c +$((size / 2 + 5)) $file; } >spoilt
    expect_refusal 'archive is corrupt' gclab trace info spoilt
done

# Joined files, however they are packed.
printf 'v 10400 3\na 8 0\n+ 0\n' >first
for packers in cat,cat gzip,gzip zstd,zstd gzip,zstd zstd,gzip zstd,cat cat,gzip; do
    { ${packers%,*} <first && ${packers#*,} <first; } >joined
    expect_refusal 'two files were joined' gclab trace info joined
done
cat binary binary >joined
expect_refusal 'two files were joined' gclab trace info joined

# Oddities make one warning.
printf '= Start\n- 0x1\n+ 0x2 0x8\n- 0x3\n+ 0x4' >odd
expect_status 0 gclab trace info odd --json
expect_json '.allocations == 1 and .cut_short'
expect_equal "$(wc -l <"$err")" 1
expect_text '2 frees of unknown blocks ignored; 1 cut last line ignored' "$err"
expect_status 0 gclab trace convert odd -o odd.txt
expect_text '2 frees of unknown blocks' "$err"

# More than any machine holds, and nothing at all, are both described.
printf 'gclab-trace 1\nalloc 99999999999999999 17592186044416\nstore 99999999999999999 2000000000000 null\n' >huge
expect_status 0 gclab trace info huge
expect_text '16.0 TiB' "$out"
printf 'gclab-trace 1\n' >nothing
expect_status 0 gclab trace info nothing
expect_no_text nan "$out"

# The rest of this file is a hole, which would be refused for another cause if it were reached.
{ printf '1\n1\n' && yes 'r 1 8' | head -n 700000; } >endless
truncate -s 200G endless
expect_refusal 'billion objects, past the limit of 1000000000' gclab trace convert endless -o /dev/null
rm endless

expect_status 1 gclab trace convert lab -o /dev/full
expect_text 'cannot write /dev/full: No space left on device' "$err"

# A failed conversion leaves the folder as it was.
mkdir folder
echo precious >folder/out
expect_untouched() {
    expect_equal "$(ls folder) $(cat folder/out)" 'out precious'
}
printf 'gclab-trace 1\nalloc 1 8\ndrop 1\nalloc 2 8\nstore 2 0 1\n' >zombie
expect_refusal 'zombie: line 5' gclab trace convert zombie -o folder/out
expect_untouched
gzip <zombie | expect_refusal 'stdin, as converted: event 4: use after death' gclab trace convert - -o folder/out
expect_untouched
expect_refusal 'truncated' gclab trace convert short -o folder/out
expect_untouched
# shellcheck disable=SC2016 # the inner shell expands it
expect_status 1 sh -c 'ulimit -f 8; exec "$GCLAB" trace convert lab --text -o folder/out'
expect_text 'cannot write folder/out: File too large' "$err"
expect_untouched

# So does an interrupted one. The pipe stays open, so it waits with its output half written.
mkfifo pipe
"$GCLAB" trace convert pipe -o folder/out --text &
converter=$!
exec 3>pipe
{ cat text && yes "# more than is read to tell the format" | head -n 50000; } >&3
kill $converter
expect_status 143 wait $converter
exec 3>&-
expect_untouched

# A good one keeps the link and the mode, may replace its own input, and adds to standard output.
chmod 600 folder/out
ln -s folder/out link
gclab trace convert list.txt -o link
gclab trace convert link -o link --text
expect_equal "$(stat -c %a folder/out) $(head -n 1 folder/out)" '600 gclab-trace 1'
echo first >appended
gclab trace convert list.txt -o - >>appended
expect_equal "$(head -n 2 appended | tr '\n' ,)" 'first,gclab-trace 1,'

expect_refusal 'missing: No such file' gclab trace info missing
expect_refusal 'folder: Is a directory' gclab trace info folder
expect_refusal 'cannot write no/out' gclab trace convert lab -o no/out
expect_refusal 'needs -o OUT' gclab trace convert lab
expect_refusal 'one FILE' gclab trace info lab lab
expect_refusal 'info, convert' gclab trace show lab
