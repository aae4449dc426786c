//! The way through the compiler that also says what some names mean.
//!
//! The names are added to the end of the source, so that its macros apply to them. One that comes
//! out as a name is looked up. Any other is a constant, and initialises a variable of its own.

use bumpalo::Bump;
use mclosure_jit::ir::Param;
use rustc_hash::FxHashMap;

use super::{Unit, translate};
use crate::check::{self, Export, Wanted};
use crate::error::Error;
use crate::input::Input;
use crate::interface::{self, Interface, Meaning, NAMES_FILE, Request, TypeId};
use crate::lower::Shapes;
use crate::options::Options;
use crate::preprocess::{self, Token, print};
use crate::syntax;
use crate::types::{FunctionKind, IntKind, Kind, Length, Qualifiers, Record, Repr, Type, Types};

/// Stands before each name, and before the definition of its variable.
const SEPARATOR: &str = "__cc_ext_separator";
const VARIABLE: &str = "__cc_ext_constant_";

pub(crate) fn to_interface(request: &Request, options: &Options) -> Result<Interface, Error> {
    let mut text = request.text.to_vec();
    if !request.is_preprocessed {
        // The blank line ends a last line that has a backslash.
        text.extend(format!("\n\n#line 1 \"{NAMES_FILE}\"\n").bytes());
        for (index, name) in request.names.iter().enumerate() {
            let definition = format!("static __auto_type {VARIABLE}{index} = {name};");
            text.extend(format!("{SEPARATOR} {name} {SEPARATOR} {definition}\n").bytes());
        }
    }
    let input = Input {
        is_preprocessed: request.is_preprocessed,
        ..Input::text(request.file, text)
    };
    let mut options = options.clone();
    options.own_header = Some((request.header.0.into(), request.header.1.into()));
    let unit = translate(&input, &options, |unit| unit.interface(request))?;
    Ok(Interface {
        warnings: unit.warnings,
        ..unit.product
    })
}

impl Unit<'_> {
    fn interface(&mut self, request: &Request) -> Option<Interface> {
        let arena = Bump::new();
        let source = self.preprocess(&arena);
        self.unless_failed(())?;
        let text = match request.keeps_text {
            true => print::tokens(&source, &self.diagnostics.sources, true),
            false => Vec::new(),
        };

        let mut parts = source.tokens.split(|token| token.text == SEPARATOR);
        let (mut tokens, mut wanted) = (parts.next()?.to_vec(), Vec::new());
        let is_name = |token: &Token| token.kind == preprocess::Kind::Name;
        while let (Some(expansion), Some(definition)) = (parts.next(), parts.next()) {
            let (name, is_tag) = match expansion {
                [name] if is_name(name) => (name, false),
                [keyword, tag] if matches!(keyword.text, "struct" | "union" | "enum") => {
                    (tag, true)
                }
                _ => {
                    tokens.extend(definition);
                    (definition.get(2)?, false)
                }
            };
            wanted.push(Wanted {
                name: name.text,
                is_tag,
                is_macro: source.macro_names().any(|it| it == name.text),
                position: definition.first()?.position,
            });
        }

        let syntax = syntax::parse(
            tokens,
            syntax::Declarations::All,
            self.options,
            &mut self.diagnostics,
        )?;
        let diagnostics = &mut self.diagnostics;
        let (unit, exports, marks) =
            check::exports(&syntax, self.options, diagnostics, &wanted, request.mark)?;
        let lowered = self.lower(&unit, syntax.accesses_float_environment)?;
        let module = self.optimise(lowered)?;

        let mut describer = Describer {
            types: &unit.types,
            shapes: Shapes::default(),
            ids: FxHashMap::default(),
            found: Vec::new(),
        };
        let meanings = (exports.into_iter().zip(&wanted))
            .map(|(export, it)| describer.meaning(export, it.name.starts_with(VARIABLE)))
            .collect();
        Some(Interface {
            object: self.generate(module, true)?,
            types: describer.finish(),
            meanings,
            marks,
            member_macros: source.member_macros(),
            warnings: String::new(),
            text,
        })
    }
}

/// Numbers types as they are found, and describes them afterwards.
struct Describer<'a> {
    types: &'a Types,
    shapes: Shapes,
    ids: FxHashMap<Type, TypeId>,
    found: Vec<Type>,
}

