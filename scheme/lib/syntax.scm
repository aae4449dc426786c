;;; Derived syntax that needs no help from the expander.

;; Evaluates a body with new values for parameters.
(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) first rest ...)
     (%parameterize (parameter ...) (value ...) (lambda () first rest ...)))))

(define-syntax %parameterize
  (syntax-rules ()
    ((_ (parameter) (value) body) (%parameterize-one parameter value body))
    ((_ (parameter ...) (value ...) body) (%parameterize-all (list parameter ...) (list value ...) body))))

;;; guard

;; Evaluates a body, and handles what it raises with clauses like those of cond.
(define-syntax guard
  (syntax-rules (else)
    ((_ (variable clause ... (else result ...)) first rest ...)
     (%guard-all (lambda () first rest ...)
                 (lambda (variable) (cond clause ... (else result ...)))))
    ((_ (variable clause ...) first rest ...)
     (%guard (lambda () first rest ...)
             (lambda (variable decline) (cond clause ... (else (decline))))))))

;; Runs BODY, and returns a thunk that returns its values, which are one object.
(define (%deferring-values body)
  (let ((results (body)))
    (lambda () results)))

;; The clauses run in the dynamic environment of the guard. If none applies, the condition is
;; raised again in the dynamic environment of the raise. A runaway recursion is not entered again,
;; since each of its million guards would cross the winds of all those inside it.
(define (%guard body clauses)
  ((call/cc
    (lambda (leave)
      (with-exception-handler
       (lambda (condition)
         (when (%runaway? condition)
           (leave (lambda () (clauses condition (lambda () (raise condition))))))
         (call/cc
          (lambda (go-back)
            (leave (lambda () (clauses condition (lambda () (go-back #f)))))))
         (%pass-on condition))
       (lambda () (%deferring-values body)))))))

;; With an else clause there is no going back, so the continuation of the raise is not captured.
(define (%guard-all body clauses)
  ((call/cc
    (lambda (leave)
      (with-exception-handler
       (lambda (condition) (leave (lambda () (clauses condition))))
       (lambda () (%deferring-values body)))))))

;;; SRFI 2

;; Like let*, but gives #f as soon as a value is #f.
(define-syntax and-let*
  (syntax-rules ()
    ((_ ()) #t)
    ((_ () first rest ...) (let () first rest ...))
    ((_ ((variable test))) (let ((variable test)) variable))
    ((_ ((test))) test)
    ((_ ((variable test) claw ...) form ...)
     (let ((variable test)) (and variable (and-let* (claw ...) form ...))))
    ((_ ((test) claw ...) form ...) (and test (and-let* (claw ...) form ...)))
    ((_ ((part ...) claw ...) form ...)
     (syntax-error "and-let*: expected (variable test), (test) or a variable, got" (part ...)))
    ((_ (variable claw ...) form ...) (and-let* ((variable variable) claw ...) form ...))))

;;; SRFI 8

;; Binds the values of an expression around a body.
(define-syntax receive
  (syntax-rules ()
    ((_ formals expression first rest ...)
     (let-values ((formals expression)) first rest ...))))

;;; SRFI 26

;; A procedure that makes a call, with its arguments in the slots <> and <...>.
(define-syntax cut
  (syntax-rules ()
    ((_ operator operand ...) (%cut #f () () () operator operand ...))))

;; Like cut, but evaluates the other operands once, when the procedure is made.
(define-syntax cute
  (syntax-rules ()
    ((_ operator operand ...) (%cut #t () () () operator operand ...))))

;; Gathers the parameters, the parts of the call, and what cute evaluates beforehand.
(define-syntax %cut
  (syntax-rules (<> <...>)
    ((_ early? (slot ...) (part ...) bindings)
     (let bindings (lambda (slot ...) (part ...))))
    ((_ early? (slot ...) (part ...) bindings <...>)
     (let bindings (lambda (slot ... . others) (apply part ... others))))
    ((_ early? (slot ...) (part ...) bindings <> more ...)
     (%cut early? (slot ... x) (part ... x) bindings more ...))
    ((_ #f slots (part ...) bindings expression more ...)
     (%cut #f slots (part ... expression) bindings more ...))
    ((_ #t slots (part ...) (binding ...) expression more ...)
     (%cut #t slots (part ... x) (binding ... (x expression)) more ...))))

;;; SRFI 15

;; Assigns variables for as long as control is in a body.
(define-syntax fluid-let
  (syntax-rules ()
    ((_ ((variable init) ...) first rest ...) (%fluid-let ((variable init) ...) () (first rest ...)))))

;; Gives each variable a place for the value that it does not have at the time.
(define-syntax %fluid-let
  (syntax-rules ()
    ((_ ((variable init) binding ...) (done ...) body)
     (%fluid-let (binding ...) (done ... (variable init other)) body))
    ((_ () ((variable init other) ...) body)
     (let ((other init) ...)
       (define (swap!)
         (let ((value variable)) (set! variable other) (set! other value)) ...
         #t)
       (dynamic-wind swap! (lambda () . body) swap!)))))
