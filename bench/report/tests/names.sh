#!/bin/sh
# Names that look like code stay text.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot xmllint

# shellcheck disable=SC2016
for name in '`touch ran`' '$(touch ran)' '"; system("touch ran"); "' "'; system 'touch ran" '<touch ran' '|touch ran' \
    'a
END
!touch ran' '<script>alert(1)</script>' '=1+1' '&#x0; ]]> &amp; %s%n \n @x ^_{}' 'größe 日本語' '../../up' \
    "$(printf 'bell\a\033[31m')" "$(printf '%0300d' 7)"; do
    add_runs r "$name" marksweep 3 100 'del(.pauses)'
    add_runs r "$name" "x$name" 3 0 "$(failing crashed) | .reason = .workload"
    jq -nc --arg name "$name" '$name' >>names
done
expect_status 0 gclab report r
expect_no_text gnuplot "$err"
expect_equal "$(find "$scratch" -name ran)" "" "what a name made"
expect_equal "$(find . -name '*.svg' | grep -cv '^\./r/plots/[a-z0-9-]*\.svg$')" 0 "the pictures with odd paths"
xmllint --noout r/plots/*.svg

expect_equal "$(jq -c '[.cells[].workload] | unique' r/summary.json)" "$(jq -sc unique names)" "the names in JSON"
expect_equal "$(grep -o '<script' r/report.html)" '<script' "the page's scripts, of which one is its own"
expect_text '&#60;script&#62;' r/report.html
expect_text "\"'=1+1\"," r/summary.csv
expect_text '"""; system(""touch ran""); """,' r/summary.csv
expect_no_text "$(printf '\033')" "$out"
expect_no_text "$(printf '\033')" "$err"

# A row's name is plotted, which gnuplot reads in another way than a label.
add_runs rows one 'x\n "y" ]]>' 3 100
expect_status 0 gclab report rows
expect_text 'x\n "y" ]]' "$(words_of rows/plots/one-throughput.svg)"

for picture in r/plots/*-time.svg; do cat "$(words_of "$picture")"; done >shown
# shellcheck disable=SC2016
for words in '`touch ran`' '"; system("touch ran"); "' 'größe 日本語' 'a\x0aEND' '%s%n \n @x ^_{}'; do
    expect_text "$words" shown
done
