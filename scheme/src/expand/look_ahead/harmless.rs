//! What the code of a macro may use in a trial. It runs again when the program gets that far, so it
//! must not print, read, start a process or change a variable of the program's.

use super::super::namespace::Global;
use super::super::scope::{Binding, Resolved};
use super::super::{Expander, NamespaceId};
use crate::core::ValueId;

/// The procedures that macros use to take code apart and put it together.
const HARMLESS: &str = "
    * + - / < <= = > >= 1+ 1- add1 sub1 abs max min modulo quotient remainder expt even? odd? zero?
    positive? negative? number? integer? number->string string->number
    not eq? eqv? equal? boolean? procedure? apply values call-with-values call/cc
    call-with-current-continuation error raise assertion-violation void
    pair? null? list? atom? cons cons* list list* make-list set-car! set-cdr! length append append! reverse
    reverse! list-ref list-tail list-head list-copy last last-pair first second third take drop iota
    map for-each append-map filter-map filter remove remp partition fold fold-left fold-right reduce
    find any every exists for-all andmap ormap delete delete-duplicates
    memq memv member memp assq assv assoc assp
    symbol? symbol=? symbol->string string->symbol symbol-append gensym string->uninterned-symbol
    char? char=? char-upcase char-downcase string? string string=? string<? string-append string-copy
    string-length string-ref substring string->list list->string string-upcase string-downcase
    vector? vector make-vector vector-length vector-ref vector-set! vector-map vector->list list->vector
    identifier? bound-identifier=? free-identifier=? datum->syntax syntax->datum syntax->list
    generate-temporaries make-variable-transformer syntax-violation";

/// The helpers of `time`, `trace` and `untrace`, which print or keep state.
const REPORTERS: [&str; 4] = ["%time", "%trace", "%untrace", "%untrace-all"];

fn is_harmless(name: &str) -> bool {
    let path = name
        .strip_prefix('c')
        .and_then(|rest| rest.strip_suffix('r'));
    // The system's own macros expand to names that start with `%`.
    name.starts_with('%') && !REPORTERS.contains(&name)
        || path.is_some_and(|path| path.bytes().all(|step| matches!(step, b'a' | b'd')))
        || HARMLESS.split_whitespace().any(|known| known == name)
}

impl Expander<'_> {
    /// An unbound variable to stand for any other, so that the trial fails if it comes to use it.
    pub(in crate::expand) fn withheld_from_trial(
        &mut self,
        variable: &Resolved,
    ) -> Option<ValueId> {
        let is_tried =
            self.trial_runs_procedures.is_some() && self.context.namespace == NamespaceId::PROGRAM;
        if !is_tried
            || matches!(&variable.binding, Some(Binding::System(name)) if is_harmless(name.spelling()))
        {
            return None;
        }
        // The unit keeps the cell alive.
        Some(self.unit.cell(&Global::new(self.vm, &variable.name)))
    }
}
