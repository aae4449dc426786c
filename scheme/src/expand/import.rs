//! `import`, and its `only`, `except`, `prefix` and `rename`, with R6RS's `for` and `library`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::identifier::Identifier;
use super::library::name::Name;
use super::limits::IMPORTED_NAME;
use super::namespace::{Lease, View};
use super::scope::Binding;
use super::syntax::Syntax;
use super::{Expander, Result, syntax_error, system};

/// Names, and the lease on the library that they come from, unless it is built in.
type Names = (Vec<(Identifier, Binding)>, Option<Lease>);

const OPERATORS: [&str; 6] = ["only", "except", "prefix", "rename", "for", "library"];

impl Expander<'_> {
    /// A later import of a name replaces an earlier one, except that a library or the start of a
    /// script may not import two meanings for it of which neither is built in.
    pub(super) fn import(&mut self, sets: &[Syntax]) -> Result<()> {
        for set in sets {
            let (names, lease) = self.import_set(set)?;
            self.audit_import(set, &names);
            // It gains names with each release, which must not displace a program's own.
            let gives_way =
                matches!(set.items(), Some([only]) if only.spelling() == Some("mscheme"));
            self.namespace().bindings.reserve(names.len());
            for (name, binding) in names {
                let namespace = self.namespace();
                let is_own = |earlier| !matches!(earlier, &Binding::System(_));
                if gives_way && namespace.bindings.get(&name).is_some_and(is_own) {
                    continue;
                }
                if let Some(earlier) = namespace.bindings.get(&name)
                    && (namespace.is_library || namespace.in_preamble)
                    && conflict(earlier, &binding)
                {
                    let message = format!(
                        "import: {} has been imported already, with another meaning\n\
                         except, rename or prefix can keep the two apart",
                        name.spelling()
                    );
                    return Err(syntax_error(set.position, message));
                }
                self.update_earlier_uses(&name, &binding)?;
                let replaced = self.namespace().import(name, binding, lease.as_ref());
                self.unit.replaced.extend(replaced);
            }
        }
        Ok(())
    }

    /// Gives an imported value to the code that was compiled before the import.
    fn update_earlier_uses(&mut self, name: &Identifier, binding: &Binding) -> Result<()> {
        let Some(own) = self.namespace().variables.get(name).cloned() else {
            return Ok(());
        };
        let value = match binding {
            Binding::System(source) if !binding.is_syntax() => {
                Some(system::value_of(self.vm, source)?)
            }
            Binding::Global(global) => global.cell().get(),
            _ => None,
        };
        if let Some(value) = value {
            self.vm.assign(own.cell(), value);
        }
        Ok(())
    }

    pub(super) fn import_set(&mut self, set: &Syntax) -> Result<Names> {
        let (operator, inner, operands) = match set.items() {
            Some([operator, inner, operands @ ..]) if inner.items().is_some() => {
                (operator.spelling().unwrap_or_default(), inner, operands)
            }
            _ => return self.whole_library(set),
        };
        let expected = "a library name, only, except, prefix or rename";
        match (operator, operands) {
            ("library", []) => return self.whole_library(inner),
            _ if OPERATORS.contains(&operator) => {}
            // The list is a version.
            _ if Name::parse("import", set).is_ok() => return self.whole_library(set),
            _ => return set.unexpected("import", expected),
        }
        let (mut names, lease) = self.nested(1, set.position, |this| this.import_set(inner))?;
        self.spend(names.len() * IMPORTED_NAME, set.position)?;
        let numbered = names.iter().enumerate().rev();
        let indices: FxHashMap<_, _> = numbered
            .map(|(index, (name, _))| (name.clone(), index))
            .collect();
        let find = |name: &Syntax| {
            let index = indices.get(name.expect_identifier(operator)?.base());
            let missing = || format!("import: {inner} does not provide {name}");
            index
                .copied()
                .ok_or_else(|| syntax_error(name.position, missing()))
        };
        match (operator, operands) {
            ("only", _) => {
                let wanted = operands.iter().map(|n| Ok(names[find(n)?].clone()));
                names = wanted.collect::<Result<_>>()?;
            }
            // A name serves in every phase.
            ("for", _) => {}
            ("except", _) => {
                let unwanted = operands.iter().map(|name| Ok(names[find(name)?].0.clone()));
                let unwanted = unwanted.collect::<Result<FxHashSet<_>>>()?;
                names.retain(|(name, _)| !unwanted.contains(name));
            }
            ("prefix", [prefix]) => {
                let prefix = prefix.expect_identifier(operator)?.spelling();
                for (name, _) in &mut names {
                    self.spend(prefix.len() + name.spelling().len(), set.position)?;
                    *name = self.symbol(&format!("{prefix}{}", name.spelling()));
                }
            }
            ("rename", _) => {
                for pair in operands {
                    let Some([old, new]) = pair.items() else {
                        return pair.unexpected(operator, "(old new)");
                    };
                    names[find(old)?].0 = new.expect_identifier(operator)?.base().clone();
                }
            }
            _ => return set.unexpected("import", expected),
        }
        Ok((names, lease))
    }

    fn whole_library(&mut self, syntax: &Syntax) -> Result<Names> {
        let name = Name::parse("import", syntax)?;
        let library = self.instance_of(&name, syntax)?;
        self.spend(library.exports.len() * IMPORTED_NAME, syntax.position)?;
        // A script that starts by importing the language sees only what it imports. One that
        // imports just a SRFI or a library of its own could do nothing at all under that rule.
        let namespace = self.namespace();
        if namespace.in_preamble && name.is_language() {
            namespace.view = View::Declarations;
        }
        namespace.standards.0 |= name.is_language() && name.is_r6rs() || name.is_chez();
        namespace.standards.1 |= name.is_language() && !name.is_r6rs();
        Ok((library.exports.to_vec(), library.lease))
    }
}

fn conflict(a: &Binding, b: &Binding) -> bool {
    a != b && !matches!(a, Binding::System(_)) && !matches!(b, Binding::System(_))
}
