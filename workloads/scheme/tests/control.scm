(include "check.scm")

(define (traced run)
  (let ((events '()))
    (run (lambda (event) (set! events (cons event events))))
    (reverse events)))

(define (count-down n) (if (= n 0) 0 (+ 1 (count-down (- n 1)))))
(define (leaves tree)
  (define return #f)
  (define (resume ignored)
    (let walk ((tree tree))
      (cond ((pair? tree) (for-each walk tree))
            (else (call/cc (lambda (k) (set! resume k) (return tree))))))
    (return 'done))
  (lambda () (call/cc (lambda (k) (set! return k) (resume #f)))))
(define setting (make-parameter 1 (lambda (x) (* 2 x))))

(check (count-down 12000) => 12000
       (call/cc (lambda (k) (let deep ((n 9000)) (if (= n 0) (k 'out) (+ 1 (deep (- n 1))))))) => out
       (let ((next (leaves '(1 (2 (3)) 4)))) (list (next) (next) (next) (next) (next))) => (1 2 3 4 done)
       (let ((k #f) (n 0)) (let ((v (map (lambda (x) (call/cc (lambda (c) (when (= x 2) (set! k c)) x))) '(1 2 3)))) (set! n (+ n 1)) (if (< n 3) (k (* 10 n)) v))) => (1 20 3)
       (call-with-values (lambda () (call/cc (lambda (k) (k 1 2)))) list) => (1 2)
       (call-with-values (lambda () (dynamic-wind list (lambda () (values)) list)) list) => ()
       (apply + 1 2 (iota 100)) => 4953
       (let ((all (list 1 2))) (eq? all (apply list all))) => #f
       (traced (lambda (note)
                 (let ((k #f) (again #t))
                   (dynamic-wind (lambda () (note 'in)) (lambda () (call/cc (lambda (c) (set! k c))) (note 'body)) (lambda () (note 'out)))
                   (when again (set! again #f) (k 0)))))
       => (in body out in body out)
       (traced (lambda (note) (guard (e (#t (note e))) (dynamic-wind list (lambda () (raise 'raised)) (lambda () (note 'out)))))) => (out raised)
       (with-exception-handler (lambda (e) 10) (lambda () (+ 1 (raise-continuable 'c)))) => 11
       (with-exception-handler (lambda (e) 10) (lambda () (guard (e (#f 0)) (+ 1 (raise-continuable 'c))))) => 11
       (with-exception-handler (lambda (e) 10) (lambda () (raise 'c))) => (error "a handler returned from")
       (guard (e ((assq 'b e) => cdr)) (guard (e ((assq 'a e))) (raise '((b . 2))))) => 2
       (guard (e (else (error-object-irritants e))) (error "bad" 1 2)) => (1 2)
       (guard (e ((file-error? e) 'file)) (open-input-file "/no/such/file")) => file
       (guard (e ((read-error? e) 'read)) (parsed "(1")) => read
       (list (setting) (parameterize ((setting 5)) (setting)) (guard (e (#t (setting))) (parameterize ((setting 7)) (raise 0)))) => (2 10 2)
       (let ((port (open-output-string))) (parameterize ((current-output-port port)) (display 1)) (get-output-string port)) => "1"
       (let* ((n 0) (p (delay (begin (set! n (+ n 1)) n)))) (list (force p) (force p) (force (make-promise 3)))) => (1 1 3)
       (force (let chain ((n 100)) (if (= n 0) (delay 'end) (delay-force (chain (- n 1)))))) => end)

(check (car 1) => (error "car: expected a pair, but got:")
       (map car 1) => (error "map: expected a list, but got:")
       (vector-ref (vector 1) -1) => (error "vector-ref: expected an index in range, but got:")
       (+ 'a 1) => (error "+: expected a number, but got:")
       (< 1 'a) => (error "<: expected a number, but got:")
       (1 2) => (error "this is called, and is not a procedure:")
       (count-down) => (error "count-down cannot be called with 0 arguments")
       (apply count-down 1) => (error "apply: expected a list, but got:")
       nowhere => (error "unbound variable:")
       (set! nowhere 1) => (error "unbound variable:"))

(check ((make-parameter 1) 2 3) => (error "a parameter takes no arguments")
       (guard (e (#t (written e))) (error "too hot:" 99 "x")) => "#<error too hot: 99 \"x\">")

(define (benchmarked run) (with-output-to-string (lambda () (run (lambda () (display "x") 5)))))

(check (benchmarked (lambda (thunk) (run-benchmark "a" thunk))) => "a\nx"
       (benchmarked (lambda (thunk) (run-benchmark "a" thunk 2))) => "a\nxx"
       (benchmarked (lambda (thunk) (run-benchmark "a" 3 thunk odd?))) => "a\nxxx"
       (benchmarked (lambda (thunk) (run-benchmark "a" 1 thunk even?))) => (error "the benchmark's result is wrong:"))

(finish)
