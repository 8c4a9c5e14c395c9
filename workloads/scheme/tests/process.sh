#!/bin/sh
# A program's errors, limits, files and exit status.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need_collectors generational

# usage: expect_output TEXT PROGRAM [OPTION...]
expect_output() {
    wanted=$1
    printf '%b' "$2" >a.scm
    shift 2
    expect_status 0 gclab scheme "$@" a.scm one 'two λ' </dev/null
    expect_equal "$(cat "$out")" "$wanted"
}

# usage: expect_error LINE_AND_TEXT PROGRAM
expect_error() {
    printf '%b' "$2" >a.scm
    expect_status 1 gclab scheme a.scm </dev/null
    expect_text "a.scm:$1" "$err"
}

repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { while (count-- > 0) printf "%s", text }'
}

expect_output '("a.scm" "one" "two λ")' '(write (command-line))'
expect_output '"a\nb"' '\0357\0273\0277; caf\0351\r\n(write "a\r\nb")\r\n'
expect_output '((1 "λ") #\a 255 #f)' '
    (with-output-to-file "f" (lambda () (write (list 1 "λ")) (display "a")))
    (call-with-port (open-binary-output-file "g") (lambda (port) (write-u8 255 port)))
    (define port (open-input-file "f"))
    (write (list (read port) (read-char port) (read-u8 (open-binary-input-file "g"))
                 (begin (delete-file "f") (file-exists? "f"))))'
mkdir shapes
echo '(define-library (shapes area) (export area) (import (scheme base)) (include-ci "body.scm"))' >shapes/area.sld
echo '(DEFINE (Area side) (* side side))' >shapes/body.scm
expect_output 9 '(import (scheme write) (shapes area)) (display (area 3))'
echo '(dynamic-wind list (lambda () (exit (read))) (lambda () (display "left")))' >a.scm
echo 7 | expect_status 7 gclab scheme a.scm
expect_text left "$out"

expect_error '3: car: expected a pair, but got: 5' '(define (f x)\r\n  (display x)\r\n  (car x))\r\n(f 5)'
expect_error '2: length: expected a list, but got: 5' '(define (f x)\n  (length x))\n(for-each f (list 5))'
expect_error '2: list-tail: expected a pair' '(define (f x)\n  (list-tail x 2))\n(for-each f (list 5))'
record='(define-record-type point (point x) point? (x x-of set-x!))'
expect_error '2: x-of: expected a record of type point' "$record (define (f p)\n (x-of p))\n(f 5)"
expect_error '2: set-x!: expected a record of type point' "$record\n(for-each set-x! '(5) '(6))"
expect_error '2: too hot: 99' '(define (stop . why)\n  (apply error why))\n(for-each stop (list "too hot:") (list 99))'
expect_error '2: hash-table-ref: there is no such key' '(define (f t)\n  (hash-table-ref t 1))\n(f (make-hash-table))'
expect_error '2: car: expected a pair' "\n(eval '(car 1) (interaction-environment))"
expect_error '2: this is called, and is not a procedure: 5' '\n(call/cc 5)'
expect_error '2: unbound variable: nowhere' '(list 1\n  nowhere)'
expect_error '2: too hot: 99 "x"' '\n(guard (e (#f 0)) (error "too hot:" 99 "x"))'
expect_error '2: uncaught exception: (1 1 1 ' "\n(raise '#0=(1 . #0#))"
expect_error '2: *: integer overflow' '(define (f n)\n  (if (= n 0) 1 (* n (f (- n 1)))))\n(f 25)'
expect_error '2: integer overflow' '(display "so far")\n(display 100000000000000000000)'
expect_text 'so far' "$out"
expect_error '1: integer overflow' '(define sign #x8000000000000000)\n(display "so far")\n(display sign)'
expect_text 'so far' "$out"
expect_error '1: complex numbers are not supported' '(display 1+2i)'
expect_error '2: this parenthesis is never closed' '\n(define (f)\n  (g)'
expect_error '2: unexpected )' '(f)\n)'
expect_error '1: the text is not in UTF-8' '(display "caf\0351")'
expect_error '2: malformed if' '\n(if)'
expect_error '1: there is no library no/such' '(import (no such))'
expect_error '1: a circular list is not code' '#0=(list . #0#)'
expect_error '1: the code is nested too deeply' '#0=(list #0#)'
expect_error '1: the code is nested too deeply' "$(repeat 200000 '(car ')1$(repeat 200000 ')')"
expect_error '1: the code is nested too deeply' '(define-syntax f (syntax-rules () ((_) (list (f))))) (f)'

# Depth is bounded by the heap, and a tail call takes none of it.
expect_output '#t' "(define x '$(repeat 100000 '(')$(repeat 100000 ')'))
    (display (equal? x (read (open-input-string (with-output-to-string (lambda () (write x)))))))"
expect_output 500 "(display (let* ((x 0) $(repeat 500 '(x (+ x 1))')) x))"
deep='(define (f n) (if (= n 0) 0 (+ 1 (f (- n 1))))) (display (f 1000000))'
expect_output 1000000 "$deep"
expect_status 3 gclab scheme --heap 4M a.scm
expect_text 'a.scm:1: out of memory' "$err"
expect_output 'done' "
    (define (f n) (cond ((= n 0) 'done) (else (and #t (or #f (when #t (case 1 ((1) (apply g n '())))))))))
    (define (g n) (call/cc (lambda (k) (call-with-values (lambda () (- n 1)) f))))
    (define (from n) (delay (cons n (from (+ n 1)))))
    (define (skip s n) (delay-force (if (= n 0) s (skip (cdr (force s)) (- n 1)))))
    (force (skip (from 0) 200000))
    (display (f 200000))" --heap 2M
expect_output 0 '
    (define (retry n) (guard (left (#t (if (= left 0) 0 (retry (- left 1))))) (raise n)))
    (display (retry 200000))' --heap 2M
expect_output 4999950000 '(display (apply + (iota 100000)))'
printf '(make-vector 1000000000000 0)' >a.scm
expect_status 3 gclab scheme a.scm
