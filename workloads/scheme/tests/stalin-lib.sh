# shellcheck shell=sh disable=SC2154
# For the tests and benchmarks that run the programs of Debian's stalin package. It follows lib.sh,
# which sets $out and $err.

stalin=/usr/share/doc/stalin/benchmarks
[ -d "$stalin" ] || skip "stalin's benchmarks are not installed"
need guile-3.0

stalin_table() {
    grep -v '^#' "$GCLAB_SOURCE/workloads/scheme/tests/stalin.txt"
}

stalin_text() {
    if [ -f "$stalin/$1" ]; then cat "$stalin/$1"; else gzip -dc "$stalin/$1.gz"; fi
}

# usage: stalin_prepare NAME [COUNT]
# Writes NAME.scm. Where a program has a passage for each of several compilers, it keeps Chez's, as the package's
# own scripts do. It sets the count, by default the least, and prints a result that the program would drop.
stalin_prepare() {
    case $1 in
    dynamic) input=dynamic-original.sc ;;
    dfa) input=train2000.cform ;;
    *) input= ;;
    esac
    [ -z "$input" ] || { stalin_text "$input" >unpacked && mv unpacked "$input"; }
    stalin_text "$1.sc" | sed -E \
        -e '/;;; begin (Stalin|Scheme->C|Gambit-C|Bigloo|Chicken)/,/;;; end/d' \
        -e "s/^\(do \(\(i 0 \(\+ i 1\)\)\) \(\(>?= i [0-9]+\)\) (\(.*\))\)\$/(do ((i 1 (+ i 1))) ((= i ${2:-1}) (write \1)) \1)/" \
        -e "/fannkuch 10/s/10/${2:-7}/; s/^(\(do .*= i) 10\)\)\$/\1 1))/" \
        -e "s/^(\(do .*= i) [0-9]{3,}\)\)\$/\1 ${2:-1}))/" \
        -e "s/^ [0-9]+\$/ ${2:-1}/; s/^(\((dynamic-benchmark|run-N-times)) [0-9]+/\1 ${2:-1}/" \
        -e "/^\(do .*>= i 10\)\)\$/s/10/1/; s/maps l4 l4/maps l${2:-3} l4/; s/^  (\(count-maps l. l.\))/  (write \1)/" \
        -e "s/^(\([ns]boyer-benchmark) 5/\1 ${2:-0}/" \
        -e "s/^\(let \(\(n 7/(let ((n ${2:-5}/; s/^ (\(fold-over-rdg n .*)\)\$/ (write \1))/" >"$1.scm"
}

# usage: stalin_answer NAME: writes NAME.right with Guile's interpreter.
stalin_answer() {
    guile-3.0 --no-auto-compile "$1.scm" >"$1.right" 2>"$err" </dev/null || fail "Guile cannot run $1: $(cat "$err")"
}

# usage: stalin_compare NAME OPTION...
stalin_compare() {
    compared=$1
    shift
    expect_status 0 gclab scheme "$@" "$compared.scm" </dev/null
    cmp -s "$out" "$compared.right" || fail "$compared with $*: $(diff "$out" "$compared.right" | head -c 1000)"
}

tracing_collectors() {
    gclab list --json | jq -r '.collectors[] | select(.abilities | .reclaims_cycles and (.needs_frees | not)) | .name'
}
