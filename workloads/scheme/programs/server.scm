;;; A web server with a cache of pages
;;; version: 1
;;; size: 1000
;;;
;;; Usage: server.scm [SIZE [SEED]]
;;;
;;; Each request is a connection that asks for five pages. A hit moves its entry to the front of a doubly
;;; linked ring, and a miss renders the page and evicts the oldest. So most bytes are in strings, replies die
;;; at once, pages die in mid-life or never, and old objects often point to young ones.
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

(define-record-type entry (make-entry path hash page newer older) entry?
  (path entry-path)
  (hash entry-hash)
  (page entry-page)
  (newer entry-newer set-entry-newer!)
  (older entry-older set-entry-older!))

;;; The cache: a hash table of entries, which also form a ring through `anchor` in order of use.

(define capacity (* 3 size))
(define buckets (make-vector (+ capacity 1) '()))
(define cached 0)
(define anchor (make-entry "" 0 '() #f #f))

(define (join! newer older)
  (set-entry-older! newer older)
  (set-entry-newer! older newer))

(define (unlink! entry) (join! (entry-newer entry) (entry-older entry)))

(define (link-as-newest! entry)
  (join! entry (entry-older anchor))
  (join! anchor entry))

(define (bucket-of hash) (remainder hash (vector-length buckets)))

(define (find path entries)
  (cond ((null? entries) #f)
        ((string=? (entry-path (car entries)) path) (car entries))
        (else (find path (cdr entries)))))

(define (without entry entries)
  (if (eq? (car entries) entry) (cdr entries) (cons (car entries) (without entry (cdr entries)))))

(define (evict-oldest!)
  (let* ((oldest (entry-newer anchor)) (bucket (bucket-of (entry-hash oldest))))
    (unlink! oldest)
    (vector-set! buckets bucket (without oldest (vector-ref buckets bucket)))))

(define (remember! path hash page)
  (if (= cached capacity) (evict-oldest!) (set! cached (+ cached 1)))
  (let ((entry (make-entry path hash page #f #f)) (bucket (bucket-of hash)))
    (vector-set! buckets bucket (cons entry (vector-ref buckets bucket)))
    (link-as-newest! entry)
    page))

;;; Pages and replies.

(define goods '#("tea" "a cast-iron kettle" "two cups and saucers" "biscuits" "a linen cloth, hemmed"))

(define (element tag text) (string-append "<" tag ">" text "</" tag ">"))

(define (render item)
  (let more ((rows (+ 1 (remainder item 5))) (page (list (element "h1" (number->string item)))))
    (if (= rows 0)
        (reverse page)
        (let ((name (element "td" (vector-ref goods (remainder (* item rows) 5))))
              (price (element "td" (number->string (remainder (* item rows 37) 1000)))))
          (more (- rows 1) (cons (element "tr" (string-append name price)) page))))))

(define (string-digest text start hash)
  (if (= start (string-length text))
      hash
      (string-digest text (+ start 1) (mix hash (char->integer (string-ref text start))))))

(define hits 0)

(define (page-at path)
  (let* ((hash (string-digest path 6 0))
         (entry (find path (vector-ref buckets (bucket-of hash)))))
    (cond (entry (set! hits (+ hits 1))
                 (unlink! entry)
                 (link-as-newest! entry)
                 (entry-page entry))
          (else (remember! path hash (render (string->number (substring path 6 (string-length path)))))))))

(define (reply-to line)
  (let* ((path (substring line 4 (- (string-length line) 9)))
         (body (apply string-append (page-at path))))
    (string-append "HTTP/1.1 200 OK\nContent-Length: " (number->string (string-length body)) "\n\n" body)))

;;; Clients, who favour the items with low numbers.

(define sent 0)
(define checksum 0)

(define (serve-connection!)
  (do ((i 0 (+ i 1))) ((= i 5))
    (let* ((item (random (+ 1 (random (* 4 capacity)))))
           (reply (reply-to (string-append "GET /item/" (number->string item) " HTTP/1.1"))))
      (set! sent (+ sent (string-length reply)))
      (set! checksum (mix checksum (char->integer (string-ref reply (random (string-length reply)))))))))

(define (report label n) (display label) (display " ") (display n) (newline))

(join! anchor anchor)
(do ((i 0 (+ i 1))) ((= i size)) (serve-connection!))
(region-begins)
(do ((i 0 (+ i 1))) ((= i (* 8 size)))
  (serve-connection!)
  (request-done))
(region-ends)
(report "hits" hits)
(report "bytes" sent)
(report "digest" checksum)
