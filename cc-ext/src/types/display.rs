//! Types written as C, for messages.

use super::{
    FloatKind, FunctionKind, IntKind, Kind, Length, Qualifiers, RecordKind, Signature, Type, Types,
};

impl Types {
    /// The type in quotes, followed by what its typedef names stand for if it has any.
    pub fn quoted(&self, ty: Type) -> String {
        let (written, resolved) = (
            self.spell(ty, String::new(), true),
            self.spell(ty, String::new(), false),
        );
        if written == resolved || resolved.contains("<anonymous>") {
            format!("'{written}'")
        } else {
            format!("'{written}' {{aka '{resolved}'}}")
        }
    }

    /// A declaration of `name` with the type.
    pub fn declaration(&self, ty: Type, name: &str) -> String {
        self.spell(ty, name.to_owned(), true)
    }

    /// Wraps the declarator `inner` in `ty`, from the inside out.
    fn spell(&self, ty: Type, inner: String, use_names: bool) -> String {
        let specifiers = |qualifiers: Qualifiers, name: &str| {
            let gap = if inner.is_empty() || inner.starts_with('[') {
                ""
            } else {
                " "
            };
            format!("{}{name}{gap}{inner}", qualifiers.spelling())
        };
        if let Some(alias) = self.alias(ty).filter(|_| use_names)
            && let Some(name) = &alias.name
        {
            return specifiers(ty.qualifiers().without(alias.qualifiers), name);
        }
        let tagged = |keyword: &str, tag: &Option<String>| {
            format!("{keyword} {}", tag.as_deref().unwrap_or("<anonymous>"))
        };
        let name = match self.kind(ty) {
            Kind::Void => "void".to_owned(),
            Kind::Int(kind) => kind.spelling().to_owned(),
            Kind::Narrow { container, bits } => format!("{}:{bits}", container.spelling()),
            Kind::Float(kind) => kind.spelling().to_owned(),
            Kind::Complex(part) => {
                format!("_Complex {}", self.spell(part, String::new(), use_names))
            }
            Kind::Enum(id) => tagged("enum", &self.enumeration(id).tag),
            Kind::Record(id) => tagged(self.record(id).kind.keyword(), &self.record(id).tag),
            Kind::Pointer(Type::NULL_POINTEE) => "nullptr_t".to_owned(),
            Kind::Pointer(pointee) => {
                let star = format!("*{}{inner}", ty.qualifiers().spelling())
                    .trim_end()
                    .to_owned();
                let is_named = use_names
                    && self
                        .alias(pointee)
                        .is_some_and(|alias| alias.name.is_some());
                let binds_tighter =
                    !is_named && (self.is_array(pointee) || self.is_function(pointee));
                return self.spell(
                    pointee,
                    if binds_tighter {
                        format!("({star})")
                    } else {
                        star
                    },
                    use_names,
                );
            }
            Kind::Array(element, length) => {
                let length = match length {
                    Length::Fixed(length) | Length::Variable(_, Some(length)) => length.to_string(),
                    Length::Unknown => String::new(),
                    Length::Variable(_, None) | Length::Unspecified => "*".to_owned(),
                };
                return self.spell(element, format!("{inner}[{length}]"), use_names);
            }
            Kind::Function(id) => {
                return self.spell_function(&self.signatures[id.0 as usize], inner, use_names);
            }
        };
        specifiers(ty.qualifiers(), &name)
    }

    fn spell_function(&self, signature: &Signature, inner: String, use_names: bool) -> String {
        let mut parameters: Vec<String> = signature
            .parameters
            .iter()
            .map(|&ty| self.spell(ty, String::new(), use_names))
            .collect();
        if signature.variadic {
            parameters.push("...".to_owned());
        } else if signature.prototyped && parameters.is_empty() {
            parameters.push("void".to_owned());
        }
        let keyword = signature
            .kind
            .keyword()
            .map_or(String::new(), |keyword| format!(" {keyword} "));
        let declarator = format!("{inner}{keyword}({})", parameters.join(", "));
        self.spell(
            signature.result,
            declarator.trim_start().to_owned(),
            use_names,
        )
    }
}

impl Qualifiers {
    /// The keywords, each followed by a space.
    pub fn spelling(self) -> String {
        [
            (Self::CONST, "const "),
            (Self::VOLATILE, "volatile "),
            (Self::RESTRICT, "restrict "),
            (Self::ATOMIC, "_Atomic "),
        ]
        .into_iter()
        .filter_map(|(qualifier, keyword)| self.contains(qualifier).then_some(keyword))
        .collect()
    }
}

impl FunctionKind {
    pub fn description(self) -> &'static str {
        match self {
            FunctionKind::Plain => "a plain function",
            FunctionKind::MClosure => "an M-closure",
            FunctionKind::Lightweight => "an L-closure",
        }
    }

    pub fn keyword(self) -> Option<&'static str> {
        match self {
            FunctionKind::Plain => None,
            FunctionKind::MClosure => Some("mclosure"),
            FunctionKind::Lightweight => Some("lightweight"),
        }
    }
}

impl RecordKind {
    pub fn keyword(self) -> &'static str {
        match self {
            RecordKind::Struct => "struct",
            RecordKind::Union => "union",
        }
    }
}

impl IntKind {
    fn spelling(self) -> &'static str {
        match self {
            IntKind::Bool => "_Bool",
            IntKind::Char => "char",
            IntKind::SChar => "signed char",
            IntKind::UChar => "unsigned char",
            IntKind::Short => "short",
            IntKind::UShort => "unsigned short",
            IntKind::Int => "int",
            IntKind::UInt => "unsigned int",
            IntKind::Long => "long",
            IntKind::ULong => "unsigned long",
            IntKind::LongLong => "long long",
            IntKind::ULongLong => "unsigned long long",
            IntKind::Int128 => "__int128",
            IntKind::UInt128 => "unsigned __int128",
        }
    }
}

impl FloatKind {
    fn spelling(self) -> &'static str {
        match self {
            FloatKind::Float => "float",
            FloatKind::Double => "double",
            FloatKind::LongDouble => "long double",
            FloatKind::Float32 => "_Float32",
            FloatKind::Float64 => "_Float64",
            FloatKind::Float128 => "_Float128",
            FloatKind::Float32x => "_Float32x",
            FloatKind::Float64x => "_Float64x",
        }
    }
}
