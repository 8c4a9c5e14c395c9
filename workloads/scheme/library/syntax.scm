;;; The built-in library is compiled piece by piece, as a program needs it. So each definition is a macro, a
;;; procedure, a constant, or another name for one that is defined above it. A call whose number of operands
;;; suits a primitive of that name goes to the primitive. Programs cannot see names that start with %.

(define-syntax and
  (syntax-rules ()
    ((_) #t)
    ((_ test) test)
    ((_ test . rest) (if test (and . rest) #f))))

(define-syntax when
  (syntax-rules ()
    ((_ test . body) (if test (let () . body)))))

(define-syntax unless
  (syntax-rules ()
    ((_ test . body) (if test (if #f #f) (let () . body)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (if #f #f))
    ((_ (else . body)) (let () . body))
    ((_ (test)) test)
    ((_ (test) . rest) (or test (cond . rest)))
    ((_ (test => receiver) . rest) (let ((value test)) (if value (receiver value) (cond . rest))))
    ((_ (test . body) . rest) (if test (let () . body) (cond . rest)))))

(define-syntax case
  (syntax-rules ()
    ((_ key . clauses) (let ((value key)) (%case value . clauses)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ value) (if #f #f))
    ((_ value (else => receiver)) (receiver value))
    ((_ value (else . body)) (let () . body))
    ((_ value (data => receiver) . rest) (%case value (data (receiver value)) . rest))
    ((_ value ((datum ...) . body) . rest) (if (or (eqv? value 'datum) ...) (let () . body) (%case value . rest)))))

(define-syntax let*
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ (binding . rest) . body) (let (binding) (let* rest . body)))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name start . step) ...) (test . results) command ...)
     (let loop ((name start) ...)
       (if test
           (begin . results)
           (let () command ... (loop (begin name . step) ...)))))))

(define-syntax receive
  (syntax-rules ()
    ((_ formals producer . body) (call-with-values (lambda () producer) (lambda formals . body)))))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ ((formals producer) . rest) . body) (receive formals producer (let*-values rest . body)))))

(define-syntax let-values
  (syntax-rules ()
    ((_ (binding) . body) (let*-values (binding) . body))
    ((_ bindings . body) (%let-values bindings () . body))))

(define-syntax %let-values
  (syntax-rules ()
    ((_ () held . body) (let*-values held . body))
    ((_ ((formals producer) . rest) (held ...) . body)
     (let ((results producer)) (%let-values rest (held ... (formals results)) . body)))))

(define-syntax define-values
  (syntax-rules ()
    ((_ (name ...) producer) (%define-values (name ...) producer name ...))
    ((_ (name ... . rest) producer) (%define-values (name ... . rest) producer name ... rest))))

(define-syntax %define-values
  (syntax-rules ()
    ((_ formals producer name ...)
     (begin
       (define results (receive formals producer (vector #f name ...)))
       (define name (vector-ref results (%position name name ...)))
       ...))))

(define-syntax define-record-type
  (syntax-rules ()
    ((_ (type . options) . rest) (syntax-error "a record type cannot have a parent or options:" type))
    ((_ type constructor predicate (field . procedures) ...)
     (begin
       (define descriptor (%record 'record-type 'type))
       (define type descriptor)
       (%define-constructor descriptor constructor field ...)
       (%define-predicate descriptor predicate)
       (%define-field descriptor (%position field field ...) . procedures)
       ...))))

(define-syntax %define-constructor
  (syntax-rules ()
    ((_ type #f . fields) (begin))
    ((_ type (name given ...) field ...)
     (define (name given ...) (%position given field ...) ... (%record type (%if-among field given ...) ...)))
    ((_ type name . fields) (%define-constructor type (name . fields) . fields))))

(define-syntax %define-predicate
  (syntax-rules ()
    ((_ type #f) (begin))
    ((_ type name) (define (name object) (%record? object type)))))

(define-syntax %define-field
  (syntax-rules ()
    ((_ type position) (begin))
    ((_ type position accessor)
     (define (accessor record)
       (%blaming-caller (if (%record? record type) (%field record position) (%wrong-record 'accessor type record)))))
    ((_ type position accessor modifier)
     (begin
       (%define-field type position accessor)
       (define (modifier record value)
         (%blaming-caller
          (if (%record? record type) (%set-field! record position value) (%wrong-record 'modifier type record))))))))

(define-syntax delay-force
  (syntax-rules ()
    ((_ expression) (%promise #f (lambda () expression)))))

(define-syntax delay
  (syntax-rules ()
    ((_ expression) (%promise 'value (lambda () expression)))))

(define-syntax cons-stream
  (syntax-rules ()
    ((_ first rest) (cons first (delay rest)))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) . body) (%parameterize (list parameter ...) (list value ...) (lambda () . body)))))

(define-syntax guard
  (syntax-rules (else)
    ((_ (name clause ... (else . last)) . body)
     (%guard (lambda () . body) (lambda (name raise-again) (cond clause ... (else . last)))))
    ((_ (name clause ...) . body)
     (%guard (lambda () . body) (lambda (name raise-again) (cond clause ... (else (raise-again))))))))

(define-syntax assert
  (syntax-rules ()
    ((_ test . irritants) (or test (error "assertion failed:" 'test . irritants)))))

;; A procedure over part of a sequence, whose start and end may be left out.
(define-syntax %with-range
  (syntax-rules ()
    ((_ (operand ...) length procedure)
     (case-lambda
       ((operand ...) (procedure operand ... 0 length))
       ((operand ... start) (procedure operand ... start length))
       ((operand ... start end) (procedure operand ... start end))))))

;; A procedure whose last operand may be left out.
(define-syntax %with-default
  (syntax-rules ()
    ((_ (operand ...) default procedure)
     (case-lambda
       ((operand ...) (procedure operand ... default))
       ((operand ... last) (procedure operand ... last))))))

;; A comparison of any number of operands, from one of two.
(define-syntax %chained
  (syntax-rules ()
    ((_ (a b) test)
     (case-lambda
       ((a b) test)
       ((first . rest) (%all-in-order? (lambda (a b) test) first rest))))))

(define (%all-in-order? in-order? first rest)
  (when (null? rest) (in-order? first first))
  (let loop ((first first) (rest rest) (result #t))
    (if (null? rest) result (loop (car rest) (cdr rest) (and (in-order? first (car rest)) result)))))

;; An operation on any number of operands, from one on two.
(define-syntax %folded
  (syntax-rules ()
    ((_ operation clause ...)
     (case-lambda
       ((a b) (operation a b))
       clause ...
       ((first . rest)
        (let loop ((total first) (rest rest))
          (if (null? rest) total (loop (operation total (car rest)) (cdr rest)))))))))
