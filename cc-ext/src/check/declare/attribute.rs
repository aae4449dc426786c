//! GNU attributes, `_Alignas` and asm labels.

use lang_c::ast::Expression;
use lang_c::span::Node;
use mclosure_jit::Target;
use mclosure_jit::ir::{TlsModel, Visibility};

use crate::check::lint::Notes;
use crate::check::{Checked, Checker};
use crate::options::{essential_option, tls_model, visibility};
use crate::syntax::{Attribute, Place, attribute_name};
use crate::typed::{Complaint, DEFAULT_PRIORITY, SymbolAttributes};
use crate::types::{FloatKind, IntKind, Type};

/// The attributes that change what a program does.
const HONOURED: &str = "alias aligned alloc_size always_inline cleanup cold common constructor destructor \
    error fallthrough gc_ref gc_unscanned gnu_inline mode musttail naked no_instrument_function no_stack_protector \
    nocommon noinit noinline noipa noreturn packed retain returns_twice section stack_protect tls_model \
    transparent_union used visibility warning weak weakref";

/// Hints and requests for warnings, which a compiler may ignore.
const IGNORED: &str = "access alloc_align artificial assume_aligned cf_check const deprecated \
    designated_init externally_visible flatten format format_arg gcc_struct hot leaf malloc may_alias \
    maybe_unused no_address_safety_analysis no_icf no_profile_instrument_function no_reorder no_sanitize \
    no_sanitize_address no_sanitize_thread no_sanitize_undefined no_split_stack noclone \
    nodiscard nonnull nonstring noplt nothrow optimize pure reproducible returns_nonnull sentinel simd \
    sysv_abi target unavailable uninitialized unsequenced unused warn_if_not_aligned warn_unused_result";

/// Attributes that would give wrong code, or leave out a protection, if they were ignored.
const REFUSED: &str = "copy force_align_arg_pointer function_return ifunc indirect_branch indirect_return \
    interrupt ms_abi ms_hook_prologue ms_struct no_caller_saved_registers nocf_check \
    patchable_function_entry persistent scalar_storage_order symver zero_call_used_regs";

/// The alignment that a bare `aligned` asks for, on both targets.
const BIGGEST_ALIGNMENT: u64 = 16;
/// The most that an ELF section can be aligned, as GCC has it.
const MAX_ALIGNMENT: i128 = 1 << 28;

fn lists(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

/// Whether `__has_attribute(name)` holds.
pub(crate) fn is_attribute(name: &str) -> bool {
    let name = attribute_name(name);
    lists(HONOURED, name) || lists(IGNORED, name)
}

/// What the attributes of one declaration say.
#[derive(Clone, Default)]
pub(super) struct Attributes<'a> {
    pub symbol: SymbolAttributes,
    pub align: Option<u64>,
    pub packed: bool,
    pub mode: Option<&'a str>,
    /// A `vector_size` in a system header.
    pub vector_bytes: Option<u64>,
    pub cleanup: Option<&'a Node<Expression>>,
    pub alias: Option<String>,
    pub weakref: bool,
    pub asm_label: Option<String>,
    pub transparent_union: bool,
    pub gnu_inline: bool,
    pub constexpr: bool,
    pub notes: Notes<'a>,
    pub gc_ref: bool,
    pub gc_unscanned: bool,
}

impl<'a> Checker<'a> {
    /// Adds the attributes of the node at `offset`. One that is in error is left out.
    pub(super) fn read_attributes(
        &mut self,
        place: Place,
        offset: usize,
        into: &mut Attributes<'a>,
    ) {
        let at = self.at;
        for attribute in self.syntax.attributes(place, offset) {
            self.at = attribute.position;
            let _ = self.attribute(attribute, into);
        }
        self.at = at;
    }

