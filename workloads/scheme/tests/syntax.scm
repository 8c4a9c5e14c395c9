(import (scheme base) (scheme lazy) (scheme eval) (prefix (scheme char) c:) (rename (scheme cxr) (caddr item-3)))
(include "check.scm")

(define-syntax swap! (syntax-rules () ((_ a b) (let ((held a)) (set! a b) (set! b held)))))
(define-syntax flatten (syntax-rules () ((_ (a ...) ...) '(a ... ...))))
(define-syntax pair-up (syntax-rules () ((_ (a b ...) ...) '((a b) ... ...))))
(define-syntax with-all (syntax-rules () ((_ a ...) '((a a ...) ...))))
(define-syntax ends (syntax-rules () ((_ a b ... c . d) '(a (b ...) c d))))
(define-syntax own-ellipsis (syntax-rules ::: () ((_ #(a :::)) '(a ::: ...))))
(define-syntax define-lister (syntax-rules () ((_ name) (define-syntax name (syntax-rules () ((_ x (... ...)) (list x (... ...))))))))
(define-lister lister)
(define-syntax arrow? (syntax-rules (=>) ((_ =>) #t) ((_ _) #f)))
(define-syntax define-counter
  (syntax-rules () ((_ name) (begin (define (name) (step!)) (define (step!) (set! n (+ n 1)) n) (define n 0)))))
(define-counter one)
(define-counter two)

(check (let ((held 1) (other 2)) (swap! held other) (list held other)) => (2 1)
       (let ((if list) (let 1)) (cond (#f 1) (#t 2))) => 2
       (let ((=> #f)) (cond (#t => 'ok))) => ok
       (let ((x 'outer)) (let-syntax ((m (syntax-rules () ((_) x)))) (let ((x 'inner)) (m)))) => outer
       (letrec-syntax ((all (syntax-rules () ((_) #t) ((_ a b ...) (if a (all b ...) #f))))) (all 1 2 #f)) => #f
       (flatten (1 2) () (3)) => (1 2 3)
       (pair-up (a 1 2) (b 3)) => ((a 1) (a 2) (b 3))
       (with-all 1 2) => ((1 1 2) (2 1 2))
       (ends 1 2 3 4 . 5) => (1 (2 3) 4 5)
       (own-ellipsis #(1 2)) => (1 2 ...)
       (lister 1 2) => (1 2)
       (list (arrow? =>) (let ((=> 1)) (arrow? =>))) => (#t #f)
       (list (one) (one) (two)) => (1 2 1))

(define-values (first-value . other-values) (values 1 2 3))

(check (list first-value other-values) => (1 (2 3))
       (let () (define-values (a b) (values 1 2)) (define-values () (values)) (+ a b)) => 3
       (let ((a 1) (b 2)) (let-values (((a b) (values b a)) (c (values a b))) (list a b c))) => (2 1 (1 2))
       (let*-values (((a b) (values 1 2)) ((c) (+ a b))) c) => 3
       (let-values (((a b) (values 1 2 3))) a) => (error "expected 2 values, but got 3")
       (let ((f (case-lambda ((a) 1) ((a b) 2) ((a . b) b)))) (list (f 0) (f 0 0) (f 0 1 2) (apply f '(0 0)))) => (1 2 (1 2) 2)
       (case (* 2 3) ((2 3) 'prime) ((6) => -) (else 'other)) => -6
       (case 2.5 ((2.5) 'float) (else => list)) => float
       (do ((i 0 (+ i 1)) (all '() (cons (lambda () i) all))) ((= i 3) (map (lambda (f) (f)) all))) => (2 1 0)
       (let loop ((a 1) (b 2) (n 3)) (if (= n 0) (list a b) (loop b a (- n 1)))) => (2 1)
       (let loop ((i 0) (all '())) (if (= i 2) (map (lambda (f) (f)) all) (loop (+ i 1) (cons (lambda () (set! i (+ i 10)) i) all)))) => (11 10)
       (let ((n 7)) (letrec ((e? (lambda (k) (if (= k n) #t (o? (+ k 1))))) (o? (lambda (k) (if (= k n) #f (e? (+ k 1)))))) (map e? '(0 1)))) => (#f #t)
       (letrec* ((a 1) (f (lambda () (+ a b))) (b (+ a 1))) (f)) => 3
       (letrec ((a b) (b 1)) a) => (error "a variable is used before its definition:")
       (let () (define (f) 1) (define (g) (f)) (set! f (lambda () 2)) (g)) => 2
       (let ((f -)) (define (run) (let ((g f)) (g (begin (set! f +) 1)))) (list (run) (run))) => (-1 1)
       (let ((x 1)) (let ((y x)) (set! x 2) (list x y))) => (2 1)
       `(1 ,@(list 2 3) #(,(+ 2 2)) . ,(+ 2 3)) => (1 2 3 #(4) . 5)
       `(a `(b ,(c ,(+ 1 2)))) => (a `(b ,(c 3)))
       (cond-expand ((and gclab (library (scheme base)) (not (library (no such)))) 'yes) (else 'no)) => yes
       (eval '(let ((x 2)) (* x 21)) (environment '(scheme base))) => 42
       (list (c:char-upcase #\a) (item-3 '(1 2 3))) => (#\A 3))

(define-record-type point (make-point y x) point? (x point-x set-point-x!) (y point-y) (label point-label))

(check (let ((p (make-point 1 2))) (set-point-x! p 5) (list (point-x p) (point-y p) (point? p) (point? 1) (vector? p))) => (5 1 #t #f #f)
       (let () (define-record-type link (link link) link? (link next)) (written (next (link (link 1))))) => "#<link>"
       (point-x 1) => (error "point-x: expected a record of type point, but got:")
       (let ((new (lambda () (define-record-type t (make) t?) (cons (make) t?)))) ((cdr (new)) (car (new)))) => #f)

(define-library (tests stack)
  (export push! (rename top peek) twice)
  (import (scheme base))
  (begin (define items '())
         (define (push! x) (set! items (cons x items)))
         (define (top) (car items))
         (define-syntax twice (syntax-rules () ((_ x) (begin (push! x) (push! (+ (top) x)))))))) 
(import (prefix (tests stack) stack-))

(check (begin (stack-twice 4) (stack-peek)) => 8)

;; The program's own definitions leave the library's alone.
(define (uses-later) (list (assq 1 2) (assert 3)))
(define (assq a b) 'mine)
(define (assert x) x)
(define built-in-cdar cdar)
(define (cdar x) (list (built-in-cdar x)))
(define (exact-square x) (square x))
(set! square (lambda (x) 'changed))

(check (uses-later) => (mine 3)
       (cdar '((1 . 2))) => (2)
       (exact-square 2) => changed
       (written "\n") => "\"\\n\"")

(finish)
