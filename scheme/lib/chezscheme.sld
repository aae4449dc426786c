;;; R6RS, and those of Chez Scheme's additions that nearly portable packages use.
(define-library (chezscheme)
  (re-export (rnrs) (rnrs eval) (rnrs mutable-pairs) (rnrs mutable-strings) (rnrs r5rs)
             (except (mscheme syntax) syntax-source library-folders) (srfi 31) (srfi 111)
             (only (srfi 19) current-time current-date time? time-second time-nanosecond time-type
                   time-difference time-utc->date date-zone-offset date-year date-month date-day
                   date-hour date-minute date-second)
             (only (srfi 143) fxabs fxquotient fxremainder)
             (rename (only (rnrs) fx=? fx<? fx>? fx<=? fx>=? fl=? fl<? fl>? fl<=? fl>=?
                           fxand fxior fxxor fxnot fxarithmetic-shift-left fxarithmetic-shift-right
                           greatest-fixnum least-fixnum remq remv remove)
                     (fx=? fx=) (fx<? fx<) (fx>? fx>) (fx<=? fx<=) (fx>=? fx>=)
                     (fl=? fl=) (fl<? fl<) (fl>? fl>) (fl<=? fl<=) (fl>=? fl>=)
                     (fxand fxlogand) (fxior fxlogior) (fxxor fxlogxor) (fxnot fxlognot)
                     (fxarithmetic-shift-left fxsll) (fxarithmetic-shift-right fxsra)
                     (greatest-fixnum most-positive-fixnum) (least-fixnum most-negative-fixnum)
                     (remq remq!) (remv remv!) (remove remove!))
             (prefix (only (rnrs hashtables) hashtable-ref hashtable-set! hashtable-contains?
                           hashtable-update! hashtable-delete!)
                     eq-)
             (prefix (only (rnrs hashtables) hashtable-ref hashtable-set! hashtable-contains?
                           hashtable-update! hashtable-delete!)
                     symbol-))
  (export add1 sub1 1+ 1- (rename 1- -1+) random logand logior (rename logior logor) logxor lognot ash
          (rename any-bit-set? logtest) (rename bit-set? logbit?) integer-length isqrt
          fx1+ fx1- fxsrl (rename %srfi:fxquotient fx/) (rename modulo fxmodulo)
          (rename %rnrs:fxior fxlogor)
          iota make-list list* list-copy list-head last-pair append! reverse! sort sort!
          (rename list-merge merge) enumerate (rename every andmap) (rename any ormap) atom?
          vector-copy bytevector char- (rename copy-characters! string-copy!) hashtable-values
          gensym gensym? getprop (rename put putprop)
          void define-values include fluid-let make-parameter parameterize time
          (rename call/cc call/1cc) interaction-environment load errorf assertion-violationf
          format printf fprintf pretty-print fresh-line open-input-string open-output-string
          get-output-string with-input-from-string with-output-to-string
          console-input-port console-output-port system getenv command-line-arguments
          machine-type library-directories source-directories
          current-directory directory-list (rename %posix:create-directory mkdir)
          (rename %posix:rename-file rename-file) file-modification-time file-directory?
          file-regular? file-symbolic-link? directory-separator path-absolute? path-first path-rest
          path-parent path-last path-extension path-root)
  (import (mscheme system) (mscheme private arguments)
          (prefix (only (rnrs base) error assertion-violation) r6rs:)
          (only (rnrs arithmetic fixnums) fixnum? fixnum-width)
          (only (srfi 13) string-drop string-index string-index-right string-null? string-take
                string-trim string-trim-right)
          (only (srfi 170) directory-files file-info file-info-directory? file-info-regular?
                file-info-symlink? file-info:mtime posix-error?))
  (include "chezscheme/data.scm" "chezscheme/files.scm")
  (begin
    ;; Chez Scheme's name for this processor and system.
    (define (machine-type) (cond-expand (x86-64 'a6le) (else 'arm64le)))

    ;; The folders that import searches, each paired with itself.
    (define (library-directories)
      (map (lambda (folder) (cons folder folder)) (%library-folders)))

    ;; A list of the current folder.
    (define (source-directories) (list "."))

    ;; The command line without the program's name.
    (define (command-line-arguments) (cdr (command-line)))

    ;; As format, to a port.
    (define (fprintf port template . items)
      (unless (output-port? port) (%wrong 'fprintf "an output port" port))
      (apply format port template items))

    ;; As R6RS's error, with a message that format makes.
    (define (errorf who template . items) (r6rs:error who (apply format #f template items)))

    ;; As assertion-violation, with a message that format makes.
    (define (assertion-violationf who template . items)
      (r6rs:assertion-violation who (apply format #f template items)))))