impl Describer<'_> {
    fn id(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty.unqualified()).or_insert_with(|| {
            self.found.push(ty.unqualified());
            self.found.len() - 1
        })
    }

    fn is_const(&self, ty: Type) -> bool {
        let element = self.types.innermost_element(ty);
        element.qualifiers().contains(Qualifiers::CONST)
    }

    fn meaning(&mut self, export: Export, is_constant: bool) -> Meaning {
        match export {
            Export::Enumerator(value) => Meaning::Enumerator(value),
            Export::Type(ty) => Meaning::Type(self.id(ty)),
            Export::Global(ty, address, ..) if is_constant => Meaning::Constant {
                ty: self.id(ty),
                address,
            },
            Export::Global(ty, address, parameters, non_null) if self.types.is_function(ty) => {
                Meaning::Function {
                    ty: self.id(ty),
                    address,
                    parameters,
                    non_null,
                }
            }
            Export::Global(ty, address, ..) => Meaning::Variable {
                ty: self.id(ty),
                address,
                is_const: self.is_const(ty),
            },
        }
    }

    fn finish(mut self) -> Vec<interface::Type> {
        let (types, mut described) = (self.types, Vec::new());
        while let Some(&ty) = self.found.get(described.len()) {
            let has_size = types.is_complete(ty) && !types.is_variable_size(ty);
            described.push(interface::Type {
                name: types.declaration(ty, ""),
                size: has_size.then(|| types.size_of(ty)),
                align: types.align_of(ty),
                kind: self.kind(ty),
            });
        }
        described
    }

    fn kind(&mut self, ty: Type) -> interface::Kind {
        let types = self.types;
        match (types.kind(ty), types.repr(ty)) {
            _ if types.alias(ty).is_some_and(|alias| alias.gc_ref) => interface::Kind::Reference,
            (Kind::Int(IntKind::Bool), _) => interface::Kind::Boolean,
            (Kind::Pointer(to), _) => interface::Kind::Pointer {
                to: self.id(to),
                is_const: self.is_const(to),
            },
            (kind, Repr::Int { signed, .. }) => interface::Kind::Integer {
                is_signed: signed,
                is_char: kind == Kind::Int(IntKind::Char),
            },
            (_, Repr::Float(_)) => interface::Kind::Float(self.shapes.param(types, ty).ty()),
            (Kind::Complex(part), _) => interface::Kind::Complex(self.id(part)),
            (Kind::Array(of, length), _) => interface::Kind::Array {
                of: self.id(of),
                length: match length {
                    Length::Fixed(length) => Some(length),
                    _ => None,
                },
            },
            (Kind::Record(id), _) => {
                let (tag, mut fields) = (types.record(id).tag.clone(), Vec::new());
                self.add_fields(types.record(id), 0, &mut fields);
                interface::Kind::Record { tag, fields }
            }
            (Kind::Function(_), _) => interface::Kind::Function(self.function(ty)),
            _ => interface::Kind::Void,
        }
    }

    fn add_fields(&mut self, record: &Record, start: u64, fields: &mut Vec<interface::Field>) {
        for field in &record.fields {
            let offset = start + field.offset;
            match (&field.name, self.types.as_record(field.ty)) {
                (Some(name), _) => fields.push(interface::Field {
                    name: name.clone(),
                    ty: self.id(field.ty),
                    offset,
                    is_const: self.is_const(field.ty),
                    bits: field.bits.map(|bits| (bits.shift, bits.width)),
                }),
                (None, Some(inner)) => self.add_fields(inner, offset, fields),
                (None, None) => {}
            }
        }
    }

    fn function(&mut self, ty: Type) -> interface::Function {
        let types = self.types;
        let function = types.signature(ty).expect("it is a function");
        // A transparent union is passed as its first member is.
        let passed = |&ty: &Type| match types.as_record(ty) {
            Some(union) if union.transparent => union.fields.first().map_or(ty, |it| it.ty),
            _ => ty,
        };
        let parameters: Vec<Type> = function.parameters.iter().map(passed).collect();
        let is_variadic = function.variadic || !function.prototyped;
        let each = parameters.iter().copied();
        let mut signature = (self.shapes).signature(types, function.result, each, is_variadic);
        if function.kind == FunctionKind::MClosure {
            signature.params.push(Param::Chain);
        }
        interface::Function {
            result: self.id(function.result),
            parameters: parameters.into_iter().map(|ty| self.id(ty)).collect(),
            signature: (function.kind != FunctionKind::Lightweight).then_some(signature),
        }
    }
}
