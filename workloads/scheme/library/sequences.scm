;;; Vectors, bytevectors, strings, characters, symbols and boxes.

(define (vector . elements) (list->vector elements))
(define make-vector (%with-default (length) (if #f #f) make-vector))
(define make-string (%with-default (length) #\space make-string))
(define make-bytevector (%with-default (length) 0 make-bytevector))
(define (vector-append . parts) (%concatenate-vectors parts))
(define (string-append . parts) (%concatenate-strings parts))
(define (bytevector-append . parts) (%concatenate-bytevectors parts))

(define vector-copy (%with-range (from) (vector-length from) vector-copy))
(define vector-copy! (%with-range (to at from) (vector-length from) vector-copy!))
(define vector-fill! (%with-range (to element) (vector-length to) vector-fill!))

(define string-copy (%with-range (from) (string-length from) string-copy))
(define string-copy! (%with-range (to at from) (string-length from) string-copy!))
(define string-fill! (%with-range (to element) (string-length to) string-fill!))

(define bytevector-copy (%with-range (from) (bytevector-length from) bytevector-copy))
(define bytevector-copy! (%with-range (to at from) (bytevector-length from) bytevector-copy!))
(define bytevector-fill! (%with-range (to element) (bytevector-length to) bytevector-fill!))
(define substring string-copy)

(define (%check-range start end length)
  (unless (<= (%count end) length) (%expected "an integer in range" end))
  (unless (<= (%count start) end) (%expected "an integer in range" start)))

(define-syntax %to-list
  (syntax-rules ()
    ((_ length element-at)
     (%with-range (from) (length from)
       (lambda (from start end)
         (%check-range start end (length from))
         (do ((i (- end 1) (- i 1)) (result '() (cons (element-at from i) result)))
             ((< i start) result)))))))

(define vector->list (%to-list vector-length vector-ref))
(define string->list (%to-list string-length string-ref))
(define %bytevector->list (%to-list bytevector-length bytevector-u8-ref))

(define-syntax %from-list
  (syntax-rules ()
    ((_ make put! elements)
     (do ((result (make (length elements))) (rest elements (cdr rest)) (i 0 (+ i 1)))
         ((null? rest) result)
       (put! result i (car rest))))))

(define (list->string chars) (%from-list make-string string-set! chars))
(define (string . chars) (list->string chars))
(define (bytevector . bytes) (%from-list make-bytevector bytevector-u8-set! bytes))
(define (string->vector . part) (list->vector (apply string->list part)))
(define (vector->string . part) (list->string (apply vector->list part)))
(define (string->utf8 . part) (string->utf8 (apply string-copy part)))
(define (utf8->string . part) (utf8->string (apply bytevector-copy part)))

(define (vector-map f . vectors) (list->vector (apply map f (map vector->list vectors))))
(define (string-map f . strings) (list->string (apply map f (map string->list strings))))

(define-syntax %for-each-element
  (syntax-rules ()
    ((_ length element-at)
     (case-lambda
       ((f a) (do ((end (length a)) (i 0 (+ i 1))) ((= i end)) (f (element-at a i))))
       ((f . all)
        (do ((end (apply min (map length all))) (i 0 (+ i 1))) ((= i end))
          (apply f (map (lambda (a) (element-at a i)) all))))))))

(define vector-for-each (%for-each-element vector-length vector-ref))
(define string-for-each (%for-each-element string-length string-ref))

(define (char-numeric? c) (if (digit-value c) #t #f))
(define char=? (%chained (a b) (= (char->integer a) (char->integer b))))
(define char-ci=? (%chained (a b) (char=? (char-foldcase a) (char-foldcase b))))
(define string=? (%chained (a b) (= (%compare-strings a b) 0)))
(define string-ci=? (%chained (a b) (string=? (string-foldcase a) (string-foldcase b))))
(define char<? (%chained (a b) (< (char->integer a) (char->integer b))))
(define char-ci<? (%chained (a b) (char<? (char-foldcase a) (char-foldcase b))))
(define string<? (%chained (a b) (< (%compare-strings a b) 0)))
(define string-ci<? (%chained (a b) (string<? (string-foldcase a) (string-foldcase b))))
(define char>? (%chained (a b) (> (char->integer a) (char->integer b))))
(define char-ci>? (%chained (a b) (char>? (char-foldcase a) (char-foldcase b))))
(define string>? (%chained (a b) (> (%compare-strings a b) 0)))
(define string-ci>? (%chained (a b) (string>? (string-foldcase a) (string-foldcase b))))
(define char<=? (%chained (a b) (<= (char->integer a) (char->integer b))))
(define char-ci<=? (%chained (a b) (char<=? (char-foldcase a) (char-foldcase b))))
(define string<=? (%chained (a b) (<= (%compare-strings a b) 0)))
(define string-ci<=? (%chained (a b) (string<=? (string-foldcase a) (string-foldcase b))))
(define char>=? (%chained (a b) (>= (char->integer a) (char->integer b))))
(define char-ci>=? (%chained (a b) (char>=? (char-foldcase a) (char-foldcase b))))
(define string>=? (%chained (a b) (>= (%compare-strings a b) 0)))
(define string-ci>=? (%chained (a b) (string>=? (string-foldcase a) (string-foldcase b))))

;; Of the changes of case that change a string's length, these know the sharp s and the dotted I.
(define (string-upcase text)
  (list->string (append-map (lambda (c) (if (eq? c #\xdf) '(#\S #\S) (list (char-upcase c)))) (string->list text))))
(define (%spell-out c convert) (if (eq? c #\x130) '(#\i #\x307) (list (convert c))))
(define (string-foldcase text)
  (list->string
   (append-map (lambda (c) (if (eq? (char-foldcase c) #\xdf) '(#\s #\s) (%spell-out c char-foldcase))) (string->list text))))
(define (string-downcase text)
  (define (letter-at? i) (and (< -1 i (string-length text)) (char-alphabetic? (string-ref text i))))
  (define (lower c i)
    (if (and (eq? c #\x3a3) (letter-at? (- i 1)) (not (letter-at? (+ i 1)))) '(#\x3c2) (%spell-out c char-downcase)))
  (list->string (append-map lower (string->list text) (iota (string-length text)))))

(define symbol=? (%chained (a b) (eq? (%checked symbol? "a symbol" a) (%checked symbol? "a symbol" b))))

(define %symbols-made 0)
(define (gensym . prefix)
  (set! %symbols-made (+ %symbols-made 1))
  (string->symbol (string-append " g" (number->string %symbols-made))))

(define (box contents) (%record 'box contents))
(define (box? x) (%record? x 'box))
(define (unbox x) (%field (%checked box? "a box" x) 1))
(define (set-box! x contents) (%set-field! (%checked box? "a box" x) 1 contents))
