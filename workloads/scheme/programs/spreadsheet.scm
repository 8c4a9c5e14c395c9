;;; A service that recalculates spreadsheets, which die as cycles
;;; version: 1
;;; size: 1000
;;;
;;; Usage: spreadsheet.scm [SIZE [SEED]]
;;;
;;; Each request edits a cell and recalculates what depends on it, and some open a sheet in place of the
;;; oldest. Cells and their inputs point to each other, so a closed sheet is old garbage in cycles. Nearly
;;; every new object is a floating-point number or a pair that is stored into an old cell.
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

(define-record-type cell (make-cell formula inputs readers value) cell?
  (formula cell-formula set-cell-formula!)
  (inputs cell-inputs set-cell-inputs!)
  (readers cell-readers set-cell-readers!)
  (value cell-value set-cell-value!)) ; #f while it is stale

(define columns 4)
(define rows (+ 2 (min size 28)))
(define recalculated 0)

(define (value-of cell)
  (or (cell-value cell)
      (let ((value ((cell-formula cell))))
        (set! recalculated (+ recalculated 1))
        (set-cell-value! cell value)
        value)))

;;; Marks the cell and all that depends on it as stale, and adds them to the list.
(define (invalidate! cell stale)
  (cond ((cell-value cell)
         (set-cell-value! cell #f)
         (invalidate-all! (cell-readers cell) (cons cell stale)))
        (else stale)))

(define (invalidate-all! cells stale)
  (if (null? cells) stale (invalidate-all! (cdr cells) (invalidate! (car cells) stale))))

(define (without cell cells)
  (if (eq? (car cells) cell) (cdr cells) (cons (car cells) (without cell (cdr cells)))))

(define (enter! cell inputs formula)
  (for-each (lambda (input) (set-cell-readers! input (without cell (cell-readers input)))) (cell-inputs cell))
  (for-each (lambda (input) (set-cell-readers! input (cons cell (cell-readers input)))) inputs)
  (set-cell-inputs! cell inputs)
  (set-cell-formula! cell formula)
  (for-each value-of (reverse (invalidate! cell '()))))

;;; The first row has constants. Any other cell reads the one above it, and some read one more of that row.
(define (edit! sheet place)
  (let ((cell (vector-ref sheet place)) (amount (* 0.25 (inexact (random 400)))))
    (if (< place columns)
        (enter! cell '() (lambda () amount))
        (let ((above (vector-ref sheet (- place columns)))
              (other (vector-ref sheet (+ (- place columns (remainder place columns)) (random columns)))))
          (case (random 3)
            ((0) (enter! cell (list above) (lambda () (+ (* 0.75 (value-of above)) amount))))
            ((1) (enter! cell (list above) (lambda () (abs (- (value-of above) amount)))))
            (else (enter! cell (list above other)
                          (lambda () (* 0.5 (+ (value-of above) (value-of other)))))))))))

(define (open-sheet)
  (let ((sheet (make-vector (* rows columns))))
    (do ((place 0 (+ place 1))) ((= place (vector-length sheet)) sheet)
      (vector-set! sheet place (make-cell #f '() '() 0.0))
      (edit! sheet place))))

(define sheets (make-vector (quotient (+ (* 3 size) rows -1) rows)))
(do ((i 0 (+ i 1))) ((= i (vector-length sheets))) (vector-set! sheets i (open-sheet)))

(define opened 0)
(define checksum 0)

(define (answer-request number)
  (when (= (remainder number 25) 0)
    (vector-set! sheets (remainder opened (vector-length sheets)) (open-sheet))
    (set! opened (+ opened 1)))
  (let ((sheet (vector-ref sheets (random (vector-length sheets)))))
    (edit! sheet (random (vector-length sheet)))
    (let ((last (vector-ref sheet (- (vector-length sheet) 1))))
      (set! checksum (mix checksum (exact (floor (* 1000.0 (value-of last)))))))))

(define (report label n) (display label) (display " ") (display n) (newline))

(region-begins)
(do ((i 0 (+ i 1))) ((= i (* 12 size)))
  (answer-request i)
  (request-done))
(region-ends)
(report "opened" opened)
(report "recalculated" recalculated)
(report "digest" checksum)
