;;; What Larceny's collector benchmarks expect of the system that runs them.

;; It prints no time, so that the output is the same under every collector.
(define run-benchmark
  (case-lambda
    ((name thunk) (run-benchmark name 1 thunk))
    ((name count thunk)
     (if (procedure? count)
         (run-benchmark name thunk count list)
         (run-benchmark name count thunk list)))
    ((name count thunk right?)
     (display name)
     (newline)
     (when (> (%count count) 0)
       (do ((left count (- left 1))) ((= left 1)) (thunk))
       (let ((result (thunk)))
         (unless (right? result) (error "the benchmark's result is wrong:" name result)))))))
