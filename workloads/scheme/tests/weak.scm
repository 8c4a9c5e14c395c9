;;; For precise tracing collectors.
(include "check.scm")

(define kept (map list (iota 10)))
(define table (make-weak-key-hash-table))
(for-each (lambda (key) (hash-table-set! table key (list key))) (append kept (map list (iota 30))))
(collect-garbage)

;; A frame holds on to nothing that it will not read again.
(define (dies-while-waiting? key)
  (let ((watcher (make-ephemeron key key)))
    (for-each (lambda (ignored) (collect-garbage)) '(1))
    (ephemeron-broken? watcher)))

(check (hash-table-size table) => 10
       (equal? (hash-table-values table) (map list kept)) => #t
       (map dies-while-waiting? (list (car kept))) => (#f)
       (dies-while-waiting? (list 1)) => #t)

(finish)
