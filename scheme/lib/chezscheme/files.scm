;;; Chez Scheme's procedures on files, and on paths as text.

;; The current folder. Given a path, it makes that the current folder.
(define current-directory
  (case-lambda
    (() (%posix:current-directory))
    ((path) (check 'current-directory (string? path)) (%posix:set-current-directory! path))))

;; The names in a folder, but for . and ..
(define (directory-list path) (check 'directory-list (string? path)) (directory-files path #t))

;; When a file was last written, as a time of SRFI 19.
(define (file-modification-time path)
  (check 'file-modification-time (string? path))
  (file-info:mtime (file-info path #t)))

(define (file-is? who kind? path options)
  (check who (string? path))
  (with-options who options ((follow? #t))
    (guard (error ((posix-error? error) #f))
      (kind? (file-info path (and follow? #t))))))

;; Whether a path names a folder.
(define (file-directory? path . follow?) (file-is? 'file-directory? file-info-directory? path follow?))

;; Whether a path names an ordinary file.
(define (file-regular? path . follow?) (file-is? 'file-regular? file-info-regular? path follow?))

;; Whether a path names a symbolic link.
(define (file-symbolic-link? path) (file-is? 'file-symbolic-link? file-info-symlink? path '(#f)))

;; The slash.
(define (directory-separator) #\/)

;; Whether a path starts with a slash or a tilde.
(define (path-absolute? path)
  (check 'path-absolute? (string? path))
  (and (> (string-length path) 0) (memv (string-ref path 0) '(#\/ #\~)) #t))

;; The text before and after the run of slashes around an index. Without an index, the path is all
;; folder or all name.
(define (parted path slash)
  (cond (slash (let ((before (string-trim-right (string-take path slash) #\/)))
                 (cons (if (string-null? before) "/" before)
                       (string-trim (string-drop path slash) #\/))))
        ((or (member path '("." "..")) (path-absolute? path)) (cons path ""))
        (else (cons "" path))))

(define (part-at-first who path) (check who (string? path)) (parted path (string-index path #\/)))
(define (part-at-last who path) (check who (string? path)) (parted path (string-index-right path #\/)))

;; The first folder of a path, or the empty string.
(define (path-first path) (car (part-at-first 'path-first path)))

;; What follows the first folder of a path.
(define (path-rest path) (cdr (part-at-first 'path-rest path)))

;; All the folders of a path, or the empty string.
(define (path-parent path) (car (part-at-last 'path-parent path)))

;; What follows the folders of a path.
(define (path-last path) (cdr (part-at-last 'path-last path)))

;; The index of the dot before a path's extension, or #f.
(define (extension-dot who path)
  (let* ((name (cdr (part-at-last who path)))
         (dot (and (not (member name '("." ".."))) (string-index-right name #\.))))
    (and dot (+ dot (- (string-length path) (string-length name))))))

;; What follows the last dot in a file's name, or the empty string.
(define (path-extension path)
  (let ((dot (extension-dot 'path-extension path))) (if dot (string-drop path (+ dot 1)) "")))

;; A path without its extension.
(define (path-root path)
  (let ((dot (extension-dot 'path-root path))) (if dot (string-take path dot) path)))
