;;; A port is over a file's descriptor, or else over a buffer: a string or a bytevector. Its cursor is a pair
;;; of the position in the buffer, and whether `read` folds case.

(define (%make-port input? textual? file buffer) (%record 'port input? textual? #t file buffer (cons 0 #f)))
(define (%input? port) (%field port 1))
(define (%textual? port) (%field port 2))
(define (%open? port) (%field port 3))
(define (%file port) (%field port 4))
(define (%buffer port) (%field port 5))
(define (%cursor port) (%field port 6))
(define (%position-of port) (car (%cursor port)))

(define (port? x) (%record? x 'port))
(define (input-port? x) (and (port? x) (%input? x)))
(define (output-port? x) (and (port? x) (not (%input? x))))
(define (textual-port? x) (and (port? x) (%textual? x)))
(define (binary-port? x) (and (port? x) (not (%textual? x))))
(define (input-port-open? port) (and (%input? (%checked port? "a port" port)) (%open? port)))
(define (output-port-open? port) (and (not (%input? (%checked port? "a port" port))) (%open? port)))
(define (eof-object? x) (eq? x (eof-object)))

(define (%usable port input? textual?)
  (if (and (port? port) (%open? port) (eq? (%input? port) input?) (eq? (%textual? port) textual?))
      port
      (%expected (string-append "an open " (if textual? "textual" "binary") (if input? " input" " output") " port") port)))

(define %current-ports '#(#f #f #f))
(define (%standard-port file) (%make-port (= file 0) #t file #f))
(define (%current-port file)
  (unless (vector-ref %current-ports file) (vector-set! %current-ports file (%standard-port file)))
  (vector-ref %current-ports file))

;; It answers as a procedure from make-parameter does.
(define-syntax %port-parameter
  (syntax-rules ()
    ((_ file)
     (case-lambda
       (() (%current-port file))
       ((request port) (if (eq? request '%convert) (%checked port? "a port" port) (vector-set! %current-ports file port)))))))

(define current-input-port (%port-parameter 0))
(define current-output-port (%port-parameter 1))
(define current-error-port (%port-parameter 2))

(define (%unless-file-error result verb path)
  (if (string? result) (%fail 'file (string-append "cannot " verb " the file (" result "):") (list path) (%site)) result))
(define (%open path input? textual?)
  (%make-port input? textual? (%unless-file-error (%open-file path (not input?)) "open" path) #f))
(define (delete-file path) (%unless-file-error (%delete-file path) "delete" path) (if #f #f))

(define (open-input-file path) (%open path #t #t))
(define (open-output-file path) (%open path #f #t))
(define (open-binary-input-file path) (%open path #t #f))
(define (open-binary-output-file path) (%open path #f #f))
(define (open-input-string text) (%make-port #t #t #f (%checked string? "a string" text)))
(define (open-input-bytevector bytes) (%make-port #t #f #f (%checked bytevector? "a bytevector" bytes)))
(define (open-output-string) (%make-port #f #t #f (make-string 16)))
(define (open-output-bytevector) (%make-port #f #f #f (make-bytevector 16)))

(define (%buffering? x) (and (output-port? x) (%buffer x)))
(define (get-output-string port)
  (string-copy (%buffer (%checked %buffering? "a string port" port)) 0 (%position-of port)))
(define (get-output-bytevector port)
  (bytevector-copy (%buffer (%checked %buffering? "a bytevector port" port)) 0 (%position-of port)))

(define (close-port port)
  (when (%open? (%checked port? "a port" port))
    (%set-field! port 3 #f)
    (when (%file port) (%close-file (%file port)))))
(define (close-input-port port) (close-port (%checked input-port? "an input port" port)))
(define (close-output-port port) (close-port (%checked output-port? "an output port" port)))

(define (call-with-port port use)
  (let ((results (use port)))
    (close-port port)
    results))
(define (call-with-input-file path use) (call-with-port (open-input-file path) use))
(define (call-with-output-file path use) (call-with-port (open-output-file path) use))
(define (call-with-input-string text use) (use (open-input-string text)))
(define (call-with-output-string use)
  (let ((port (open-output-string)))
    (use port)
    (get-output-string port)))

(define (%as-current parameter thunk) (lambda (port) (parameterize ((parameter port)) (thunk))))
(define (with-input-from-file path thunk) (call-with-input-file path (%as-current current-input-port thunk)))
(define (with-output-to-file path thunk) (call-with-output-file path (%as-current current-output-port thunk)))
(define (with-input-from-string text thunk) (call-with-input-string text (%as-current current-input-port thunk)))
(define (with-output-to-string thunk) (call-with-output-string (%as-current current-output-port thunk)))

(define-syntax %reading
  (syntax-rules ()
    ((_ (operand ... port) textual? . body)
     (%with-default (operand ...) (current-input-port) (lambda (operand ... port) (%usable port #t textual?) . body)))))

(define-syntax %writing
  (syntax-rules ()
    ((_ (operand ... port) textual? . body)
     (%with-default (operand ...) (current-output-port) (lambda (operand ... port) (%usable port #f textual?) . body)))))

;; The next character or byte.
(define (%next port advance?)
  (let ((buffer (%buffer port)) (position (%position-of port)))
    (cond ((not buffer) (if (%textual? port) (%next-char (%file port) advance?) (%next-byte (%file port) advance?)))
          ((= position (if (string? buffer) (string-length buffer) (bytevector-length buffer))) (eof-object))
          (else (when advance? (set-car! (%cursor port) (+ position 1)))
                (if (string? buffer) (string-ref buffer position) (bytevector-u8-ref buffer position))))))

(define read-char (%reading (port) #t (%next port #t)))
(define peek-char (%reading (port) #t (%next port #f)))
(define read-u8 (%reading (port) #f (%next port #t)))
(define peek-u8 (%reading (port) #f (%next port #f)))
(define char-ready? (%reading (port) #t #t))
(define u8-ready? (%reading (port) #f #t))
(define read (%reading (port) #t (if (%file port) (%read-file (%file port)) (%read-string (%buffer port) (%cursor port)))))

(define read-line
  (%reading (port) #t
    (let loop ((chars '()))
      (let ((c (%next port #t)))
        (when (and (eq? c #\return) (eq? (%next port #f) #\newline)) (%next port #t))
        (cond ((and (eof-object? c) (null? chars)) c)
              ((or (eof-object? c) (eq? c #\newline) (eq? c #\return)) (list->string (reverse chars)))
              (else (loop (cons c chars))))))))

(define (%read-some count port collector contents-of)
  (let loop ((left (%count count)))
    (let ((next (if (= left 0) (eof-object) (%next port #t))))
      (cond ((not (eof-object? next))
             (%emit next collector)
             (loop (- left 1)))
            ((and (= left count) (> count 0)) next)
            (else (contents-of collector))))))

(define read-string (%reading (count port) #t (%read-some count port (open-output-string) get-output-string)))
(define read-bytevector
  (%reading (count port) #f (%read-some count port (open-output-bytevector) get-output-bytevector)))

(define read-bytevector!
  (case-lambda
    ((to) (read-bytevector! to (current-input-port)))
    ((to port) (read-bytevector! to port 0))
    ((to port start) (read-bytevector! to port start (bytevector-length to)))
    ((to port start end)
     (%check-range start end (bytevector-length to))
     (let ((bytes (read-bytevector (- end start) port)))
       (cond ((eof-object? bytes) bytes)
             (else (bytevector-copy! to start bytes)
                   (bytevector-length bytes)))))))

;; Returns where `count` more elements go.
(define (%reserve! port count)
  (let* ((buffer (%buffer port)) (position (%position-of port)) (end (+ position count)))
    (when (> end (if (string? buffer) (string-length buffer) (bytevector-length buffer)))
      (%set-field! port 5 (if (string? buffer)
                              (string-append buffer (make-string end))
                              (bytevector-append buffer (make-bytevector end)))))
    (set-car! (%cursor port) end)
    position))

;; A character, a byte or a string.
(define (%emit x port)
  (if (%file port)
      (%put (%file port) x)
      (let ((position (%reserve! port (if (string? x) (string-length x) 1))))
        (cond ((char? x) (string-set! (%buffer port) position x))
              ((string? x) (string-copy! (%buffer port) position x))
              (else (bytevector-u8-set! (%buffer port) position x))))))

(define write-char (%writing (c port) #t (%emit (%checked char? "a character" c) port)))
(define write-u8 (%writing (byte port) #f (%emit (%count byte) port)))
(define newline (%writing (port) #t (%emit #\newline port)))

(define write-string
  (case-lambda
    ((text) (write-string text (current-output-port)))
    ((text port) (%emit (%checked string? "a string" text) (%usable port #f #t)))
    ((text port . range) (write-string (apply string-copy text range) port))))

(define write-bytevector
  (case-lambda
    ((bytes) (write-bytevector bytes (current-output-port)))
    ((bytes port . range)
     (%usable port #f #f)
     (for-each (lambda (byte) (%emit byte port)) (apply %bytevector->list bytes range)))))

(define flush-output-port
  (%with-default () (current-output-port)
    (lambda (port)
      (when (%file (%checked output-port-open? "an open output port" port)) (%flush-file (%file port))))))
(define flush-output flush-output-port)
(define force-output flush-output-port)
