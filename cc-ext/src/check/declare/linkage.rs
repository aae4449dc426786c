//! Globals: how the declarations of one name are merged (C11 6.2.2, 6.2.7, 6.9.2).

use lang_c::ast::StorageClassSpecifier as Storage;

use super::Entity;
use crate::check::scope::Binding;
use crate::check::{Checked, Checker};
use crate::typed::{Data, Definition, Expr, Global, GlobalId, Linkage, SymbolAttributes};
use crate::types::{Signature, Type};

/// What the declarations of a global have said that its [`Global`] does not keep.
#[derive(Default)]
pub(in crate::check) struct History {
    /// Known only from a call, or as a builtin, so that a real declaration replaces its type.
    pub implicit: bool,
    /// A string or a compound literal.
    pub literal: bool,
    /// Its value, and that of each member, is a constant.
    pub constexpr: bool,
    /// To be defined as zeros unless it gets an initialiser.
    pub(super) tentative: bool,
    /// Declared at file scope without `inline`, or with `extern`.
    pub(super) declared_external: bool,
    /// Declared `inline` without `extern`.
    pub(super) declared_plain_inline: bool,
    pub(super) gnu_inline: bool,
    /// Its definition says `extern inline`.
    pub(super) defined_extern_inline: bool,
    pub alias: Option<String>,
    pub(super) weakref: bool,
    pub(super) used: bool,
}

/// The library functions whose names alone tell a compiler how they return.
fn known_attributes(name: &str, signature: &Signature, is_builtin: bool) -> SymbolAttributes {
    let bare = name.trim_start_matches('_');
    SymbolAttributes {
        returns_twice: matches!(
            bare,
            "setjmp" | "sigsetjmp" | "savectx" | "vfork" | "getcontext"
        ),
        noreturn: is_builtin
            && signature.result == Type::VOID
            && matches!(
                (name, &signature.parameters[..]),
                ("abort", []) | ("exit" | "_exit" | "_Exit", [] | [Type::INT])
            ),
        ..SymbolAttributes::default()
    }
}

pub(super) fn merge(into: &mut SymbolAttributes, new: &SymbolAttributes) {
    *into = SymbolAttributes {
        weak: into.weak || new.weak,
        visibility: into.visibility.or(new.visibility),
        section: new.section.clone().or(into.section.take()),
        has_own_align: into.has_own_align || new.has_own_align,
        used: into.used || new.used,
        constructor: new.constructor.or(into.constructor),
        destructor: new.destructor.or(into.destructor),
        inline: into.inline || new.inline,
        always_inline: into.always_inline || new.always_inline,
        noinline: into.noinline || new.noinline,
        cold: into.cold || new.cold,
        noreturn: into.noreturn || new.noreturn,
        returns_twice: into.returns_twice || new.returns_twice,
        no_instrument_function: into.no_instrument_function || new.no_instrument_function,
        naked: into.naked || new.naked,
        retain: into.retain || new.retain,
        common: new.common.or(into.common),
        tls_model: new.tls_model.or(into.tls_model),
        guarded: new.guarded.or(into.guarded),
        fortify: into.fortify.max(new.fortify),
        complaint: new.complaint.clone().or(into.complaint.take()),
        size_factors: match new.size_factors[..] {
            [] => std::mem::take(&mut into.size_factors),
            _ => new.size_factors.clone(),
        },
    };
}

impl<'a> Checker<'a> {
    pub(super) fn new_global(
        &mut self,
        name: &str,
        symbol: String,
        ty: Type,
        linkage: Linkage,
    ) -> GlobalId {
        let signature = self
            .types
            .signature(ty)
            .filter(|_| linkage == Linkage::External);
        self.globals.push(Global {
            name: name.to_owned(),
            symbol,
            ty,
            position: self.at,
            linkage,
            definition: Definition::Elsewhere,
            align: self.types.align_of(ty),
            thread_local: false,
            register: None,
            attributes: signature
                .map(|it| known_attributes(name, it, self.options.optimise.is_builtin(name)))
                .unwrap_or_default(),
        });
        self.histories.push(History::default());
        GlobalId(self.globals.len() as u32 - 1)
    }

    /// A global without linkage, under a symbol that no C name can clash with.
    pub(super) fn new_private_global(&mut self, name: &str, ty: Type) -> GlobalId {
        self.new_global(
            name,
            format!("{name}.{}", self.globals.len()),
            ty,
            Linkage::Internal,
        )
    }

    pub fn new_literal(&mut self, name: &str, ty: Type, data: Data) -> GlobalId {
        let global = self.new_private_global(name, ty);
        self.globals[global].attributes.has_own_align = true;
        self.globals[global].definition = Definition::Data(data);
        self.histories[global.index()].literal = true;
        global
    }

    /// The function that has this name for the linker, declared with type `ty` if it is new.
    pub fn external_function(&mut self, name: &str, ty: Type) -> GlobalId {
        let existing = self.linked.get(name).copied();
        if let Some(global) =
            existing.filter(|&global| self.types.is_function(self.globals[global].ty))
        {
            return global;
        }
        let global = self.new_global(name, name.to_owned(), ty, Linkage::External);
        self.histories[global.index()].implicit = true;
        self.linked.entry(name.to_owned()).or_insert(global);
        global
    }

    /// A variable that a library defines, which has type `ty` unless the program has declared it.
    pub fn external_variable(&mut self, name: &str, ty: Type) -> GlobalId {
        let existing = self.linked.get(name).copied();
        existing.unwrap_or_else(|| self.external_function(name, ty))
    }

