//! The table of the `-f` and `-m` flags. A flag that is in no row is unknown.

use mclosure_jit::Target;
use mclosure_jit::ir::Guard;

use super::switches::{self, Row, Treatment::*};
use super::{Fill, Trampolines, tls_model, visibility};

const ALL: (&str, Option<Target>) = ("-f", None);
const MACHINE: (&str, Option<Target>) = ("-m", None);
const X86_64: (&str, Option<Target>) = ("-m", Some(Target::X86_64));
const AARCH64: (&str, Option<Target>) = ("-m", Some(Target::Aarch64));

/// The first row that has a flag decides.
#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // The language.
    Row(ALL, "freestanding", Switch(|o, on| (o.is_hosted, o.optimise.no_builtins) = (!on, on))),
    Row(ALL, "hosted", Switch(|o, on| (o.is_hosted, o.optimise.no_builtins) = (on, !on))),
    Row(ALL, "builtin", Switch(|o, on| o.optimise.no_builtins = !on)),
    Row(ALL, "no-builtin-*", Value(|o, name| { o.optimise.not_builtin.push(name.into()); Some(()) })),
    Row(ALL, "gnu89-inline", Switch(|o, on| o.gnu89_inline = on)),
    Row(ALL, "ms-extensions", Switch(|o, on| o.ms_extensions = on)),
    Row(ALL, "common", Switch(|o, on| o.common = on)),
    Row(ALL, "signed-char", Switch(|o, on| o.signed_char = Some(on))),
    Row(ALL, "unsigned-char", Switch(|o, on| o.signed_char = Some(!on))),
    Row(ALL, "input-charset=* exec-charset=*",
        Value(|_, name| name.replace('-', "").eq_ignore_ascii_case("utf8").then_some(()))),
    Row(ALL, "exceptions", Switch(|o, on| o.lower.exceptions = on)),
    Row(ALL, "rounding-math", Switch(|o, on| o.rounding_math = on)),
    Row(ALL, "signaling-nans", Switch(|o, on| o.signalling_nans = on)),
    Row(ALL, "macro-prefix-map=*", Value(|o, map| o.macro_paths.add(map))),
    Row(ALL, "debug-prefix-map=*", Value(|o, map| o.debug_paths.add(map))),
    Row(ALL, "file-prefix-map=*", Value(|o, map| o.macro_paths.add(map).and(o.debug_paths.add(map)))),

    // The code.
    Row(ALL, "PIC pic", Switch(|o, on| o.pic = on)),
    Row(ALL, "PIE pie", Switch(|o, on| o.pic &= !on)),
    Row(ALL, "semantic-interposition", Switch(|o, on| o.optimise.interposable = on)),
    Row(ALL, "visibility=*", Value(|o, name| visibility(name).map(|it| o.lower.visibility = it))),
    Row(ALL, "tls-model=*", Value(|o, name| tls_model(name).map(|it| o.lower.tls_model = it))),
    Row(ALL, "function-sections", Switch(|o, on| o.code.function_sections = on)),
    Row(ALL, "data-sections", Switch(|o, on| o.code.data_sections = on)),
    Row(ALL, "omit-frame-pointer", Switch(|o, on| o.code.frame_pointers = !on)),
    Row(ALL, "align-functions=*", Value(switches::function_alignment)),
    Row(ALL, "inline", Switch(|o, on| o.lower.inlines_only_on_demand = !on)),
    Row(ALL, "optimize-sibling-calls", Switch(|o, on| o.optimise.sibling_calls = Some(on))),
    Row(ALL, "instrument-functions", Switch(|o, on| o.lower.instrument_functions = on)),
    Row(ALL, "trampoline-impl=heap", Set(|o| o.lower.trampolines = Trampolines::Heap)),
    Row(ALL, "trampoline-impl=stack", Set(|o| o.lower.trampolines = Trampolines::Stack)),
    Row(ALL, "trampoline-impl=descriptor", Set(|o| o.lower.trampolines = Trampolines::Descriptor)),

    // Protections.
    Row(ALL, "no-stack-protector", Set(|o| o.lower.guard = None)),
    Row(ALL, "stack-protector-explicit", Set(|o| o.lower.guard = Some(Guard::Never))),
    Row(ALL, "stack-protector", Set(|o| o.lower.guard = Some(Guard::Buffers))),
    Row(ALL, "stack-protector-strong", Set(|o| o.lower.guard = Some(Guard::Exposed))),
    Row(ALL, "stack-protector-all", Set(|o| o.lower.guard = Some(Guard::Always))),
    Row(ALL, "trivial-auto-var-init=uninitialized", Set(|o| o.lower.fill = None)),
    Row(ALL, "trivial-auto-var-init=zero", Set(|o| o.lower.fill = Some(Fill::Zero))),
    Row(ALL, "trivial-auto-var-init=pattern", Set(|o| o.lower.fill = Some(Fill::Pattern))),
    Row(ALL, "cf-protection", Value(|o, _| switches::control_flow(o, "full"))),
    Row(ALL, "cf-protection=*", Value(switches::control_flow)),
    Row(AARCH64, "branch-protection=*", Value(switches::branch_protection)),
    Row(AARCH64, "sign-return-address=*", Value(switches::signed_returns)),

    // Those that change nothing.
    Row(ALL, "stack-clash-protection stack-check",
        Either("a large frame or alloca always touches each page in turn")),
    Row(ALL, "stack-check=no stack-check=generic stack-check=specific",
        Harmless("a large frame or alloca always touches each page in turn")),
    Row(ALL, "wrapv wrapv-pointer strict-overflow strict-aliasing delete-null-pointer-checks",
        Either("arithmetic always wraps, and nothing is inferred from a type or an access")),
    Row(ALL, "unwind-tables asynchronous-unwind-tables dwarf2-cfi-asm",
        Either("unwind tables are always written")),
    Row(ALL, "fast-math unsafe-math-optimizations associative-math reciprocal-math finite-math-only \
         signed-zeros trapping-math math-errno cx-limited-range cx-fortran-rules float-store \
         fp-int-builtin-inexact fp-contract=* excess-precision=*",
        Either("each operation is done as written, and rounded once to its type")),
    Row(ALL, "aggressive-loop-optimizations align-* allocation-dce allow-store-data-races auto-inc-dec \
         bit-tests branch-count-reg caller-saves code-hoisting combine-stack-adjustments \
         compare-elim conserve-stack cprop-registers crossjumping cse-follow-jumps dce defer-pop \
         delayed-branch delete-dead-exceptions devirtualize devirtualize-speculatively dse \
         early-inlining expensive-optimizations fat-lto-objects finite-loops fold-simple-inlines \
         forward-propagate function-cse gcse* graphite graphite-identity guess-branch-probability \
         hoist-adjacent-loads if-conversion if-conversion2 indirect-inlining inline-atomics \
         inline-functions inline-functions-called-once inline-limit-* inline-limit=* \
         inline-small-functions ipa-* ira-* isolate-erroneous-paths-attribute \
         isolate-erroneous-paths-dereference ivopts jump-tables lifetime-dse lifetime-dse=* \
         limit-function-alignment live-range-shrinkage loop-block loop-interchange \
         loop-nest-optimize loop-strip-mine loop-unroll-and-jam lra-remat lto lto-* lto=* \
         merge-all-constants merge-constants modulo-sched modulo-sched-allow-regmoves \
         move-loop-invariants move-loop-stores optimize-strlen partial-inlining peel-loops \
         peephole peephole2 plt predictive-commoning prefetch-loop-arrays printf-return-value \
         profile-correction profile-partial-training profile-reorder-functions profile-update=* \
         profile-use profile-use=* random-seed=* ree rename-registers reorder-blocks \
         reorder-blocks-algorithm=* reorder-blocks-and-partition reorder-functions \
         rerun-cse-after-loop reschedule-modulo-scheduled-loops sched* section-anchors sel-sched* \
         selective-scheduling selective-scheduling2 shrink-wrap shrink-wrap-separate \
         simd-cost-model=* split-ivs-in-unroller split-loops split-paths split-wide-types \
         split-wide-types-early ssa-backprop ssa-phiopt stack-reuse=* stdarg-opt store-merging \
         strength-reduce thread-jumps tracer tree-* unconstrained-commons unit-at-a-time \
         unroll-all-loops unroll-completely-grow-size unroll-loops unswitch-loops \
         use-linker-plugin var-tracking* variable-expansion-in-unroller vect-cost-model=* \
         version-loops-for-strides vpt web whole-program",
        Either("it tunes GCC's optimiser, and no program's meaning depends on it")),
    Row(ALL, "diagnostics-* message-length=* max-errors=* show-column track-macro-expansion* tabstop=* \
         analyzer verbose-asm ident record-gcc-switches eliminate-unused-debug-* \
         debug-types-section merge-debug-strings working-directory canonical-system-headers \
         pch-preprocess pch-deps",
        Either("it concerns only messages and notes")),
    Row(ALL, "rtti permissive threadsafe-statics visibility-inlines-hidden strict-enums \
         gnu-unique check-new",
        Either("it concerns only C++")),
    Row(ALL, "asm dollars-in-identifiers extended-identifiers signed-bitfields reg-struct-return \
         zero-initialized-in-bss toplevel-reorder trampolines \
         no-keep-static-consts no-keep-inline-functions no-sanitize=* no-sanitize-* no-trapv \
         no-short-enums no-short-wchar no-pack-struct no-unsigned-bitfields \
         no-single-precision-constant no-openmp no-non-call-exceptions no-split-stack \
         no-profile-arcs no-test-coverage no-leading-underscore no-plan9-extensions \
         no-openmp-simd no-stack-limit no-keep-static-functions no-pcc-struct-return no-harden-* \
         zero-call-used-regs=skip strict-flex-arrays=0 no-strict-flex-arrays",
        Harmless("it asks for what is done anyway")),
    Row(MACHINE, "arch=* tune=* cpu=* tls-dialect=*",
        Harmless("it allows or prefers instructions, and the baseline's run everywhere")),
    Row(X86_64, "mmx 3dnow 3dnowa sse3 ssse3 sse4 sse4.1 sse4.2 sse4a avx avx2 avx512* avxvnni amx-* abm \
         adx aes bmi bmi2 clflushopt clwb crc32 cx16 f16c fma fma4 fsgsbase fxsr gfni hle lzcnt \
         movbe pclmul pku popcnt prfchw rdrnd rdseed rtm sahf sha shstk tbm vaes vpclmulqdq \
         waitpkg xop xsave*",
        Either("no instruction beyond the baseline is used, and no macro promises one")),
    Row(X86_64, "accumulate-outgoing-args push-args vzeroupper inline-all-stringops \
         inline-stringops-dynamically align-stringops prefer-avx128 prefer-vector-width=* \
         branch-cost=* stv recip tls-direct-seg-refs",
        Either("it tunes GCC's choice of instructions")),
    Row(AARCH64, "outline-atomics low-precision-* pc-relative-literal-loads sve-vector-bits=*",
        Either("it tunes GCC's choice of instructions")),
    Row(MACHINE, "omit-leaf-frame-pointer",
        Either("-fno-omit-frame-pointer gives leaves a frame pointer too")),
    Row(MACHINE, "cmodel=small glibc harden-sls=none", Harmless("it asks for what is done anyway")),
    Row(X86_64, "64 abi=sysv sse sse2 fpmath=sse 80387 hard-float ieee-fp red-zone long-double-80 \
         128bit-long-double no-ms-bitfields cet-switch asm=att stack-protector-guard=tls \
         indirect-branch=keep function-return=keep no-indirect-branch-register no-stackrealign \
         no-align-double no-soft-float no-fentry fp-ret-in-387",
        Harmless("it asks for what is done anyway")),
    Row(AARCH64, "abi=lp64 little-endian no-strict-align no-fix-cortex-* stack-protector-guard=global",
        Harmless("it asks for what is done anyway")),

    // Those that would change the program, and are not carried out.
    Row(ALL, "short-enums short-wchar pack-struct* unsigned-bitfields no-signed-bitfields trapv \
         single-precision-constant sanitize* openmp* openacc profile-* test-coverage fixed-* \
         call-used-* call-saved-* pcc-struct-return no-reg-struct-return leading-underscore \
         sso-struct=* wide-exec-charset=* split-stack non-call-exceptions no-asm \
         no-dollars-in-identifiers plan9-extensions no-zero-initialized-in-bss \
         no-toplevel-reorder keep-inline-functions keep-static-* zero-call-used-regs=* \
         harden* patchable-function-entry=* live-patching* stack-limit* stack-usage \
         strict-flex-arrays* strict-volatile-bitfields instrument-functions-* trampoline-impl=* \
         trivial-auto-var-init=* preprocessed directives-only dump-* opt-info* plugin*",
        Refused),
    Row(MACHINE, "32 16 x32 abi=* big-endian long-double-* ms-bitfields no-red-zone general-regs-only \
         cmodel=* soft-float no-sse no-sse2 no-80387 fpmath=* asm=* regparm=* rtd align-double \
         stackrealign incoming-stack-boundary=* preferred-stack-boundary=* indirect-branch* \
         function-return=* harden-sls=* stack-protector-guard* strict-align fentry record-mcount \
         fix-cortex-* track-speculation",
        Refused),
];
