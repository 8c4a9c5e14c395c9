;;; For the tests to include. A test ends with (finish).

(define checks 0)
(define failures 0)

(define (judge form expected found)
  (set! checks (+ checks 1))
  (unless (equal? expected found)
    (set! failures (+ failures 1))
    (for-each (lambda (label x) (display label) (write x)) '("FAILED " "\n  expected " "\n  found    ") (list form expected found))
    (newline)))

(define (outcome thunk)
  (guard (e ((error-object? e) (list 'error (error-object-message e))))
    (thunk)))

;; (check FORM => DATUM ...)
(define-syntax check
  (syntax-rules (=>)
    ((_) (begin))
    ((_ form => expected . rest) (begin (judge 'form 'expected (outcome (lambda () form))) (check . rest)))))

(define (written x) (call-with-output-string (lambda (port) (write x port))))
(define (parsed text) (read (open-input-string text)))

(define (finish)
  (for-each display (list checks " checks, " failures " failed\n"))
  (exit (= failures 0)))
