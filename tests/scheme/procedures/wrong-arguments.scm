;; stress: off
;; flags: --jit=off
;;; Every procedure refuses every wrong type of argument, when applied and in a compiled call.
(include "../support/check.scm" "../support/signatures.scm" "../support/sweep.scm")

(sweep applied every-name)
(sweep compiled every-name)
(when thorough? (sweep with-constants every-name))
(check-error (environment 5) "import: ")
(check-error (exit 1 2) "exit: ")
(check-error (emergency-exit 1 2) "emergency-exit: ")

(report)
