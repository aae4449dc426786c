;;; SRFI 19: dates, in the Gregorian calendar for all time.  The year before 1 is 0.

(define-record-type date
  (new-date nanosecond second minute hour day month year zone-offset)
  date?
  (nanosecond date-nanosecond)
  (second date-second)
  (minute date-minute)
  (hour date-hour)
  (day date-day)
  (month date-month)
  (year date-year)
  (zone-offset date-zone-offset))

(define seconds-per-day 86400)

(define (check-date who date)
  (unless (date? date) (%wrong who "a date" date)))

(define (check-field who what value least most)
  (unless (and (exact-integer? value) (<= least value most))
    (%wrong who (format "~a from ~a to ~a" what least most) value)))

(define (check-offset who offset) (check-field who "an offset in seconds" offset -86399 86399))

;; The days since 1970 began.  Counting from March puts the leap day last, and month 13 is January.
(define (day-number year month day)
  (let ((year (if (< month 3) (- year 1) year)) (month (modulo (- month 3) 12)))
    (+ (* 365 year) (floor-quotient year 4) (- (floor-quotient year 100)) (floor-quotient year 400)
       (quotient (+ (* 153 month) 2) 5) day -719469)))

;; The year, the month and the day of a day's number.
(define (calendar-day number)
  (let next-year ((year (+ 1971 (floor-quotient (* number 400) 146097))))
    (if (< number (day-number year 1 1))
        (next-year (- year 1))
        (let next-month ((month (min 12 (+ 1 (quotient (- number (day-number year 1 1)) 29)))))
          (let ((day (- number (day-number year month 0))))
            (if (< day 1) (next-month (- month 1)) (values year month day)))))))

;; The SRFI lets make-date have a day 0, but no text has one.
(define (checked-date who least-day nanosecond second minute hour day month year offset)
  (check who (exact-integer? year))
  (check-field who "a month" month 1 12)
  (check-field who "a day" day least-day (- (day-number year (+ month 1) 1) (day-number year month 1)))
  (check-field who "an hour" hour 0 23)
  (check-field who "a minute" minute 0 59)
  (check-field who "a second" second 0 60)
  (check-field who "a nanosecond" nanosecond 0 (- billion 1))
  (check-offset who offset)
  (new-date nanosecond second minute hour day month year offset))

;; A date, whose offset is in seconds east of UTC.
(define (make-date nanosecond second minute hour day month year zone-offset)
  (checked-date 'make-date 0 nanosecond second minute hour day month year zone-offset))

(define (day-of date) (day-number (date-year date) (date-month date) (date-day date)))

(define (posix-second date)
  (+ (* (day-of date) seconds-per-day) (* (date-hour date) 3600) (* (date-minute date) 60)
     (date-second date) (- (date-zone-offset date))))

(define (date->tai date)
  (let ((leap (if (= (date-second date) 60) billion 0)))
    (+ (utc->tai (- (* (posix-second date) billion) leap)) leap (date-nanosecond date))))

;; The system's calendar ends at about twice this distance from 1970.
(define farthest-second (expt 2 55))

;; The offset and the name of the local zone at a POSIX time.
(define (local-zone second) (%local-zone (max (- farthest-second) (min second farthest-second))))

(define (local-offset second) (car (local-zone second)))

(define (tai->date who tai options)
  (let* ((utc (tai->utc tai))
         (leap (if (= (- (utc->tai utc) tai) billion) 1 0))
         (second (- (floor-quotient utc billion) leap))
         (offset (if (null? options) (local-offset second) (%optional who options #f))))
    (check-offset who offset)
    (receive (number within) (floor/ (+ second offset) seconds-per-day)
      (receive (year month day) (calendar-day number)
        (new-date (floor-remainder utc billion) (+ (remainder within 60) leap)
                  (remainder (quotient within 60) 60) (quotient within 3600) day month year offset)))))

;; The day of the year, from 1.
(define (date-year-day date)
  (check-date 'date-year-day date)
  (- (day-of date) (day-number (date-year date) 1 0)))

;; The day of the week, where Sunday is 0.
(define (date-week-day date)
  (check-date 'date-week-day date)
  (modulo (+ (day-of date) 4) 7))

;; As strftime counts: the first day of the year that is a FIRST-DAY begins week 1.
(define (week-of-year date first-day)
  (quotient (- (+ (date-year-day date) 6) (modulo (- (date-week-day date) first-day) 7)) 7))

;; The week of the year, from 0, where weeks start on FIRST-DAY and a partial one at first is ignored.
(define (date-week-number date first-day)
  (check-date 'date-week-number date)
  (check-field 'date-week-number "a day of the week" first-day 0 6)
  (max 0 (- (week-of-year date first-day) 1)))

;; By ISO 8601, a week belongs to the year of its Thursday.
(define (iso-week date)
  (let ((thursday (+ (day-of date) 3 (- (modulo (- (date-week-day date) 1) 7)))))
    (receive (year month day) (calendar-day thursday)
      (+ 1 (quotient (- thursday (day-number year 1 1)) 7)))))
