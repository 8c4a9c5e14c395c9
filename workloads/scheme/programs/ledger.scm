;;; A bank's ledger in a persistent tree, with snapshots
;;; version: 1
;;; size: 1000
;;;
;;; Usage: ledger.scm [SIZE [SEED]]
;;;
;;; Each request makes five transfers, each by copying two paths of the tree, and audits a snapshot. Nodes near
;;; the top die at once and those near the leaves live long, so lifetimes spread over every scale. Old objects
;;; die all the time, though next to nothing is stored into one.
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

(define-record-type node (make-node key account left right) node?
  (key node-key)
  (account node-account)
  (left node-left)
  (right node-right))

(define-record-type account (make-account balance entries) account?
  (balance account-balance)
  (entries account-entries))

(define accounts (* 16 size))

(define (open-accounts low high)
  (and (< low high)
       (let ((middle (quotient (+ low high) 2)))
         (make-node middle (make-account 1000 '())
                    (open-accounts low middle) (open-accounts (+ middle 1) high)))))

(define (look-up tree key)
  (cond ((< key (node-key tree)) (look-up (node-left tree) key))
        ((> key (node-key tree)) (look-up (node-right tree) key))
        (else (node-account tree))))

(define (update tree key change)
  (let ((here (node-key tree)) (account (node-account tree)) (left (node-left tree)) (right (node-right tree)))
    (cond ((< key here) (make-node here account (update left key change) right))
          ((> key here) (make-node here account left (update right key change)))
          (else (make-node here (change account) left right)))))

;;; An account keeps its last two entries.
(define (post tree key amount other)
  (update tree key
          (lambda (account)
            (let ((earlier (account-entries account)))
              (make-account (+ (account-balance account) amount)
                            (cons (cons other amount) (if (null? earlier) '() (list (car earlier)))))))))

(define refused 0)

;;; An overdraft undoes the transfer, which takes no more than going on with the old tree.
(define (transfer tree)
  (let* ((from (random accounts)) (to (random accounts)) (amount (random 600))
         (changed (post (post tree from (- amount) to) to amount from)))
    (cond ((>= (account-balance (look-up changed from)) 0) changed)
          (else (set! refused (+ refused 1)) tree))))

(define (total tree)
  (if tree (+ (account-balance (node-account tree)) (total (node-left tree)) (total (node-right tree))) 0))

(define current (open-accounts 0 accounts))
(define snapshots (make-vector 4 current))
(define snapshot-interval (quotient (+ size 9) 10))
(define checksum 0)

(define (answer-request number)
  (do ((i 0 (+ i 1))) ((= i 5)) (set! current (transfer current)))
  (when (= (remainder number snapshot-interval) 0)
    (vector-set! snapshots (remainder (quotient number snapshot-interval) 4) current))
  (let* ((snapshot (vector-ref snapshots (random 4))) (account (look-up snapshot (random accounts))))
    (set! checksum (mix checksum (apply + (account-balance account) (map car (account-entries account)))))))

(define (report label n) (display label) (display " ") (display n) (newline))

(region-begins)
(do ((i 0 (+ i 1))) ((= i (* 8 size)))
  (answer-request i)
  (request-done))
(region-ends)
(report "refused" refused)
(report "total" (total current))
(report "digest" checksum)
