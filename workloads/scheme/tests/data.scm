(include "check.scm")

(define largest 4611686018427387903)
(define (overflows? thunk)
  (guard (e (#t (and (memq '|overflow:| (map string->symbol (words (error-object-message e)))) #t))) (thunk) #f))
(define (words text)
  (let loop ((chars (reverse (string->list text))) (all '(())))
    (cond ((null? chars) (map list->string all))
          ((eq? (car chars) #\space) (loop (cdr chars) (cons '() all)))
          (else (loop (cdr chars) (cons (cons (car chars) (car all)) (cdr all)))))))
(define-syntax overflowing (syntax-rules () ((_ form ...) (list (overflows? (lambda () form)) ...))))

(check (overflowing (+ largest 1) (- (- largest) 2) (* largest 2) (expt 2 62) (exact 1e19) (abs (- -1 largest))
                    (quotient (- -1 largest) -1) (arithmetic-shift 1 62) (string->number "4611686018427387904") (/ 1/3 largest))
       => (#t #t #t #t #t #t #t #t #t #t)
       (list (expt 2 61) (expt -2 -3) (expt 2. 3) (expt 0 0) (sqrt 16) (sqrt 1/4) (sqrt 2.25)) => (2305843009213693952 -1/8 8. 1 4 1/2 1.5)
       (list (/ 6 3) (/ 6 -4) (+ 1/2 1/3) (* 2/3 3/2) (exact .25) (inexact 1/8) (numerator .75)) => (2 -3/2 5/6 1 1/4 .125 3.)
       (map round '(5/2 7/2 -5/2 2.5 -1/3)) => (2 4 -2 2. 0)
       (list (floor -1/2) (ceiling -1/2) (truncate -3/2) (rationalize 3/10 1/10)) => (-1 0 -1 1/3)
       (list (modulo -7 2) (modulo 7 -2) (remainder -7 2) (quotient -7 2) (floor-quotient -7 2) (modulo -7. 2)) => (1 -1 -1 -3 -4 1.)
       (list (gcd) (gcd 12 -18) (lcm 4 6) (max 1 2. 3) (min 1 2) (- 0.) (abs -0.)) => (0 6 12 3. 1 -0. 0.)
       (list (= 9007199254740993 9007199254740992.) (< 1/3 .34) (< 1 2 2) (>= +nan.0 1) (eqv? 0. -0.) (eqv? 1 1.)) => (#f #t #f #f #f #f)
       (list (+ 1 .5) (- 1 .5) (- .5 1) (* 1/2 3.) (/ 1 4.)) => (1.5 .5 -.5 1.5 .25)
       (/ 1 0) => (error "/: division by zero")
       (sqrt -1) => (error "sqrt: complex numbers are not supported")
       (log -1) => (error "complex numbers are not supported")
       (map written '(.1 100. 1e21 1.5e-9 5e-324 1.7976931348623157e308 -inf.0 .30000000000000004))
       => ("0.1" "100.0" "1.0e21" "1.5e-9" "5.0e-324" "1.7976931348623157e308" "-inf.0" "0.30000000000000004")
       (map string->number '("#xff" "#e1.25" "#i1/2" "1e2" "-" "1/0" "." "1e" "+.5")) => (255 5/4 .5 100. #f #f #f #f .5)
       (map written (list 1e6 1e7 12345e3 .001 .0001 (cos 0) (cos 0.))) => ("1000000.0" "1.0e7" "12345000.0" "0.001" "1.0e-4" "1" "1.0")
       (number->string -255 16) => "-ff")

(define (nested depth) (do ((i 0 (+ i 1)) (x '() (list x))) ((= i depth) x)))

(check (map parsed '("#;a #|b #|c|# |# d" "#!fold-case ABC" "|a\\x41; b|" "#\\x3bb" "\"a\\  \r\n  b\"" "#u8(1 2)" "[1 . (2)]"))
       => (d abc |aA b| #\λ "ab" #u8(1 2) (1 2))
       (written '(|a b| || |1| "a\"\\\t" #\space #\a #u8(1) #() (1 . 2))) => "(|a b| || |1| \"a\\\"\\\\\\t\" #\\space #\\a #u8(1) #() (1 . 2))"
       (written (parsed "#0=(a #1=#(#1#) . #0#)")) => "#0=(a #1=#(#1#) . #0#)"
       (written (parsed "(#0=(a) #0#)")) => "((a) (a))"
       (call-with-output-string (lambda (port) (write-shared (parsed "(#0=(a) #0#)") port))) => "(#0=(a) #0#)"
       (list (equal? '#0=(1 2 . #0#) '#1=(1 2 1 2 . #1#)) (equal? '#2=(1 . #2#) '#3=(1 1 2 . #3#)) (list? '#4=(1 . #4#))) => (#t #f #f)
       (equal? (nested 200) (parsed (written (nested 200)))) => #t
       (let ((port (open-input-string "one\r\ntwo x"))) (list (read-line port) (read port) (read-string 5 port) (eof-object? (read-char port))))
       => ("one" two " x" #t)
       (let ((port (open-output-bytevector))) (write-u8 1 port) (write-bytevector #u8(2 3 4) port 1) (get-output-bytevector port)) => #u8(1 3 4)
       (let ((to (make-bytevector 3 0))) (list (read-bytevector! to (open-input-bytevector #u8(7)) 1) to)) => (1 #u8(0 7 0)))

(check (list (string-length "λx") (string->utf8 "λ") (utf8->string #u8(97 206 187) 1) (digit-value #\x664)) => (2 #u8(206 187) "λ" 4)
       (list (string-upcase "straße") (string-downcase "ΟΔΟΣ") (string-ci=? "Straße" "STRASSE") (string<? "a" "ab" "b")) => ("STRASSE" "οδος" #t #t)
       (let ((text (string-copy "abcde"))) (string-copy! text 1 text 0 3) (string-fill! text #\z 4) text) => "aabcz"
       (let ((all (vector 1 2 3 4))) (vector-copy! all 0 all 1) (vector-append all (vector-map + #(1 2) #(1)))) => #(2 3 4 4 2)
       (substring "abc" 2 1) => (error "string-copy: expected an integer in range, but got:")
       (list (append '(1) '(2) '() '(3) 4) (list-copy '(1 . 2)) (member 2. '(1 2) =) (assoc "b" '(("b" . 1)))) => ((1 2 3 . 4) (1 . 2) (2) ("b" . 1))
       (list (map + '(1 2) '(1 2 3) '#0=(1 . #0#)) (fold cons* '() '(a b) '(1 2)) (any < '(2 1) '(1 2))) => ((3 5) (b 2 a 1) #t)
       (sort '((2 . a) (1 . b) (2 . c) (1 . d)) (lambda (a b) (< (car a) (car b)))) => ((1 . b) (1 . d) (2 . a) (2 . c)))

(define keys (map list (iota 40)))
(define (table-of table) (for-each (lambda (key) (hash-table-set! table key (car key))) keys) table)

(check (equal? (hash-table-keys (table-of (make-hash-table eq?))) keys) => #t
       (list (hash-table-ref/default (table-of (make-hash-table eq?)) (list 3) #f) (hash-table-ref (table-of (make-hash-table)) (list 3))) => (#f 3)
       (let ((table (table-of (make-eq-hashtable)))) (for-each (lambda (key) (hashtable-delete! table key)) (cddr keys)) (hash-table->alist table))
       => (((0) . 0) ((1) . 1))
       (let ((table (make-hash-table string-ci=?))) (hash-table-set! table "a" 1) (hash-table-update! table "A" -) (hash-table->alist table)) => (("a" . -1))
       (let ((table (make-weak-key-hash-table))) (hash-table-set! table #f 1) (hash-table-set! table #f 2) (hash-table->alist table)) => ((#f . 2)))

(check (map string->number '("1d2" "1.5S1" "-2f-1" "1L0" "15##" "1#.#" "1.5#e1" "#e1#" "#x1d2")) => (100.0 15.0 -0.2 1.0 1500.0 10.0 15.0 10 466)
       (map string->number '("1d" "d2" "1#1" "1#.5" "+#.#" ".#")) => (#f #f #f #f #f #f)
       (written (string->symbol "1d2")) => "|1d2|"
       (string->number "#e-4611686018427387904.0") => -4611686018427387904
       (list (modulo -4.0 2) (remainder -4.0 2)) => (0.0 0.0)
       (list (expt -1.0 4611686018427387903) (expt -2.0 -3) (expt -2.0 2)) => (-1.0 -0.125 4.0)
       (map numerator '(5e-324 -0.75 6.0)) => (1.0 -3.0 6.0)
       (apply max '(a)) => (error "expected a number, but got:")
       (parsed "\"a\rb\r\nc\"") => "a\nb\nc")

(check (let ((cell (box 1))) (set-box! cell 2) (list (unbox cell) (box? cell) (box? (vector 1)))) => (2 #t #f))

(finish)
