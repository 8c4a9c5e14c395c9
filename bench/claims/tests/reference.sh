#!/bin/sh
# scripts/reference makes its pages from finished runs, and publishes nothing that fails its checks.
# shellcheck source=bench/claims/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot zstd

reference() {
    "$GCLAB_SOURCE/scripts/reference" --profile profile --large large --claims claims --out "${1:-shown}"
}
profile() {
    make_runs profile "[\"$1\"]" '["marksweep", "semispace"]' '[2, 3]' "slower(\"marksweep\"; 2) | ${2:-.}"
}

make_runs claims/runs/deferred "$USUAL" '["refcount-deferred:trace=needed", "marksweep"]' '[3]'
make_runs large '["splay"]' '["marksweep", "semispace"]' '[3]'
profile lru
echo '{"format_version": 1, "machine": {"id": "m", "processor": "Abacus"}, "build": {}}' >profile/machine.json
expect_status 0 reference
for text in '## Findings' '| semispace |' 'Abacus' '**holds**' '(figures/overview-'; do
    expect_text "$text" shown/README.md
done
grep -ohE '\((figures|plots)/[^)]+' shown/*.md | while read -r link; do
    [ -s "shown/${link#(}" ] || fail "${link#(} is shown and missing"
done
cp -R shown first
expect_status 0 gclab report shown --out again
cmp again/summary.csv shown/summary.csv
expect_equal "$(jq -c '[.cells[].workload] | unique' again/summary.json)" '["lru","splay"]' 'the workloads'

# A caveat that refers to one workload's notes comes with them.
make_runs both '["lru", "splay"]' '["marksweep", "semispace"]' '[3]' 'if .workload == "lru" then .collections = 0 else . end'
expect_status 0 "$(dirname "$GCLAB")/claims/reference-page" both
expect_text 'The evidence is weak on lru' "$out"
expect_text '<summary>Notes on lru</summary>' "$out"

profile /home/someone/app.trace
expect_status 1 reference
expect_text 'local path' "$err"

profile lru '.allocator_library = "/opt/someone/libgc.so"'
expect_status 1 reference
expect_text 'local path' "$err"

mkdir bin
printf '#!/bin/sh\necho lighthouse\n' >bin/uname
chmod +x bin/uname
profile lighthouse.trace
PATH=$PWD/bin:$PATH
expect_status 1 reference
expect_text "host's name" "$err"

profile lru '.optimized = false'
expect_status 1 reference
expect_text 'no optimisation' "$err"

profile lru 'if .repeat == 3 then ends("crashed") else . end'
expect_status 1 reference
expect_text 'crashed' "$err"

profile lru '.machine_id = "other"'
expect_status 1 reference
expect_text 'more than one machine' "$err"

profile lru
head -c 20000000 /dev/zero | tr '\0' ' ' >>profile/machine.json
expect_status 1 reference
expect_text 'must stay under' "$err"
diff -r first shown || fail 'a failure changed the old result'

expect_refusal 'left alone' reference profile
expect_refusal 'no results' "$GCLAB_SOURCE/scripts/reference" --profile absent
expect_refusal 'usage' "$GCLAB_SOURCE/scripts/reference" --claims
