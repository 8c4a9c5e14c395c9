;;; Continuations, exceptions, parameters, promises and the process.

(define (not x) (if x #f #t))
(define (boolean? x) (or (eq? x #t) (eq? x #f)))
(define boolean=? (%chained (a b) (eq? (%checked boolean? "a boolean" a) (%checked boolean? "a boolean" b))))
(define (void . ignored) (if #f #f))
(define (%checked suits? expected x) (if (suits? x) x (%expected expected x)))

(define apply
  (case-lambda
    ((f operands) (apply f operands))
    ((f first . rest) (apply f (%splice-last first rest)))))

(define (values . results)
  (if (and (pair? results) (null? (cdr results))) (car results) (%list->values results)))

(define (call-with-values producer consumer)
  (let ((results (producer)))
    (if (%values? results) (apply consumer (%slots->list results)) (consumer results))))

;; The calls of dynamic-wind that are under way, innermost first. Each is #(before after depth handlers).
(define %winds '())
(define %handlers '())

(define (%wind-depth winds) (if (null? winds) 0 (vector-ref (car winds) 2)))

(define (dynamic-wind before thunk after)
  (before)
  (let ((outer %winds))
    (set! %winds (cons (vector before after (+ (%wind-depth outer) 1) %handlers) outer))
    (let ((results (thunk)))
      (set! %winds outer)
      (after)
      results)))

(define (%wind-to! target)
  (define (run! winds index)
    (set! %handlers (vector-ref (car winds) 3))
    ((vector-ref (car winds) index)))
  (cond ((eq? %winds target))
        ((> (%wind-depth %winds) (%wind-depth target))
         (let ((left %winds))
           (set! %winds (cdr left))
           (run! left 1)
           (%wind-to! target)))
        (else (%wind-to! (cdr target))
              (run! target 0)
              (set! %winds target))))

(define (call-with-current-continuation receiver)
  (let ((frames (%continuation)) (winds %winds) (handlers %handlers))
    (define (resume results)
      (unless (eq? %winds winds) (%wind-to! winds))
      (set! %handlers handlers)
      (%resume frames results))
    (receiver (case-lambda
                ((result) (resume result))
                (results (resume (%list->values results)))))))
(define call/cc call-with-current-continuation)
(define call-with-escape-continuation call-with-current-continuation)

(define (%with-handlers handlers thunk)
  (let ((outer %handlers))
    (set! %handlers handlers)
    (let ((results (thunk)))
      (set! %handlers outer)
      results)))

(define (with-exception-handler handler thunk)
  (%with-handlers (cons (%checked procedure? "a procedure" handler) %handlers) thunk))

(define (raise-continuable raised)
  (let ((handlers %handlers))
    (if (null? handlers)
        (%report-uncaught raised)
        (%with-handlers (cdr handlers) (lambda () ((car handlers) raised))))))

(define (raise raised)
  (raise-continuable raised)
  (set! %handlers (cdr %handlers))
  (%fail 'error "a handler returned from" (list raised) (if (error-object? raised) (%field raised 4) (%site))))

;; Each way out of `body` hands the guard a thunk to go on with.
(define (%guard body choose)
  ((call/cc
    (lambda (to-guard)
      (let ((results (with-exception-handler
                      (lambda (raised)
                        ((call/cc
                          (lambda (to-handler)
                            (define (raise-again) (to-handler (lambda () (raise-continuable raised))))
                            (to-guard (lambda () (choose raised raise-again)))))))
                      body)))
        (lambda () results))))))

(define (%fail kind message irritants site) (raise (%record 'error kind message irritants site)))
(define (error message . irritants) (%fail 'error message irritants (%site)))
(define (error-object? x) (%record? x 'error))
(define error? error-object?)
(define (error-object-message e) (%field (%checked error-object? "an error object" e) 2))
(define (error-object-irritants e) (%field (%checked error-object? "an error object" e) 3))
(define (read-error? x) (and (error-object? x) (eq? (%field x 1) 'read)))
(define (file-error? x) (and (error-object? x) (eq? (%field x 1) 'file)))

(define (%wrong-record who type found)
  (error (string-append (symbol->string who) ": expected a record of type " (symbol->string (%field type 1)) ", but got:")
         found))

(define (%report-uncaught raised)
  (let ((port (%standard-port 2)) (site (if (error-object? raised) (%field raised 4) (%site))))
    (if (= site 0)
        (write-string "scheme" port)
        (for-each (lambda (x) (display x port)) (list (%site-file site) ":" (bitwise-and site #xffffffff))))
    (write-string ": " port)
    (cond ((error-object? raised) (%print-error raised port))
          (else (write-string "uncaught exception: " port)
                (%write-briefly raised port)))
    (newline port)
    (%exit 1)))

(define make-parameter
  (%with-default (value) values
    (lambda (value convert)
      (let ((value (convert value)))
        (case-lambda
          (() value)
          ((request operand)
           (case request
             ((%convert) (convert operand))
             ((%set!) (set! value operand))
             (else (error "a parameter takes no arguments")))))))))

(define (%parameterize parameters given body)
  (let ((held (map (lambda (parameter value) (parameter '%convert value)) parameters given)))
    (define (swap!)
      (let ((current (map (lambda (parameter) (parameter)) parameters)))
        (for-each (lambda (parameter value) (parameter '%set! value)) parameters held)
        (set! held current)))
    (dynamic-wind swap! body swap!)))

;; Promises that stand for each other share a pair of a state and its contents. The state is #t for a value,
;; `value` for a thunk that gives one, and #f for a thunk that gives another promise.
(define (%promise state contents) (%record 'promise (cons state contents)))
(define (promise? x) (%record? x 'promise))
(define (make-promise x) (if (promise? x) x (%promise #t x)))

(define (force promise)
  (cond ((not (promise? promise)) promise)
        ((eq? (car (%field promise 1)) #t) (cdr (%field promise 1)))
        (else
         (let* ((state (car (%field promise 1))) (result ((cdr (%field promise 1)))) (shared (%field promise 1)))
           (cond ((eq? (car shared) #t))
                 (state (set-car! shared #t)
                        (set-cdr! shared result))
                 (else (let ((other (%field (%checked promise? "a promise" result) 1)))
                         (set-car! shared (car other))
                         (set-cdr! shared (cdr other))
                         (%set-field! result 1 shared))))
           (force promise)))))

;; The compiler takes text, so only what can be written can be evaluated.
(define (eval form . environment)
  ((%compile-string (call-with-output-string (lambda (port) (write form port))))))
(define (load path . environment) ((%compile-file path)))
(define (environment . libraries) (%record 'environment))
(define interaction-environment environment)
(define scheme-report-environment environment)
(define null-environment environment)

(define (%run program)
  (program)
  (%exit 0))

(define (%exit-with status) (%exit (cond ((exact-integer? status) status) (status 0) (else 1))))
(define emergency-exit (%with-default () #t %exit-with))
(define exit (%with-default () #t (lambda (status) (%wind-to! '()) (%exit-with status))))

(define (features) (map string->symbol (%features)))
(define (jiffies-per-second) 1000000)

(define (get-environment-variables)
  (map (lambda (entry)
         (let ((end (or (list-index (lambda (c) (eq? c #\=)) (string->list entry)) (string-length entry))))
           (cons (substring entry 0 end) (string-copy entry (min (+ end 1) (string-length entry))))))
       (%environment)))

(define (get-environment-variable name)
  (cond ((assoc name (get-environment-variables)) => cdr)
        (else #f)))

(define (collect-garbage) (%collect))
(define gc collect-garbage)
