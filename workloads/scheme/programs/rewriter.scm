;;; A term rewriter, whose new terms all die within their request
;;; version: 1
;;; size: 1000
;;;
;;; Usage: rewriter.scm [SIZE [SEED]]
;;;
;;; Each request differentiates a formula from a library and simplifies it, by matching rules. The library
;;; lives to the end, all else dies within its request, and nothing is stored into an old object. This is the
;;; best case for a nursery.
(import (scheme base) (scheme cxr) (scheme process-context) (scheme write))

(cond-expand
  (gclab)
  (else (define (request-done) #f) (define (region-begins) #f) (define (region-ends) #f)))

(define (argument index default)
  (let ((given (if (< index (length (command-line))) (list-ref (command-line) index) default)))
    (let ((number (string->number given)))
      (if (and (exact-integer? number) (>= number 0)) number (error "not a whole number:" given)))))

(define size (max 1 (argument 1 "1000")))
(define state (+ 1 (modulo (argument 2 "1") 2147483646)))

(define (random n)
  (set! state (remainder (* state 48271) 2147483647))
  (remainder state n))

(define (mix hash n) (modulo (+ (* hash 31) n) 1000000007))

;;; A term is a number, a name or (OPERATOR TERM...). In a rule, a and b match any term, and m and n numbers.

(define rules
  '((d ((d x) 1) ((d y) 0) ((d n) 0)
       ((d (+ a b)) (+ (d a) (d b)))
       ((d (* a b)) (+ (* (d a) b) (* a (d b))))
       ((d (minus a)) (minus (d a)))
       ((d (sin a)) (* (d a) (cos a)))
       ((d (cos a)) (minus (* (d a) (sin a)))))
    (+ ((+ 0 a) a) ((+ a 0) a) ((+ m n) (sum m n)) ((+ a a) (* 2 a)) ((+ a (minus a)) 0))
    (* ((* 0 a) 0) ((* a 0) 0) ((* 1 a) a) ((* m n) (product m n)) ((* a n) (* n a))
       ((* (minus a) b) (minus (* a b))))
    (minus ((minus n) (product -1 n)) ((minus (minus a)) a))
    (sin ((sin 0) 0))
    (cos ((cos 0) 1) ((cos (minus a)) (cos a)))))

;;; Returns the bindings, extended, or #f.
(define (match pattern term bindings)
  (case pattern
    ((a b) (let ((bound (assq pattern bindings)))
             (if bound (and (equal? (cdr bound) term) bindings) (cons (cons pattern term) bindings))))
    ((m n) (and (number? term) (cons (cons pattern term) bindings)))
    (else (if (pair? pattern)
              (and (pair? term) (eq? (car pattern) (car term)) (match-all (cdr pattern) (cdr term) bindings))
              (and (eqv? pattern term) bindings)))))

(define (match-all patterns terms bindings)
  (if (or (null? patterns) (not bindings))
      bindings
      (match-all (cdr patterns) (cdr terms) (match (car patterns) (car terms) bindings))))

(define rewrites 0)

;;; The terms in `bindings` are in normal form, and so is the result.
(define (instantiate template bindings)
  (if (pair? template)
      (reduce (car template) (map (lambda (part) (instantiate part bindings)) (cdr template)))
      (let ((bound (assq template bindings))) (if bound (cdr bound) template))))

(define (reduce operator operands)
  (case operator
    ((sum) (+ (car operands) (cadr operands)))
    ((product) (remainder (* (car operands) (cadr operands)) 1000003))
    (else (try-rules (cdr (assq operator rules)) (cons operator operands)))))

(define (try-rules candidates term)
  (if (null? candidates)
      term
      (let ((bindings (match-all (cdaar candidates) (cdr term) '())))
        (cond (bindings (set! rewrites (+ rewrites 1))
                        (instantiate (cadar candidates) bindings))
              (else (try-rules (cdr candidates) term))))))

(define (make-up depth)
  (if (= depth 0)
      (case (random 4) ((0 1) 'x) ((2) 'y) (else (random 5)))
      (let ((first (make-up (- depth 1))))
        (case (random 7)
          ((0 1) (list '+ first (make-up (- depth 1))))
          ((2 3) (list '* first (make-up (- depth 1))))
          ((4) (list 'minus first))
          ((5) (list 'sin first))
          (else (list 'cos first))))))

(define (digest term hash)
  (cond ((number? term) (mix hash term))
        ((pair? term) (digest (cdr term) (digest (car term) hash)))
        (else (mix hash (case term ((x) 1) ((y) 2) ((+) 3) ((*) 4) ((sin) 5) ((cos) 6) (else 7))))))

(define library (make-vector (* 4 size)))
(do ((i 0 (+ i 1))) ((= i (vector-length library))) (vector-set! library i (make-up 4)))

(define checksum 0)

(define (answer-request)
  (let ((formula (vector-ref library (random (vector-length library)))))
    (set! checksum (digest (reduce 'd (list (instantiate formula '()))) checksum))))

(define (report label n) (display label) (display " ") (display n) (newline))

(region-begins)
(do ((i 0 (+ i 1))) ((= i (* 6 size)))
  (answer-request)
  (request-done))
(region-ends)
(report "rewrites" rewrites)
(report "digest" checksum)
