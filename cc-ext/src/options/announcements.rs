//! The macros by which headers and assembly files learn of flags.

use mclosure_jit::Target;
use mclosure_jit::ir::Guard;

use super::Options;

/// Their definitions, as lines of directives.
pub(crate) fn announcements(options: &Options) -> String {
    let (code, is_x86) = (options.code, options.target == Target::X86_64);
    let [targets, returns] = [code.marks_targets, code.protects_returns].map(u8::from);
    let on = |is_so: bool, value: u8| if is_so { value } else { 0 };
    let guard = |guard, value| on(options.lower.guard == Some(guard), value);
    let macros = [
        ("__SSP__", guard(Guard::Buffers, 1)),
        ("__SSP_ALL__", guard(Guard::Always, 2)),
        ("__SSP_STRONG__", guard(Guard::Exposed, 3)),
        ("__SSP_EXPLICIT__", guard(Guard::Never, 4)),
        ("__EXCEPTIONS", options.lower.exceptions.into()),
        ("__ROUNDING_MATH__", options.rounding_math.into()),
        ("__SUPPORT_SNAN__", options.signalling_nans.into()),
        ("__CET__", on(is_x86, targets + 2 * returns)),
        ("__ARM_FEATURE_BTI_DEFAULT", on(!is_x86, targets)),
        (
            "__ARM_FEATURE_PAC_DEFAULT",
            on(!is_x86, returns + on(options.signs_leaves, 4)),
        ),
    ];
    let defined = macros.into_iter().filter(|&(_, value)| value != 0);
    defined
        .map(|(name, value)| format!("#define {name} {value}\n"))
        .collect()
}