    fn attribute(&mut self, attribute: &'a Attribute, into: &mut Attributes<'a>) -> Checked<()> {
        let (name, first) = (attribute.name.as_str(), attribute.arguments.first());
        self.note_attribute(attribute, &mut into.notes)?;
        match name {
            // glibc puts these on most of its declarations.
            "nothrow" | "leaf" | "nonnull" | "const" | "pure" => {}
            "aligned" | "_Alignas" => {
                into.align = into.align.max(self.alignment(first)?);
                into.symbol.has_own_align = into.align.is_some();
            }
            "_Constexpr" => into.constexpr = true,
            // Compound literals and enumerations look for these themselves.
            "_Static" | ":" => {}
            "packed" => into.packed = true,
            "mode" => {
                into.mode = Some(attribute_name(
                    self.word_argument(attribute)
                        .map(|word| self.as_name(word))?
                        .unwrap_or(""),
                ))
            }
            "cleanup" => into.cleanup = Some(self.word_argument(attribute)?),
            "alias" => into.alias = Some(self.string_argument(attribute)?),
            "weakref" if first.is_none() => into.weakref = true,
            "weakref" => {
                (into.weakref, into.alias) = (true, Some(self.string_argument(attribute)?))
            }
            "asm" => {
                into.asm_label = Some(
                    self.string_argument(attribute)?
                        .trim_start_matches('*')
                        .to_owned(),
                )
            }
            "transparent_union" => into.transparent_union = true,
            "gnu_inline" => into.gnu_inline = true,
            "gc_ref" => into.gc_ref = true,
            "gc_unscanned" => into.gc_unscanned = true,
            "weak" => into.symbol.weak = true,
            "used" => into.symbol.used = true,
            "retain" => into.symbol.retain = true,
            "common" | "nocommon" => into.symbol.common = Some(name == "common"),
            "stack_protect" => into.symbol.guarded = Some(true),
            "no_stack_protector" => into.symbol.guarded = Some(false),
            "noinit" => into.symbol.section = Some(".noinit".into()),
            "tls_model" => into.symbol.tls_model = Some(self.model_argument(attribute)?),
            "alloc_size" => into.symbol.size_factors = self.argument_indices(attribute)?,
            "error" | "warning" => {
                let (is_error, text) = (name == "error", self.string_argument(attribute)?);
                into.symbol.complaint = Some(Complaint { is_error, text });
            }
            "optimize" | "target" => self.function_options(attribute, into)?,
            "always_inline" => into.symbol.always_inline = true,
            "noinline" | "noipa" => into.symbol.noinline = true,
            "naked" => into.symbol.naked = true,
            "cold" => into.symbol.cold = true,
            "noreturn" | "_Noreturn" => into.symbol.noreturn = true,
            "returns_twice" => into.symbol.returns_twice = true,
            "no_instrument_function" => into.symbol.no_instrument_function = true,
            "section" => into.symbol.section = Some(self.string_argument(attribute)?),
            "constructor" => into.symbol.constructor = Some(self.priority(first)?),
            "destructor" => into.symbol.destructor = Some(self.priority(first)?),
            "visibility" => into.symbol.visibility = Some(self.visibility_argument(attribute)?),
            "vector_size" if self.diagnostics.sources.in_system_header(self.at) => {
                into.vector_bytes = self.alignment(first)?;
                into.align = into
                    .align
                    .max(into.vector_bytes.min(Some(BIGGEST_ALIGNMENT)));
            }
            "vector_size" | "ext_vector_type" => {
                return self.fail("vector types are not supported");
            }
            "musttail" => return self.fail("'musttail' applies only to a 'return' statement"),
            _ if lists(REFUSED, name) => {
                return self.fail(format!("attribute '{name}' is not supported"));
            }
            _ if is_attribute(name) => {}
            _ => self.warn("attributes", format!("unknown attribute '{name}' ignored")),
        }
        Ok(())
    }

    /// Most options for one function only allow or tune something. The rest are refused.
    fn function_options(&mut self, attribute: &Attribute, into: &mut Attributes) -> Checked<()> {
        for argument in &attribute.arguments {
            let Expression::StringLiteral(string) = &argument.node else {
                continue;
            };
            let text = self.literal_text(string);
            let essential = match attribute.name.as_str() {
                "optimize" => essential_option(&text),
                _ => text.split(',').find(|it| {
                    it.contains("general-regs")
                        || it.contains("pac-ret")
                        || it.contains("=bti")
                        || it.contains("=standard")
                }),
            };
            if let Some(option) = essential {
                return self.fail(format!("'{option}' is not supported in an attribute"));
            }
            if text.contains("no-stack-protector") {
                into.symbol.guarded = Some(false);
            }
        }
        Ok(())
    }

