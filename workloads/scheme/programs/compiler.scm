;;; A compiler of four passes, whose trees die young and whose code dies in mid-life
;;; version: 1
;;; size: 1000
;;;
;;; Usage: compiler.scm [SIZE [SEED]]
;;;
;;; Each request makes up a function and takes it through four passes. Each pass's tree dies after the next
;;; pass, and the code waits in its module until a newer module takes that one's place. So most objects die
;;; young, the rest die together in mid-life, and there are few stores.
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

;;; Source: number | name | (OPERATOR a b) | (if a b c) | (let name a b) | (lambda name a) | (call f a)

(define names '#(a b c d e f g h))
(define operators '#(+ - * <))

(define (make-up depth scope)
  (define (part) (make-up (- depth 1) scope))
  (define (part-with name) (make-up (- depth 1) (cons name scope)))
  (if (= depth 0)
      (if (= (random 3) 0) (random 10) (list-ref scope (random (length scope))))
      (let ((name (vector-ref names (random 8))))
        (case (random 8)
          ((0) (let* ((test (part)) (yes (part)) (no (part))) (list 'if test yes no)))
          ((1 2) (let* ((value (part)) (body (part-with name))) (list 'let name value body)))
          ((3) (let* ((body (part-with name)) (value (part))) (list 'call (list 'lambda name body) value)))
          (else (let* ((operator (vector-ref operators (random 4))) (left (part)) (right (part)))
                  (list operator left right)))))))

;;; Pass 1 gives each binding a variable of its own, and counts its uses.

(define-record-type variable (make-variable name uses) variable?
  (name variable-name)
  (uses variable-uses set-variable-uses!))

(define (rename form scope)
  (cond ((number? form) form)
        ((symbol? form)
         (let ((found (cdr (assq form scope))))
           (set-variable-uses! found (+ (variable-uses found) 1))
           found))
        ((memq (car form) '(let lambda))
         (let* ((fresh (make-variable (cadr form) 0))
                (inner (cons (cons (cadr form) fresh) scope)))
           (if (eq? (car form) 'let)
               (list 'let fresh (rename (caddr form) scope) (rename (cadddr form) inner))
               (list 'lambda fresh (rename (caddr form) inner)))))
        (else (cons (car form) (map (lambda (part) (rename part scope)) (cdr form))))))

;;; Pass 2 folds constants and drops bindings that nothing uses.

(define (operate operator a b)
  (case operator
    ((+) (+ a b))
    ((-) (- a b))
    ((*) (modulo (* a b) 65536))
    (else (if (< a b) 1 0))))

(define (fold form known)
  (if (pair? form)
      (case (car form)
        ((let) (let ((bound (cadr form)) (value (fold (caddr form) known)))
                 (cond ((= (variable-uses bound) 0) (fold (cadddr form) known))
                       ((pair? value) (list 'let bound value (fold (cadddr form) known)))
                       (else (fold (cadddr form) (cons (cons bound value) known))))))
        ((lambda) (list 'lambda (cadr form) (fold (caddr form) known)))
        ((if) (let ((test (fold (cadr form) known)))
                (if (number? test)
                    (fold (if (= test 0) (cadddr form) (caddr form)) known)
                    (list 'if test (fold (caddr form) known) (fold (cadddr form) known)))))
        (else (let ((a (fold (cadr form) known)) (b (fold (caddr form) known)))
                (if (and (number? a) (number? b)) (operate (car form) a b) (list (car form) a b)))))
      (let ((value (assq form known))) (if value (cdr value) form))))

;;; Pass 3 names every intermediate result. `next` makes the rest of the function.

(define (flatten form next)
  (if (pair? form)
      (case (car form)
        ((let) (flatten (caddr form)
                        (lambda (value) (list 'let (cadr form) value (flatten (cadddr form) next)))))
        ((lambda) (next (list 'lambda (cadr form) (flatten (caddr form) values))))
        ((if) (flatten-to-atom
               (cadr form)
               (lambda (test)
                 (next (list 'if test (flatten (caddr form) values) (flatten (cadddr form) values))))))
        (else (flatten-to-atom
               (cadr form)
               (lambda (a) (flatten-to-atom (caddr form) (lambda (b) (next (list (car form) a b))))))))
      (next form)))

(define (flatten-to-atom form next)
  (flatten form
           (lambda (value)
             (if (pair? value)
                 (let ((temporary (make-variable 'temporary 1)))
                   (list 'let temporary value (next temporary)))
                 (next value)))))

;;; Pass 4 emits code for a machine with an accumulator and a frame, in front of `rest`.

(define (operand atom frame)
  (if (number? atom) atom (list (length (memq atom frame)))))

(define (emit form frame rest)
  (if (pair? form)
      (case (car form)
        ((let) (emit (caddr form) frame
                     (cons (vector 'save (length frame)) (emit (cadddr form) (cons (cadr form) frame) rest))))
        ((lambda) (cons (vector 'close (emit (caddr form) (cons (cadr form) frame) '())) rest))
        ((if) (cons (vector 'branch (operand (cadr form) frame)
                            (emit (caddr form) frame '()) (emit (cadddr form) frame '()))
                    rest))
        (else (cons (vector (car form) (operand (cadr form) frame) (operand (caddr form) frame)) rest)))
      (cons (vector 'load (operand form frame)) rest)))

(define (compile-function)
  (let ((source (list 'lambda 'a (make-up 4 '(a)))))
    (emit (flatten (fold (rename source '()) '()) values) '() '())))

;;; The build keeps its newest modules.

(define modules (make-vector 8 '()))
(define functions-per-module (quotient (+ size 3) 4))
(define functions 0)

(define (build-module! number)
  (vector-set! modules number '())
  (do ((i 0 (+ i 1))) ((= i functions-per-module))
    (vector-set! modules number (cons (compile-function) (vector-ref modules number)))
    (set! functions (+ functions 1))
    (request-done)))

(define (digest code hash)
  (cond ((number? code) (mix hash code))
        ((symbol? code) (mix hash (char->integer (string-ref (symbol->string code) 0))))
        ((vector? code) (digest (vector->list code) hash))
        ((pair? code) (digest (cdr code) (digest (car code) hash)))
        (else (mix hash 0))))

(define (report label n) (display label) (display " ") (display n) (newline))

(region-begins)
(do ((i 0 (+ i 1))) ((= i 24)) (build-module! (remainder i 8)))
(region-ends)
(report "functions" functions)
(report "digest" (digest (vector-ref modules 7) (digest (vector-ref modules 0) 0)))