    pub fn use_global(&mut self, global: GlobalId) -> Expr {
        self.histories[global.index()].used = true;
        self.global(global)
    }

    pub(super) fn declare_unlinked(&mut self, entity: &Entity<'a>) -> Checked<GlobalId> {
        let global = self.new_private_global(entity.name, entity.ty);
        self.apply_attributes(global, entity);
        self.bind(entity.name, Binding::Global(global))?;
        Ok(global)
    }

    pub(super) fn declare_linked(&mut self, entity: &Entity<'a>) -> Checked<GlobalId> {
        let global = match self.linked.get(entity.name) {
            Some(&global)
                if self.types.is_function(entity.ty)
                    || !self.histories[global.index()].implicit =>
            {
                self.redeclare(global, entity)?;
                global
            }
            _ => {
                let linkage = if entity.storage == Some(Storage::Static) {
                    Linkage::Internal
                } else {
                    Linkage::External
                };
                let global =
                    self.new_global(entity.name, entity.name.to_owned(), entity.ty, linkage);
                self.linked.insert(entity.name.to_owned(), global);
                global
            }
        };
        self.apply_attributes(global, entity);
        self.bind(entity.name, Binding::Global(global))?;
        Ok(global)
    }

    fn redeclare(&mut self, id: GlobalId, entity: &Entity) -> Checked<()> {
        let Entity { name, ty, .. } = *entity;
        let is_static = entity.storage == Some(Storage::Static);
        if std::mem::take(&mut self.histories[id.index()].implicit) {
            return self.replace_implicit_declaration(id, entity);
        }
        let Global {
            ty: old,
            position,
            linkage,
            thread_local,
            ..
        } = self.globals[id];
        let is_function = self.types.is_function(ty);
        let message = if is_function != self.types.is_function(old) {
            format!("'{name}' redeclared as a different kind of symbol")
        } else if !self.types.compatible(old, ty) {
            format!("conflicting types for '{name}'; have {}", self.quoted(ty))
        } else if is_static && linkage == Linkage::External && !self.is_replaceable(id) {
            format!("static declaration of '{name}' follows non-static declaration")
        } else if entity.storage.is_none() && !is_function && linkage == Linkage::Internal {
            format!("non-static declaration of '{name}' follows static declaration")
        } else if thread_local != entity.thread_local {
            format!("only one of the declarations of '{name}' is thread-local")
        } else {
            self.globals[id].ty = self.types.composite(old, ty);
            if is_static {
                self.globals[id].linkage = Linkage::Internal;
            }
            return Ok(());
        };
        self.conflict(
            message,
            position,
            format!(
                "previous declaration of '{name}' with type {}",
                self.quoted(old)
            ),
        )
    }

    /// The calls already made keep the type that they assumed, which must not misread the result.
    fn replace_implicit_declaration(&mut self, id: GlobalId, entity: &Entity) -> Checked<()> {
        let Global {
            ty: old, position, ..
        } = self.globals[id];
        let assumed = self.types.signature(old).filter(|old| !old.prototyped);
        let signatures = assumed.zip(self.types.signature(entity.ty));
        let is_misread = signatures.is_some_and(|(old, new)| {
            old.kind != new.kind
                || !(self.types.is_void(new.result)
                    || self.types.compatible(old.result, new.result))
        });
        let global = &mut self.globals[id];
        (global.ty, global.position) = (entity.ty, self.at);
        if entity.storage == Some(Storage::Static) {
            (global.linkage, global.attributes) = (Linkage::Internal, SymbolAttributes::default());
        }
        if is_misread {
            let message = format!(
                "conflicting types for '{}'; have {}",
                entity.name,
                self.quoted(entity.ty)
            );
            return self.conflict(message, position, "it was declared implicitly by this call");
        }
        Ok(())
    }

    fn apply_attributes(&mut self, id: GlobalId, entity: &Entity<'a>) {
        self.keep_notes(Binding::Global(id), entity.attributes.notes);
        let (global, history, attributes) = (
            &mut self.globals[id],
            &mut self.histories[id.index()],
            &entity.attributes,
        );
        merge(&mut global.attributes, &attributes.symbol);
        global.thread_local = entity.thread_local;
        global.align = global
            .align
            .max(self.types.align_of(entity.ty))
            .max(attributes.align.unwrap_or(1));
        history.gnu_inline |= attributes.gnu_inline;
        history.weakref |= attributes.weakref;
        if let Some(label) = &attributes.asm_label {
            global.symbol.clone_from(label);
        }
        history.alias = attributes.alias.clone().or(history.alias.take());
        // A weak reference is its target, under another name in the source.
        if let Some(target) = history.alias.take_if(|_| history.weakref) {
            (global.symbol, global.attributes.weak) = (target, true);
        }
    }

    /// GNU's `extern inline` definition may be followed by a real one.
    fn is_replaceable(&self, global: GlobalId) -> bool {
        let history = &self.histories[global.index()];
        history.defined_extern_inline && (history.gnu_inline || self.options.gnu89_inline)
    }

    pub(super) fn require_undefined(&mut self, id: GlobalId) -> Checked<()> {
        let Global {
            name,
            position,
            definition,
            ..
        } = &self.globals[id];
        let is_defined = !matches!(definition, Definition::Elsewhere)
            || self.histories[id.index()].alias.is_some();
        if !is_defined || self.is_replaceable(id) {
            return Ok(());
        }
        self.conflict(
            format!("redefinition of '{name}'"),
            *position,
            format!("previous definition of '{name}'"),
        )
    }
}
