(define-library (srfi 192)
  (export port-has-port-position? port-position port-has-set-port-position!? set-port-position!)
  (re-export (only (mscheme private rnrs io-conditions)
                   i/o-invalid-position-error? make-i/o-invalid-position-error))
  (import (mscheme system) (only (mscheme private rnrs io-conditions) make-i/o-invalid-position-error))
  (begin
    (define (server-of who port)
      (if (port? port) (%port-server port) (%wrong who "a port" port)))

    (define (able? who port request)
      (let ((server (server-of who port)))
        (if server (server port request) (%has-position? port))))

    (define (check-able who server port request)
      (unless (or (input-port-open? port) (output-port-open? port))
        (%error who "the port is closed:" port))
      (unless (server port request) (%wrong who "a port that has a position" port)))

    ;; R6RS has a violation for what is not an offset, and the SRFI an invalid position.
    (define (check-offset position)
      (unless (and (exact-integer? position) (>= position 0))
        (raise (%rnrs:condition (%make-error 'set-port-position! "expected a non-negative exact integer, got"
                                             (list position) '&assertion)
                                (make-i/o-invalid-position-error position)))))

    ;; Whether port-position works on a port.
    (define (port-has-port-position? port) (able? 'port-has-port-position? port 'has-position?))

    ;; Whether set-port-position! works on a port.
    (define (port-has-set-port-position!? port) (able? 'port-has-set-port-position!? port 'can-move?))

    ;; Where a port is: in characters for a string, and otherwise in bytes.
    (define (port-position port)
      (let ((server (server-of 'port-position port)))
        (cond (server (check-able 'port-position server port 'has-position?)
                      (server port 'position))
              (else (%ports:port-position port)))))

    ;; Moves a port to a position.  What has been written is flushed first.
    (define (set-port-position! port position)
      (let ((server (server-of 'set-port-position! port)))
        (cond (server (check-able 'set-port-position! server port 'can-move?)
                      (when (%rnrs:binary-port? port) (check-offset position))
                      (server port 'move position))
              (else (check-offset position)
                    (%ports:set-port-position! port position)))))))
