#!/bin/sh
# The files that the report reads and writes, and what it does when they or gnuplot are at fault.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot

add_runs a one marksweep 3 200
add_runs b two marksweep 3 100
expect_status 0 gclab report a b --out merged
expect_json '[.cells[].workload] == ["one", "two"]' merged/summary.json
[ ! -e a/report.html ] || fail "--out wrote into a source"

# A script draws its picture again by itself, anywhere.
mkdir paper
cp merged/plots/one-time.gp paper
(cd paper && expect_status 0 gnuplot -d one-time.gp)
expect_equal "$(cat "$err")" "" "what gnuplot said"
expect_equal "$(grep -E '<(path|text|use)' paper/one-time.svg)" "$(grep -E '<(path|text|use)' merged/plots/one-time.svg)" "the picture"

expect_status 0 gclab report a a
expect_text 'there twice' "$err"
expect_json '.cells | length == 1 and .[0].repeats == 3' a/summary.json

add_runs elsewhere one marksweep 3 100 '.machine_id = "other"'
expect_status 0 gclab report a elsewhere --out apart
expect_json '[.cells[].workload] == ["one (machine 1)", "one (machine 2)"]' apart/summary.json

expect_status 0 env PATH=/nonexistent "$GCLAB" report a
expect_text gnuplot-nox "$err"
expect_text marksweep "$out"
expect_text gnuplot-nox a/report.html
expect_text '<table class=data' a/report.html
[ -s a/plots/one-time.gp ] || fail "no script without gnuplot"
[ ! -e a/plots/one-time.svg ] || fail "an older picture stayed"

mkdir broken
printf '#!/bin/sh\necho "no such terminal" >&2\nexit 1\n' >broken/gnuplot
chmod +x broken/gnuplot
expect_status 0 env PATH="$PWD/broken" "$GCLAB" report a
expect_text 'no such terminal' "$err"
expect_text 'was not drawn' a/report.html

# Standard output is written last, so trouble there costs no file.
gclab report a --out unread >/dev/full 2>"$err" && fail "a full standard output went unnoticed"
expect_text '</html>' unread/report.html

printf '{"format_version": 1, "coll' >>b/runs.jsonl
expect_status 0 gclab report b
expect_text 'line' "$err"
expect_json '.cells[0].repeats == 3' b/summary.json
sed -i '2s/{/{{/' b/runs.jsonl
expect_refusal 'line 2' gclab report b
add_runs newer one marksweep 3 100 '.format_version = 999'
expect_refusal 999 gclab report newer
expect_refusal runs.jsonl gclab report missing
expect_refusal DIR gclab report
