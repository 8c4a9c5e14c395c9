#!/bin/sh
# A report that cannot be written says why, and leaves the one before it as it was.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot

add_runs r one marksweep 3 200
add_runs r one semispace 3 100
expect_status 0 gclab report r
add_runs r one immix 3 150
cp -R r before

expect_unchanged() {
    diff -r before r || fail "$1 changed the folder"
}

# limited BYTES COMMAND...
limited() (
    ulimit -f $(($1 / 512))
    shift
    "$@"
)

# The limits stop a script, a picture that gnuplot draws, and the page.
largest() {
    wc -c "$@" | sort -n | awk '$2 != "total" { bytes = $1 } END { print bytes }'
}
for limit in 1024:.gp "$(largest r/plots/*.svg):.svg" "$(largest r/report.html):report.html"; do
    expect_status 1 limited "${limit%:*}" gclab report r
    expect_text "${limit#*:}': File too large" "$err"
    expect_text 'ulimit -f' "$err"
    expect_unchanged "a limit of ${limit%:*} bytes"
done
expect_status 1 limited 1024 gclab report r --out fresh
expect_equal "$(ls -A fresh)" '' 'what a failure left'

mkdir full
cp -R before/summary.csv before/plots full
ln -s /dev/full full/report.html
expect_status 1 gclab report r --out full
expect_text 'No space left on device' "$err"
expect_equal "$(find full -mindepth 1 -maxdepth 1 | wc -l)" 3 'the number of files'
cmp before/summary.csv full/summary.csv
diff -r before/plots full/plots

mkdir bin
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "<svg" >one-time.svg\nkill $PPID\n' >bin/gnuplot
chmod +x bin/gnuplot
expect_status 143 env PATH="$PWD/bin:$PATH" "$GCLAB" report r
expect_unchanged 'a signal'

mkdir -p c/runs
expect_status 0 gclab claims --no-run --only copying --out c
cp -R c claims-before
expect_status 1 limited 4096 gclab claims --no-run --out c
expect_text 'File too large' "$err"
diff -r claims-before c || fail 'a failure changed the claims'
