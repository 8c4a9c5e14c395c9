;;; A discrete-event simulation of parcels that pass through depots
;;; version: 1
;;; size: 1000
;;;
;;; Usage: simulation.scm [SIZE [SEED]]
;;;
;;; Each request is 50 events. An event is a closure that waits in a binary heap, and a parcel gathers stamps,
;;; each with a scanned label, until it is delivered. So most objects outlive a small nursery and die in no
;;; order, and the heap's vector takes many stores of old objects.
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

(define-record-type event (make-event time action) event?
  (time event-time)
  (action event-action))

(define-record-type parcel (make-parcel sent stamps stops-left) parcel?
  (sent parcel-sent)
  (stamps parcel-stamps set-parcel-stamps!)
  (stops-left parcel-stops-left set-parcel-stops-left!))

;;; The first parcel of a depot's queue is being sorted.
(define-record-type depot (make-depot number queue last-pair) depot?
  (number depot-number)
  (queue depot-queue set-depot-queue!)
  (last-pair depot-last-pair set-depot-last-pair!))

(define parcels (* 4 size))
(define now 0)

;;; The agenda. A parcel has one event at most.

(define agenda (make-vector (+ parcels 1) #f))
(define pending 0)

(define (rise! event place)
  (let ((parent (quotient place 2)))
    (cond ((and (> parent 0) (< (event-time event) (event-time (vector-ref agenda parent))))
           (vector-set! agenda place (vector-ref agenda parent))
           (rise! event parent))
          (else (vector-set! agenda place event)))))

;;; Moves the gap at `place` down to a leaf, and returns that leaf.
(define (sink-gap! place)
  (let ((left (* 2 place)))
    (if (> left pending)
        place
        (let ((child (if (and (< left pending)
                              (< (event-time (vector-ref agenda (+ left 1)))
                                 (event-time (vector-ref agenda left))))
                         (+ left 1)
                         left)))
          (vector-set! agenda place (vector-ref agenda child))
          (sink-gap! child)))))

(define (after delay action)
  (set! pending (+ pending 1))
  (rise! (make-event (+ now delay) action) pending))

(define (run-next-event!)
  (let ((next (vector-ref agenda 1)) (last (vector-ref agenda pending)))
    (vector-set! agenda pending #f)
    (set! pending (- pending 1))
    (when (> pending 0) (rise! last (sink-gap! 1)))
    (set! now (event-time next))
    ((event-action next))))

;;; The network.

(define depots (make-vector size))
(do ((i 0 (+ i 1))) ((= i (vector-length depots))) (vector-set! depots i (make-depot i '() #f)))

(define delivered 0)
(define checksum 0)

(define (send-parcel!) (ship! (make-parcel now '() (+ 1 (random 8)))))

(define (ship! parcel)
  (let ((depot (vector-ref depots (random (vector-length depots)))))
    (after (+ 100 (random 4000)) (lambda () (arrive! parcel depot)))))

(define (arrive! parcel depot)
  (let ((pair (list parcel)))
    (cond ((null? (depot-queue depot))
           (set-depot-queue! depot pair)
           (start-sorting! depot))
          (else (set-cdr! (depot-last-pair depot) pair)))
    (set-depot-last-pair! depot pair)))

(define (start-sorting! depot)
  (after (+ 100 (random 1000)) (lambda () (finish-sorting! depot))))

(define (finish-sorting! depot)
  (let ((parcel (car (depot-queue depot))))
    (set-depot-queue! depot (cdr (depot-queue depot)))
    (if (null? (depot-queue depot)) (set-depot-last-pair! depot #f) (start-sorting! depot))
    (set-parcel-stamps! parcel (cons (vector (depot-number depot) now (make-bytevector 160 0))
                                     (parcel-stamps parcel)))
    (set-parcel-stops-left! parcel (- (parcel-stops-left parcel) 1))
    (if (> (parcel-stops-left parcel) 0) (ship! parcel) (deliver! parcel))))

(define (deliver! parcel)
  (for-each (lambda (stamp) (set! checksum (mix checksum (+ (vector-ref stamp 0) (vector-ref stamp 1)))))
            (reverse (parcel-stamps parcel)))
  (set! checksum (mix checksum (- now (parcel-sent parcel))))
  (set! delivered (+ delivered 1))
  (send-parcel!))

(define (report label n) (display label) (display " ") (display n) (newline))

(do ((i 0 (+ i 1))) ((= i parcels)) (send-parcel!))
(region-begins)
(do ((i 0 (+ i 1))) ((= i (* 3 size)))
  (do ((j 0 (+ j 1))) ((= j 50)) (run-next-event!))
  (request-done))
(region-ends)
(report "delivered" delivered)
(report "time" now)
(report "digest" checksum)
