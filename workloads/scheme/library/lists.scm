;;; R7RS's lists, and the common part of SRFI 1.

(define (null? x) (eq? x '()))
(define (list . elements) elements)
(define (caar x) (car (car x)))
(define (cdar x) (cdr (car x)))
(define (caaar x) (car (car (car x))))
(define (caadr x) (car (cadr x)))
(define (cadar x) (cadr (car x)))
(define (caddr x) (car (cddr x)))
(define (cdaar x) (cdr (car (car x))))
(define (cdadr x) (cdr (cadr x)))
(define (cddar x) (cddr (car x)))
(define (cdddr x) (cdr (cddr x)))
(define (caaaar x) (car (car (car (car x)))))
(define (caaadr x) (car (car (cadr x))))
(define (caadar x) (car (cadr (car x))))
(define (caaddr x) (car (car (cddr x))))
(define (cadaar x) (cadr (car (car x))))
(define (cadadr x) (cadr (cadr x)))
(define (caddar x) (car (cddr (car x))))
(define (cadddr x) (cadr (cddr x)))
(define (cdaaar x) (cdr (car (car (car x)))))
(define (cdaadr x) (cdr (car (cadr x))))
(define (cdadar x) (cdr (cadr (car x))))
(define (cdaddr x) (cdr (car (cddr x))))
(define (cddaar x) (cddr (car (car x))))
(define (cddadr x) (cddr (cadr x)))
(define (cdddar x) (cdr (cddr (car x))))
(define (cddddr x) (cddr (cddr x)))
(define first car)
(define second cadr)
(define third caddr)
(define fourth cadddr)

(define (%at-end? rest) (if (pair? rest) #f (or (null? rest) (%expected "a list" rest))))
(define (%count k) (if (and (exact-integer? k) (>= k 0)) k (%expected "an exact integer that is not negative" k)))
(define (%splice-last first rest) (if (null? rest) first (cons first (%splice-last (car rest) (cdr rest)))))
(define (cons* first . rest) (%splice-last first rest))

(define make-list
  (%with-default (count) #f
    (lambda (count element)
      (do ((left (%count count) (- left 1)) (result '() (cons element result)))
          ((= left 0) result)))))

(define (list-tabulate count element-at)
  (do ((i (- (%count count) 1) (- i 1)) (result '() (cons (element-at i) result)))
      ((< i 0) result)))

(define iota
  (case-lambda
    ((count) (iota count 0 1))
    ((count start) (iota count start 1))
    ((count start step) (list-tabulate count (lambda (i) (+ start (* i step)))))))

;; Copies the pairs of `front`, and ends them with what `ending` makes of its end.
(define-syntax %copy-pairs
  (syntax-rules ()
    ((_ front (end) ending)
     (if (pair? front)
         (let ((head (list (car front))))
           (let loop ((last head) (end (cdr front)))
             (if (pair? end)
                 (let ((pair (list (car end))))
                   (set-cdr! last pair)
                   (loop pair (cdr end)))
                 (set-cdr! last ending)))
           head)
         (let ((end front)) ending)))))

(define (list-copy x) (%copy-pairs x (end) end))
(define (%append front back) (%copy-pairs front (end) (if (null? end) back (%expected "a list" end))))
(define (concatenate lists) (reduce %append '() (reverse lists)))
(define append
  (case-lambda
    ((a b) (%append a b))
    ((a b c) (%append a (%append b c)))
    (lists (concatenate lists))))

(define (%append! front back)
  (cond ((null? front) back)
        (else (set-cdr! (last-pair front) back)
              front)))
(define (append! . lists) (reduce %append! '() (reverse lists)))

(define (append-reverse front back)
  (if (%at-end? front) back (append-reverse (cdr front) (cons (car front) back))))
(define (reverse elements) (append-reverse elements '()))
(define reverse! reverse)

(define (list-tail elements k)
  (do ((left (%count k) (- left 1)) (rest elements (cdr rest)))
      ((= left 0) rest)))
(define drop list-tail)
(define (take elements k) (if (= (%count k) 0) '() (cons (car elements) (take (cdr elements) (- k 1)))))
(define list-head take)
(define (list-ref elements k) (car (list-tail elements k)))
(define (list-set! elements k element) (set-car! (list-tail elements k) element))
(define (last-pair elements) (if (pair? (cdr elements)) (last-pair (cdr elements)) elements))
(define (last elements) (car (last-pair elements)))

(define-syntax %find-tail
  (syntax-rules ()
    ((_ (element elements) test)
     (let loop ((rest elements))
       (cond ((%at-end? rest) #f)
             ((let ((element (car rest))) test) rest)
             (else (loop (cdr rest))))))))

(define (%car-or-false tail) (and tail (car tail)))
(define (find-tail suits? elements) (%find-tail (x elements) (suits? x)))
(define (find suits? elements) (%car-or-false (find-tail suits? elements)))
(define (memv sought elements) (%find-tail (x elements) (eqv? sought x)))
(define (assv key entries) (%car-or-false (%find-tail (entry entries) (eqv? key (car entry)))))
(define member
  (case-lambda
    ((sought elements) (%find-tail (x elements) (equal? sought x)))
    ((sought elements same?) (%find-tail (x elements) (same? sought x)))))
(define assoc
  (case-lambda
    ((key entries) (%car-or-false (%find-tail (entry entries) (equal? key (car entry)))))
    ((key entries same?) (%car-or-false (%find-tail (entry entries) (same? key (car entry)))))))

(define (%any-at-end? lists) (and (pair? lists) (or (%at-end? (car lists)) (%any-at-end? (cdr lists)))))

;; It changes no pair, so a continuation may return to it again.
(define map
  (case-lambda
    ((f a) (if (%at-end? a) '() (cons (f (car a)) (map f (cdr a)))))
    ((f a b) (if (or (%at-end? a) (%at-end? b)) '() (cons (f (car a) (car b)) (map f (cdr a) (cdr b)))))
    ((f first . others)
     (let loop ((lists (cons first others)))
       (if (%any-at-end? lists) '() (cons (apply f (map car lists)) (loop (map cdr lists))))))))
(define map-in-order map)

(define for-each
  (case-lambda
    ((f a) (do ((a a (cdr a))) ((%at-end? a)) (f (car a))))
    ((f a b) (do ((a a (cdr a)) (b b (cdr b))) ((or (%at-end? a) (%at-end? b))) (f (car a) (car b))))
    ((f first . others)
     (do ((lists (cons first others) (map cdr lists))) ((%any-at-end? lists)) (apply f (map car lists))))))

(define (zip . lists) (apply map list lists))
(define (append-map f . lists) (concatenate (apply map f lists)))
(define (filter-map f . lists) (filter values (apply map f lists)))
(define (count suits? . lists) (length (apply filter-map suits? lists)))

(define fold
  (case-lambda
    ((f total a) (do ((a a (cdr a)) (total total (f (car a) total))) ((%at-end? a) total)))
    ((f total . lists) (fold (lambda (row total) (apply f (append row (list total)))) total (apply zip lists)))))
(define fold-left
  (case-lambda
    ((f total a) (fold (lambda (x total) (f total x)) total a))
    ((f total . lists) (fold (lambda (row total) (apply f total row)) total (apply zip lists)))))
(define fold-right
  (case-lambda
    ((f total a) (fold f total (reverse a)))
    ((f total . lists) (fold-right (lambda (row total) (apply f (append row (list total)))) total (apply zip lists)))))
(define (reduce f identity elements) (if (null? elements) identity (fold f (car elements) (cdr elements))))

;; A search of one list, which takes several by making a list of their rows.
(define-syntax %searching
  (syntax-rules ()
    ((_ (suits? elements) search)
     (lambda (suits? elements . others)
       (let ((suits? (if (null? others) suits? (lambda (row) (apply suits? row))))
             (elements (if (null? others) elements (apply zip elements others))))
         search)))))

(define any
  (%searching (suits? elements)
    (let loop ((rest elements))
      (and (not (%at-end? rest)) (or (suits? (car rest)) (loop (cdr rest)))))))
(define every
  (%searching (suits? elements)
    (let loop ((rest elements) (result #t))
      (if (or (not result) (%at-end? rest)) result (loop (cdr rest) (suits? (car rest)))))))
(define list-index
  (%searching (suits? elements)
    (let loop ((rest elements) (i 0))
      (cond ((%at-end? rest) #f)
            ((suits? (car rest)) i)
            (else (loop (cdr rest) (+ i 1)))))))

(define (filter keep? elements)
  (cond ((%at-end? elements) '())
        ((keep? (car elements)) (cons (car elements) (filter keep? (cdr elements))))
        (else (filter keep? (cdr elements)))))
(define (remove drop? elements) (filter (lambda (x) (not (drop? x))) elements))
(define (partition keep? elements)
  (let loop ((rest elements) (kept '()) (dropped '()))
    (cond ((%at-end? rest) (values (reverse kept) (reverse dropped)))
          ((keep? (car rest)) (loop (cdr rest) (cons (car rest) kept) dropped))
          (else (loop (cdr rest) kept (cons (car rest) dropped))))))
(define delete
  (%with-default (unwanted elements) equal?
    (lambda (unwanted elements same?) (remove (lambda (x) (same? unwanted x)) elements))))
(define delete-duplicates
  (%with-default (elements) equal?
    (lambda (elements same?)
      (reverse (fold (lambda (x kept) (if (any (lambda (y) (same? y x)) kept) kept (cons x kept))) '() elements)))))

(define (list-sort less? elements)
  (define (merge a b merged)
    (cond ((null? a) (append-reverse merged b))
          ((null? b) (append-reverse merged a))
          ((less? (car b) (car a)) (merge a (cdr b) (cons (car b) merged)))
          (else (merge (cdr a) b (cons (car a) merged)))))
  (let sort-first ((count (length elements)) (elements elements))
    (if (< count 2)
        (take elements count)
        (let ((half (quotient count 2)))
          (merge (sort-first half elements) (sort-first (- count half) (list-tail elements half)) '())))))

(define (sort sequence less?)
  (cond ((procedure? sequence) (sort less? sequence))
        ((vector? sequence) (list->vector (list-sort less? (vector->list sequence))))
        (else (list-sort less? sequence))))
