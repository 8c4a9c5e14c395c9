#!/bin/sh
# The command `scheme`, and Scheme programs as workloads. None of it needs a compiler.
# shellcheck source=bench/program/tests/lib.sh
. "$GCLAB_SOURCE/bench/program/tests/lib.sh"
CC=false

cat >'my list.scm' <<'END'
(define kept (make-vector (string->number (cadr (command-line))) 0))
(define (churn n) (when (> n 0) (make-vector 100 n) (request-done) (churn (- n 1))))
(churn 2000)
(write (list (cddr (command-line)) (read)))
(exit (if (member "fail" (command-line)) 7 0))
END
echo heard >input

expect_status 0 gclab scheme 'my list.scm' 1 --help -- --heap <input
expect_equal "$(cat "$out")" '(("--help" "--" "--heap") heard)'
expect_status 7 gclab scheme --collector marksweep:sweep=eager --check --stress 5000 'my list.scm' 1 fail <input
expect_status 0 gclab scheme --heap 3x --collector semispace 'my list.scm' 1000000 <input
if gclab scheme --heap 4M 'my list.scm' 1000000 <input 2>"$err"; then fail "8 MB fitted in a heap of 4M"; fi
expect_text 'memory' "$err"
expect_refusal 'cannot read' gclab scheme absent.scm
expect_refusal 'unknown collector' gclab scheme --collector best 'my list.scm'
expect_status 0 gclab scheme --check --help
expect_text 'usage: gclab scheme' "$out"

expect_run ok semispace 'my list.scm' --stdin input -- 1000000
expect_peak 8000000
expect_json '.requests == 2000 and .program.kind == "scheme"'
expect_run out_of_memory semispace 'my list.scm' --stdin input --heap 0.9x -- 1000000

# All of this list survives, so the collector that finds the peak promotes it without tracing.
cat >spike.scm <<'END'
(define (churn n) (do ((i 0 (+ i 1))) ((= i n)) (make-vector 4 i)))
(define (chain n) (let loop ((i 0) (rest '())) (if (= i n) rest (loop (+ i 1) (cons i rest)))))
(churn 20000)
(display (length (chain 600000)))
(churn 50000)
END
expect_run ok marksweep spike.scm --heap 32M
expect_peak 14400000

expect_status 0 gclab list --json
expect_json '[.workloads[] | select(.name | startswith("scheme-")) | .settings[0].name] == ["size", "size", "size", "size", "size", "size"]'
expect_run ok generational scheme-server:size=20
first=$(jq .checksum "$out")
expect_json '.workload_settings == {"size": 20} and .requests > 0'
expect_run ok generational scheme-server:size=20 --seed 2
expect_json ".checksum != $first"
expect_run out_of_memory semispace scheme-ledger --heap 1x
expect_json '.reason | test("status 3: ledger.scm:")'