    fn word_argument(&mut self, attribute: &'a Attribute) -> Checked<&'a Node<Expression>> {
        match attribute.arguments.as_slice() {
            [word] if self.as_name(word).is_some() => Ok(word),
            _ => self.fail(format!(
                "attribute '{}' needs one name as its argument",
                attribute.name
            )),
        }
    }

    fn string_argument(&mut self, attribute: &Attribute) -> Checked<String> {
        match attribute.arguments.as_slice() {
            [
                Node {
                    node: Expression::StringLiteral(string),
                    ..
                },
            ] => Ok(self.literal_text(string)),
            _ => self.fail(format!(
                "attribute '{}' needs one string as its argument",
                attribute.name
            )),
        }
    }

    fn model_argument(&mut self, attribute: &Attribute) -> Checked<TlsModel> {
        const CHOICES: &str =
            r#""global-dynamic", "local-dynamic", "initial-exec" or "local-exec""#;
        let model = tls_model(&self.string_argument(attribute)?);
        model.ok_or_else(|| self.error(format!("the model must be {CHOICES}")))
    }

    fn visibility_argument(&mut self, attribute: &Attribute) -> Checked<Visibility> {
        const CHOICES: &str = r#""default", "hidden", "protected" or "internal""#;
        let visibility = visibility(&self.string_argument(attribute)?);
        visibility.ok_or_else(|| self.error(format!("visibility must be {CHOICES}")))
    }

    /// The arguments of a function that an attribute names by counting from one.
    fn argument_indices(&mut self, attribute: &'a Attribute) -> Checked<Vec<usize>> {
        let mut indices = Vec::new();
        for argument in &attribute.arguments {
            let (number, _) = self.integer_constant(argument, "the number of an argument")?;
            let index = usize::try_from(number)
                .ok()
                .and_then(|it| it.checked_sub(1));
            indices.push(index.ok_or_else(|| self.error("arguments are numbered from 1"))?);
        }
        Ok(indices)
    }

    fn alignment(&mut self, argument: Option<&'a Node<Expression>>) -> Checked<Option<u64>> {
        let Some(argument) = argument else {
            return Ok(Some(BIGGEST_ALIGNMENT));
        };
        match self.integer_constant(argument, "requested alignment")?.0 {
            0 => Ok(None),
            align if align > MAX_ALIGNMENT => self.fail(format!(
                "requested alignment {align} exceeds the maximum, {MAX_ALIGNMENT}"
            )),
            align if align > 0 && align.count_ones() == 1 => Ok(Some(align as u64)),
            align => self.fail(format!(
                "requested alignment {align} is not a positive power of 2"
            )),
        }
    }

    fn priority(&mut self, argument: Option<&'a Node<Expression>>) -> Checked<u16> {
        let Some(argument) = argument else {
            return Ok(DEFAULT_PRIORITY);
        };
        let (priority, _) = self.integer_constant(argument, "priority")?;
        u16::try_from(priority).map_err(|_| self.error("a priority must be from 0 to 65535"))
    }

    /// The type that a `mode` attribute makes of `ty`.
    pub(super) fn with_mode(&mut self, ty: Type, mode: Option<&str>) -> Checked<Type> {
        let Some(mode) = mode else { return Ok(ty) };
        let integer = |bytes| {
            IntKind::of_size(bytes, self.types.is_signed(ty))
                .filter(|_| self.types.is_integer(ty))
                .map(Type::int)
        };
        let is_x86 = self.options.target == Target::X86_64;
        let float = match mode.chars().next() {
            Some('S') => Some(FloatKind::Float),
            Some('D') => Some(FloatKind::Double),
            Some('X') => is_x86.then_some(FloatKind::LongDouble),
            _ => Some(if is_x86 {
                FloatKind::Float128
            } else {
                FloatKind::LongDouble
            }),
        };
        let result = match mode {
            "DI" | "word" | "pointer" if self.types.is_pointer(ty) => Some(ty),
            "QI" | "byte" => integer(1),
            "HI" => integer(2),
            "SI" => integer(4),
            "DI" | "word" | "pointer" | "unwind_word" => integer(8),
            "TI" => integer(16),
            "SF" | "DF" | "XF" | "TF" if self.types.is_float(ty) => float.map(Type::float),
            "SC" | "DC" | "XC" | "TC" if self.types.is_complex(ty) => {
                float.map(|kind| self.complex_of(Type::float(kind)))
            }
            _ if mode.starts_with('V') => return self.fail("vector types are not supported"),
            _ => None,
        };
        match result {
            Some(result) => Ok(self.types.qualified(result, ty.qualifiers())),
            None => self.fail(format!(
                "mode '{mode}' does not apply to type {}",
                self.quoted(ty)
            )),
        }
    }
}
