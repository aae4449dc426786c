//! Text that moves to file scope leaves behind the declarations in its function's blocks. This
//! module brings along those that it mentions, and spells types so that they make sense out there.
//!
//! A structure or a static variable has an identity, so it is moved, under a new name. A typedef
//! or an external declaration is copied, and an enumerator is replaced by its value.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::text::{At, Part, Section, Span};
use crate::check::{Binding, Mark};
use crate::typed::{Definition, GlobalId, Linkage};
use crate::types::{FunctionKind, IntKind, Kind, Length, Signature, Type};

#[derive(Default)]
pub(super) struct Hoisted {
    /// The file-scope spelling of each structure and typedef that needed a new one.
    types: FxHashMap<Type, String>,
    /// The globals that have been moved, or declared ahead of some item.
    globals: FxHashSet<GlobalId>,
    /// The names of the pairs of file-scope closures.
    pub pairs: FxHashMap<GlobalId, String>,
    /// The marked tokens that have been moved, and are done with.
    pub moved: FxHashSet<At>,
}

impl Translator<'_> {
    /// `name`, prefixed by that of the function that `at` is in.
    pub(super) fn qualified_name(&mut self, name: &str, at: At) -> String {
        let function = self.item_in(None, at).and_then(|(_, function)| function);
        let wanted = function.map_or(name.to_owned(), |function| {
            format!("{}_{name}", self.unit[function].name)
        });
        self.text.fresh_name(&wanted)
    }

    /// Whether a declaration at `declared` is in scope ahead of the file-scope item that holds `at`.
    fn is_ahead_of_item(&self, declared: At, at: At) -> bool {
        self.item_in(None, at)
            .is_none_or(|(start, _)| declared < start)
            && self
                .function_at(declared)
                .is_none_or(|it| self.definitions[&it].name == declared)
            && self
                .text
                .block_around(declared)
                .is_none_or(|block| self.function_at(block).is_none())
    }

    /// Whether text that ends up at file scope, and was `home`, no longer sees any of these declarations.
    fn is_left_behind(&self, declarations: &[At], home: Span) -> bool {
        !declarations.is_empty()
            && !declarations
                .iter()
                .any(|&at| home.contains(at) || self.is_ahead_of_item(at, home.start))
    }

    /// Sees to a token of `home`, which is to stand at file scope.
    pub(super) fn bring_along(&mut self, at: At, mark: Mark, home: Span) {
        match mark {
            Mark::Tag(ty) | Mark::Uses(Binding::Enumerator(_, ty))
                if self.is_fixed_enumeration(ty) => {}
            Mark::Tag(ty) if self.is_left_behind(&self.tags[&ty][..1], home) => {
                match self.unit.types.int_kind(ty) {
                    Some(kind) => {
                        let name = self.text.skip_attributes(at + 1);
                        self.text.cut(
                            Span {
                                start: at,
                                end: name,
                            },
                            self.unit.types.declaration(Type::int(kind), ""),
                        );
                    }
                    None => drop(self.record_name(ty, at)),
                }
            }
            Mark::Uses(binding @ Binding::Enumerator(value, ty)) => {
                let same_name = |&declared: &At| self.text.word(declared) == self.text.word(at);
                let declarations: Vec<At> = self
                    .declared_at(binding)
                    .iter()
                    .copied()
                    .filter(same_name)
                    .collect();
                if self.is_left_behind(&declarations, home) {
                    let cast = if ty == Type::INT {
                        String::new()
                    } else {
                        format!("({})", self.spell(ty, "", at))
                    };
                    self.text
                        .replace(at, format!("({cast}{value} /* {} */)", self.text.word(at)));
                }
            }
            Mark::Uses(binding) if self.is_left_behind(self.declared_at(binding), home) => {
                match binding {
                    Binding::Typedef(ty) => self.copy_typedef(ty, at),
                    Binding::Global(global) if self.is_static_local(global) => {
                        self.move_static(global)
                    }
                    Binding::Global(global) => self.declare_ahead(global, at),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn is_static_local(&self, global: GlobalId) -> bool {
        self.unit[global].linkage == Linkage::Internal
            && self
                .text
                .block_around(self.declared_at(Binding::Global(global))[0])
                .is_some()
    }

    fn copy_typedef(&mut self, ty: Type, at: At) {
        if self.unit.types.is_variably_modified(ty) {
            let Some(user) = self
                .function_at(at)
                .filter(|user| self.frames.chain_users.contains(user))
            else {
                return self.refuse(
                    at,
                    "a type with a variable length is needed outside its function",
                );
            };
            let spelling =
                self.spell_with_lengths(ty, self.declared_at(Binding::Typedef(ty))[0], user, at);
            return self.text.replace(at, format!("__typeof__({spelling})"));
        }
        if !self.hoisted.types.contains_key(&ty) {
            let name = self.qualified_name(self.text.word(at), at);
            self.hoisted.types.insert(ty, name.clone());
            let align = self.unit.types.alias(ty).and_then(|alias| alias.align);
            let attribute = align.map_or(String::new(), |align| {
                format!(" __attribute__((aligned({align})))")
            });
            let line = format!("typedef {}{attribute};", self.spell(ty, &name, at));
            self.add_ahead(
                at,
                Section::Declarations,
                self.declared_at(Binding::Typedef(ty))[0],
                Part::New(line),
            );
        }
        self.text.replace(at, self.hoisted.types[&ty].clone());
    }

    /// Makes sure that a global with linkage is declared ahead of the item that holds `at`.
    pub(super) fn declare_ahead(&mut self, id: GlobalId, at: At) {
        let declarations = self.declared_at(Binding::Global(id));
        let is_implicit = declarations.iter().all(|&at| {
            self.marks_at(at)
                .iter()
                .any(|mark| matches!(mark, Mark::Uses(_)))
        });
        if is_implicit
            || declarations
                .iter()
                .any(|&declared| self.is_ahead_of_item(declared, at))
            || !self.hoisted.globals.insert(id)
        {
            return;
        }
        let global = &self.unit[id];
        let storage = match (&global.definition, global.linkage) {
            (_, Linkage::Internal) => "static ",
            (Definition::InlineOnly(_), _) => "inline ",
            _ if self.unit.types.is_function(global.ty) => "",
            _ if global.thread_local => "extern _Thread_local ",
            _ => "extern ",
        };
        let label = if global.symbol == global.name {
            String::new()
        } else {
            format!(" __asm__({:?})", global.symbol)
        };
        let (name, ty) = (global.name.clone(), global.ty);
        let declaration = self.prototype(ty, &name, self.unit.types.is_closure(ty), at);
        self.add_ahead(
            at,
            Section::Prototypes,
            at,
            Part::New(format!("{storage}{declaration}{label};")),
        );
    }

    /// Moves the declaration of a static local, with all the variables in it.
    fn move_static(&mut self, global: GlobalId) {
        if self.hoisted.globals.contains(&global) {
            return;
        }
        let declaration = self.declaration_of(self.declared_at(Binding::Global(global))[0]);
        for (at, mark) in self.marks_in(declaration) {
            if let Mark::Declares(binding @ Binding::Global(global)) = mark {
                self.hoisted.globals.insert(global);
                let name = self.qualified_name(self.text.word(at), at);
                let mentions = self.uses.get(&binding).into_iter().flatten().chain([&at]);
                mentions.for_each(|&mention| self.text.replace(mention, &name));
            }
        }
        self.text.cut(declaration, "");
        self.move_to_file_scope(declaration, "");
    }

    fn move_to_file_scope(&mut self, span: Span, terminator: &'static str) {
        self.add_ahead(
            span.start,
            Section::Declarations,
            span.end,
            Part::Moved("", span, terminator),
        );
        for (at, mark) in self.marks_in(span) {
            match mark {
                // Only an unevaluated operand can name a local here, so its type is all that counts.
                Mark::Uses(Binding::Local(local))
                    if !self
                        .declared_at(Binding::Local(local))
                        .iter()
                        .any(|&it| span.contains(it)) =>
                {
                    let pointer = self.unit.types.pointer_to(self.unit[local].ty);
                    let stand_in = format!("(*({})0)", self.spell(pointer, "", at));
                    self.text.replace(at, stand_in);
                }
                Mark::Uses(Binding::Nested(_) | Binding::Global(_)) => {
                    self.rewrite_use(at, mark, span, None)
                }
                Mark::Tag(ty)
                    if self
                        .unit
                        .types
                        .as_record(ty)
                        .is_some_and(|it| it.tag.is_some()) =>
                {
                    drop(self.record_name(ty, at))
                }
                _ => self.bring_along(at, mark, span),
            }
            self.hoisted.moved.insert(at);
        }
    }

    /// How a structure or a union is named ahead of the item that holds `at`. It is moved there, or
    /// given a tag, if need be.
    fn record_name(&mut self, ty: Type, at: At) -> String {
        let record = self.unit.types.as_record(ty).expect("it is a record");
        let (keyword, tag, is_variable) = (
            record.kind.keyword(),
            record.tag.clone(),
            record.variable_size.is_some(),
        );
        let Some(mentions) = self.tags.get(&ty).cloned() else {
            // The element of `va_list` has no name that a program may use.
            let stars = if self.unit.types.target() == mclosure_jit::Target::X86_64 {
                "**"
            } else {
                "*"
            };
            return format!("__typeof__({stars}(__builtin_va_list *)0)");
        };
        let is_ahead = self.is_ahead_of_item(mentions[0], at);
        match (self.hoisted.types.get(&ty), &tag) {
            (Some(name), _) => return name.clone(),
            (None, Some(tag)) if is_ahead => return format!("{keyword} {tag}"),
            _ if is_variable => self.refuse(
                at,
                "a structure of variable size is needed outside its function",
            ),
            _ => {}
        }
        // A tag that is first declared by a file-scope item keeps its name.
        let is_local = self.function_at(mentions[0]).is_some();
        let new_tag = match tag {
            Some(tag) if !is_local => tag,
            _ => self.qualified_name(tag.as_deref().unwrap_or("anonymous"), mentions[0]),
        };
        let name = format!("{keyword} {new_tag}");
        self.hoisted.types.insert(ty, name.clone());
        if !is_ahead {
            self.add_ahead(
                at,
                Section::Tags,
                mentions[0],
                Part::New(format!("{name};")),
            );
        }
        mentions
            .into_iter()
            .for_each(|mention| self.rename_record(mention, &new_tag, is_local));
        name
    }

    /// Gives one mention of a record its new tag, and moves it out if it is a local definition.
    fn rename_record(&mut self, keyword: At, tag: &str, is_local: bool) {
        let mut end = self.text.skip_attributes(keyword + 1);
        if self.text.word(end) == "{" {
            self.text.prepend(end, &format!("{tag} "));
        } else {
            self.text.replace(end, tag);
            end += usize::from(self.text.word(end + 1) == "{");
        }
        if !is_local {
            return;
        }
        let defines = self.text.word(end) == "{";
        if defines {
            end = self.text.skip_attributes(self.text.partner(end) + 1) - 1;
        }
        // Left alone in a block, `struct s;` would declare another type.
        if self.text.word(end + 1) == ";"
            && self
                .starts
                .contains_key(&(self.text.parent(keyword), keyword))
        {
            self.text.cut(
                Span {
                    start: keyword,
                    end: end + 1,
                },
                "",
            );
        } else if defines {
            self.text.cut(
                Span {
                    start: keyword,
                    end,
                },
                format!("{} {tag}", self.text.word(keyword)),
            );
        }
        if defines {
            self.move_to_file_scope(
                Span {
                    start: keyword,
                    end,
                },
                ";",
            );
        }
    }

    /// A declaration of `name`, in terms that hold ahead of the item that holds `at`.
    pub(super) fn spell(&mut self, ty: Type, name: &str, at: At) -> String {
        let ty = self.translated(ty, at);
        self.unit.types.declaration(ty, name)
    }

    /// Like [`Self::spell`], but a function stays a function, with or without a chain.
    pub(super) fn prototype(&mut self, ty: Type, name: &str, takes_chain: bool, at: At) -> String {
        let ty = match self.unit.types.signature(ty).cloned() {
            Some(signature) => self.code_type(signature, takes_chain, at),
            None => self.translated(ty, at),
        };
        self.unit.types.declaration(ty, name)
    }

    fn code_type(&mut self, signature: Signature, takes_chain: bool, at: At) -> Type {
        let chain =
            (takes_chain && signature.prototyped).then(|| self.unit.types.pointer_to(Type::VOID));
        let parameters = chain
            .into_iter()
            .chain(
                signature
                    .parameters
                    .iter()
                    .map(|&it| self.translated(it, at)),
            )
            .collect();
        let result = self.translated(signature.result, at);
        self.unit.types.function(Signature {
            kind: FunctionKind::Plain,
            result,
            parameters,
            ..signature
        })
    }

    fn translated(&mut self, ty: Type, at: At) -> Type {
        let alias = self
            .unit
            .types
            .alias(ty)
            .filter(|alias| alias.name.is_some());
        let typedef = alias
            .map(|alias| alias.qualifiers)
            .map(|own| Binding::Typedef(self.unit.types.qualified(ty.unqualified(), own)));
        let typedef = [typedef, Some(Binding::Typedef(ty))].into_iter().flatten();
        if !self.unit.types.is_nullptr(ty)
            && typedef
                .flat_map(|it| self.declared_at(it))
                .any(|&declared| self.is_ahead_of_item(declared, at))
        {
            return ty;
        }
        let bare = match self.unit.types.kind(ty) {
            Kind::Enum(_) | Kind::Narrow { .. } => {
                Type::int(self.unit.types.int_kind(ty).unwrap_or(IntKind::Int))
            }
            Kind::Record(_) => {
                let record = self.unit.types.resolved(ty);
                let name = self.record_name(record, at);
                self.unit
                    .types
                    .aliased(record, |alias| alias.name = Some(name))
            }
            Kind::Pointer(Type::NULL_POINTEE) => self.unit.types.pointer_to(Type::VOID),
            Kind::Pointer(pointee) => {
                let pointee = self.translated(pointee, at);
                self.unit.types.pointer_to(pointee)
            }
            Kind::Array(element, length) => {
                let element = self.translated(element, at);
                self.unit.types.array_of(
                    element,
                    if let Length::Variable(..) = length {
                        Length::Unspecified
                    } else {
                        length
                    },
                )
            }
            Kind::Function(_) => {
                let (signature, is_closure) = (
                    self.unit
                        .types
                        .signature(ty)
                        .cloned()
                        .expect("it is a function"),
                    self.unit.types.is_closure(ty),
                );
                let code = self.code_type(signature, is_closure, at);
                if is_closure {
                    self.unit.types.pointer_to(code)
                } else {
                    code
                }
            }
            Kind::Void | Kind::Int(_) | Kind::Float(_) | Kind::Complex(_) => {
                self.unit.types.resolved(ty)
            }
        };
        self.unit.types.qualified(bare, ty.qualifiers())
    }
}
