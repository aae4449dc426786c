;;; The types of each standard procedure's arguments, for sweep.scm.  Those of a primitive come from
;;; its row, unless they depend on how many there are.  A unit test sees that no other public name is
;;; missing from this file.
;;;
;;; A signature also stands for those of its beginnings that the procedure takes, unless the name has
;;; another of that length.  `...' after the longest says that more arguments may follow.

;; Left out are those that never return (error raise raise-continuable exit emergency-exit
;; test-on-bad-end-name-simple), those that are not plain procedures (default-random-source
;; current-input-port current-output-port current-error-port), any that takes syntax, and those that
;; wait or run programs, which procedures/processes.scm tries (sleep system run-process process->string
;; start-process process? process-id process-input process-output process-errors process-wait
;; process-wait-any process-kill process-timed-out?).

(import (mscheme primitives))

(define listed-signatures
 '(((any) hash-table? proper-list? dotted-list? not-pair? promise? make-promise force random-source?
    test-runner? test-match-name)
   ((any ...) circular-list)
   (() make-random-source random-real show-stack test-runner-create test-runner-get test-runner-null
    test-runner-simple)
   ((any any) xcons)
   ((any any any) alist-cons)
   ((any procedure) make-parameter)
   ((number) atan)
   ((real real) atan)
   ((count number number) iota)
   ((count procedure) list-tabulate)
   ((exact-integer) make-bitwise-generator)
   ((exact-integer count) bits->list bits->vector)
   ((exact-integer exact-integer ...) bitwise-eqv)
   ((exact-integer exact-integer) bitwise-nand bitwise-nor bitwise-andc1 bitwise-andc2 bitwise-orc1
    bitwise-orc2 any-bit-set? every-bit-set?)
   ((exact-integer exact-integer exact-integer) bitwise-if)
   ((exact-integer exact-integer count count) bit-field-replace bit-field-replace-same bit-field-rotate)
   ((count exact-integer boolean) copy-bit)
   ((count count exact-integer) bit-swap)
   ((procedure any exact-integer) bitwise-fold)
   ((procedure exact-integer) bitwise-for-each)
   ((booleans) list->bits)
   ((boolean-vector) vector->bits)
   ((exact-integer count count) bit-field bit-field-any? bit-field-every? bit-field-clear bit-field-set
    bit-field-reverse)
   ((boolean boolean ...) bits)
   ((symbol any any) put get)
   ((pair) first car+cdr)
   ((long) second third fourth fifth sixth seventh eighth ninth tenth)
   ((finite-pair) last)
   ((pair-or-null) null-list?)
   ((rows) unzip1 unzip2 unzip3 unzip4 unzip5)
   ((list) zip)
   ((endless endless ...) zip)
   ((list) concatenate concatenate! alist-copy)
   ((list procedure) delete-duplicates delete-duplicates!)
   ((sequence procedure) sort sort!)
   ((list procedure hasher any ...) alist->hash-table)
   ((any) append append! nconc)
   ((list any) append append! nconc)
   ((list list any ...) append append! nconc)
   ((absent list procedure) member assoc delete delete! alist-delete alist-delete!)
   ((pair index) take! split-at split-at!)
   ((finite-pair index) take-right drop-right drop-right!)
   ((procedure list) filter filter! remove remove! partition partition! list-sort list-sort!
    list-stable-sort list-stable-sort! list-sorted? list-delete-neighbor-dups list-delete-neighbor-dups!
    map map! map-in-order for-each count filter-map pair-for-each)
   ((procedure endless endless ...) map map! map-in-order for-each count filter-map pair-for-each)
   ((lister list) append-map append-map!)
   ((lister endless endless ...) append-map append-map!)
   ((procedure list list) list-merge list-merge!)
   ((procedure list list ...) list= lset<= lset= lset-union lset-union! lset-intersection
    lset-intersection! lset-difference lset-difference! lset-xor lset-xor! lset-diff+intersection
    lset-diff+intersection!)
   ((procedure list any ...) lset-adjoin)
   ((procedure any list) fold fold-left fold-right reduce reduce-right pair-fold pair-fold-right)
   ((procedure any endless endless ...) fold fold-left fold-right pair-fold pair-fold-right)
   ((procedure procedure procedure any procedure) unfold)
   ((procedure procedure procedure any any) unfold-right)
   ((procedure procedure procedure any) bitwise-unfold)
   ((procedure pair-or-null) find find-tail break break!)
   ((refuser pair-or-null) take-while take-while! drop-while span span!)
   ((procedure pair-or-null pair-or-null ...) any list-index)
   ((refuser pair-or-null pair-or-null ...) every)
   ((string) format printf)
   ((template any ...) printf)
   ((destination string) format)
   ((destination template any ...) format)
   ((procedure string string ...) string-map string-for-each)
   ((procedure vector vector ...) vector-map vector-for-each)
   ((procedure vector vector index index index index) vector-merge)
   ((procedure roomy vector vector index index index index index) vector-merge!)
   ((procedure roomy index index three) vector-select! vector-separate!)
   ((procedure vector any procedure) vector-find-median vector-find-median!)
   ((procedure vector index index) vector-sort vector-sort! vector-sorted? vector-stable-sort
    vector-stable-sort! vector-delete-neighbor-dups vector-delete-neighbor-dups!)
   ((port procedure) call-with-port)
   ((in procedure) with-input-from-port)
   ((out procedure) with-output-to-port)
   ((string procedure) with-input-from-string)
   ((file procedure) call-with-output-file with-output-to-file call-with-input-file with-input-from-file)
   ((file environment) load)
   ((procedure) call/cc call-with-output-string with-output-to-string)
   ((procedure list) apply)
   ((procedure any list ...) apply)
   ((expression environment) eval)
   ((version) scheme-report-environment null-environment)
   ((procedure procedure) with-exception-handler call-with-values)
   ((procedure procedure any ...) make-hash-table)
   ((procedure procedure procedure) dynamic-wind)
   ((table) hash-table-size hash-table-keys hash-table-values hash-table->alist
    hash-table-equivalence-function hash-table-hash-function)
   ((table any ...) hash-table-copy)
   ((table any) hash-table-ref)
   ((table absent optional-procedure) hash-table-ref)
   ((table any) hash-table-exists? hash-table-delete!)
   ((table any any) hash-table-set! hash-table-ref/default)
   ((table any procedure) hash-table-update!)
   ((table absent procedure optional-procedure) hash-table-update!)
   ((table any procedure any) hash-table-update!/default)
   ((table procedure any) hash-table-fold)
   ((table procedure) hash-table-walk)
   ((table table) hash-table-merge!)
   ((source) random-source-state-ref random-source-randomize! random-source-make-integers)
   ((source state) random-source-state-set!)
   ((source count count) random-source-pseudo-randomize!)
   ((source fraction) random-source-make-reals)
   ((positive) random-integer)
   ((limit) random)
   ((runner) test-runner-reset test-runner-test-name test-runner-group-path test-runner-group-stack
    test-runner-aux-value test-result-kind test-passed? test-result-clear test-result-alist
    test-runner-pass-count test-runner-fail-count test-runner-xpass-count test-runner-xfail-count
    test-runner-skip-count test-runner-on-test-begin test-runner-on-test-end test-runner-on-group-begin
    test-runner-on-group-end test-runner-on-bad-count test-runner-on-bad-end-name test-runner-on-final
    test-on-test-begin-simple test-on-test-end-simple test-on-group-end-simple test-on-final-simple)
   ((runner procedure) test-runner-on-test-begin! test-runner-on-test-end! test-runner-on-group-begin!
    test-runner-on-group-end! test-runner-on-bad-count! test-runner-on-bad-end-name!
    test-runner-on-final!)
   ((runner any) test-runner-aux-value! test-result-remove)
   ((runner any any) test-result-ref test-result-set! test-on-group-begin-simple test-on-bad-count-simple)
   ((optional-runner) test-runner-current)
   ((factory) test-runner-factory)
   ((any optional-count) test-begin)
   ((any) test-end)
   ((count count) test-match-nth)
   ((specifier) test-skip test-expect-fail)
   ((specifier specifier ...) test-match-any test-match-all)
   ((procedure) test-apply)
   ((runner-or-specifier procedure ...) test-apply)
   ((source-text) test-read-eval-string)))

(define (entry row key) (cdr (assq key row)))

(define (row-signatures row)
  (let* ((name (entry row 'name))
         (required (entry row 'required))
         (rest (entry row 'rest))
         (types (append required (entry row 'optional) rest (if (null? required) rest '()))))
    (cond ((or (memq name '(exit emergency-exit))
               (memq 'syntax types)
               (any (lambda (group) (memq name (cdr group))) listed-signatures))
           '())
          ((null? rest) `((,types ,name)))
          (else `(((,@types ...) ,name))))))

(define signatures (append listed-signatures (append-map row-signatures (primitive-rows))))
