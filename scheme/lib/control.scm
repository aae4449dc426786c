;;; Control features: multiple values, dynamic-wind, exceptions and parameters.
;;;
;;; The machine has two registers for these, which a continuation saves: the list of exception
;;; handlers, and the list of winds. A wind is #(before after handlers depth), or for parameterize
;;; #(parameter other-value #f depth). The evaluator calls `raise` and `%rewind` only when those lists
;;; have elements, so whatever adds one hands them over.

;; Short for call-with-current-continuation.
(define call/cc call-with-current-continuation)

;; Calls consumer with the values that producer returns.
(define (call-with-values producer consumer)
  (%check-procedure 'call-with-values producer)
  (%check-procedure 'call-with-values consumer)
  (%apply-values consumer (producer)))

;;; dynamic-wind

;; Calls a thunk, with one call before each entry to it and another after each exit.
(define dynamic-wind
  (let ()
    (define (dynamic-wind before thunk after)
      (unless (and (procedure? before) (procedure? thunk) (procedure? after))
        (%check-procedure 'dynamic-wind before)
        (%check-procedure 'dynamic-wind thunk)
        (%check-procedure 'dynamic-wind after))
      (let* ((outer (%winds))
             (winds (cons (vector before after (%handlers) (+ (%wind-depth outer) 1)) outer)))
        (%wind-in winds)
        (let ((results (thunk)))
          (%wind-out winds)
          results)))
    (%set-rewind! %rewind)
    dynamic-wind))

;; A thunk and the change of the winds go together: an interrupt waits while one of these two has a
;; frame. See machine/interrupt.rs.
(define (%wind-in winds)
  (%cross (car winds) 0)
  (%set-winds! winds))

(define (%wind-out winds)
  (%set-winds! (cdr winds))
  (%cross (car winds) 1)
  winds)

;; Calls the thunk at an index of a wind, or swaps its parameter's two values.
(define (%cross wind index)
  (if (vector-ref wind 2)
      ((vector-ref wind index))
      (vector-set! wind 1 (%parameter-swap! (vector-ref wind 0) (vector-ref wind 1)))))

(define (%take-handlers! wind)
  (when (vector-ref wind 2)
    (%set-handlers! (vector-ref wind 2))))

(define (%wind-depth winds)
  (if (null? winds) 0 (vector-ref (car winds) 3)))

;; Leaves and enters winds until `target` is current, and then passes `results` to `continue`. Each
;; thunk runs outside its own wind, with the handlers of the call of dynamic-wind.
(define (%rewind target continue results)
  (let travel ((there target) (to-enter '()))
    (let ((here (%winds)))
      (cond ((eq? here there)
             (let enter ((pending to-enter))
               (unless (null? pending)
                 (%take-handlers! (caar pending))
                 (%wind-in (car pending))
                 (enter (cdr pending)))))
            ((< (%wind-depth here) (%wind-depth there))
             (travel (cdr there) (cons there to-enter)))
            (else
             (%take-handlers! (car here))
             (%wind-out here)
             (travel there to-enter)))))
  (continue results))

;;; Exceptions

;; Calls a thunk with a handler installed for what it raises.
(define with-exception-handler
  (let ()
    (define (with-exception-handler handler thunk)
      (unless (and (procedure? handler) (procedure? thunk))
        (%check-procedure 'with-exception-handler handler)
        (%check-procedure 'with-exception-handler thunk))
      (let* ((outer (%set-handlers! (cons handler (%handlers))))
             (results (thunk)))
        (%set-handlers! outer)
        results))
    (%set-raise! raise)
    with-exception-handler))

;; Raises an object. A handler runs with those outside it, which get an error if it returns.
(define (raise object)
  (let ((handlers (%handlers)))
    (when (null? handlers)
      (%uncaught object))
    (%set-handlers! (cdr handlers))
    ((car handlers) object)
    ;; This also keeps `handlers` in the frame, where the debugger's ,return finds them.
    (%set-handlers! (cdr handlers))
    (%raise-as '(&non-continuable) 'raise "the exception handler returned from" object)))

;; Raises an object, and returns what the handler returns.
(define (raise-continuable object)
  (let ((handlers (%handlers)))
    (cond ((null? handlers) (%warn-or-fail object))
          (else (%set-handlers! (cdr handlers))
                (let ((results ((car handlers) object)))
                  (%set-handlers! handlers)
                  results)))))

;; What raise-continuable does, as the last act of a handler. Whoever called that puts the handlers
;; right, so an object passes through any number of them without a frame for each.
(define (%pass-on object)
  (let ((handlers (%handlers)))
    (cond ((null? handlers) (%warn-or-fail object))
          (else (%set-handlers! (cdr handlers))
                ((car handlers) object)))))

;; R6RS's first handler returns from a condition that is not serious.
(define (%warn-or-fail object)
  (when (or (not (error-object? object)) (%find-condition (%condition-type '&serious) object))
    (%uncaught object))
  (let ((port (current-error-port)))
    (write-string "warning: " port)
    (display (error-object-message object) port)
    (do ((rest (error-object-irritants object) (cdr rest))) ((not (pair? rest)) (newline port))
      (write-char #\space port)
      (write (car rest) port))))

;; Raises an error object that holds a message and irritants.
(define (error message . irritants)
  (raise (%make-error #f message irritants '&error)))

(define (%error who message . irritants)
  (raise (%make-error who message irritants #f)))

;; TYPE is a list of the name of one of R6RS's condition types, and its fields.
(define (%raise-as type who message . irritants)
  (raise (%make-error who message irritants type)))

;;; Parameters. A parameter object holds its present value, which parameterize swaps in and out.

;; Makes a parameter, whose values pass through the converter if there is one.
(define make-parameter
  (case-lambda
    ((value) (%make-parameter value #f))
    ((value converter)
     (%check-procedure 'make-parameter converter)
     (%make-parameter (converter value) converter))))

(define (%convert parameter value)
  (let ((converter (%parameter-converter parameter)))
    (if converter (converter value) value)))

(define %swapping-in
  (let ()
    (define (parameterize parameter value body)
      (let* ((outer (%winds))
             (winds (cons (vector parameter value #f (+ (%wind-depth outer) 1)) outer)))
        (%wind-in winds)
        (let ((results (body)))
          (%wind-out winds)
          results)))
    (%set-rewind! %rewind)
    parameterize))

(define (%parameterize-one parameter value body)
  (%swapping-in parameter (%convert parameter value) body))

;; Every value is converted before any is in force.
(define (%parameterize-all parameters new-values body)
  (let bind ((parameters parameters) (converted (%map2 %convert parameters new-values)))
    (if (null? parameters)
        (body)
        (%swapping-in (car parameters) (car converted)
                      (lambda () (bind (cdr parameters) (cdr converted)))))))

;;; Seeing the stack

;; Prints the frames of the stack.
(define (show-stack)
  (write-string (%describe-stack)))
