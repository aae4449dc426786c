//! The module's symbols. Each is made on first reference, which queues its definition.

use std::collections::VecDeque;

use mclosure_jit::ir::{self, Linkage, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::deferred::Deferred;
use super::lightweight::{self, FILE_SCOPE_TAG};
use super::signatures::Shapes;
use crate::diagnostics::Diagnostics;
use crate::limits;
use crate::options::LowerOptions;
use crate::typed::{
    self, Address, DEFAULT_PRIORITY, Definition, FunctionId, GlobalId, LabelId, Placement, Unit,
};
use crate::types::{FunctionKind, Type};

/// What a symbol stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Global(GlobalId),
    Nested(FunctionId),
    /// A function, for the unnamed arguments that this entry of `packs` describes.
    Copy(FunctionId, usize),
    Pair(GlobalId),
    Label(LabelId),
    Constant(u128),
}

pub(super) struct Symbols<'u> {
    unit: &'u Unit,
    options: LowerOptions,
    module: ir::Module,
    /// The global that each linker name means: the one that is defined, if any is.
    globals: FxHashMap<&'u str, GlobalId>,
    nested_names: FxHashSet<String>,
    made: FxHashMap<Key, SymbolId>,
    pending: VecDeque<(SymbolId, Key)>,
    libraries: FxHashMap<String, SymbolId>,
    files: FxHashMap<String, u32>,
    invoking_stubs: FxHashMap<(ir::Signature, bool), SymbolId>,
    /// Lists of the types of unnamed arguments, and their indices.
    packs: Vec<Vec<Type>>,
    pack_indices: FxHashMap<Vec<Type>, usize>,
    /// The bytes of data so far that the object file has to hold.
    stored: u64,
    pub shapes: Shapes,
    pub deferred: Deferred,
}

impl<'u> Symbols<'u> {
    /// Starts with the definitions that others can see, or that are to be kept regardless.
    pub fn new(unit: &'u Unit, main_file: &str, options: LowerOptions) -> Self {
        let mut symbols = Symbols {
            unit,
            options,
            module: ir::Module::default(),
            globals: FxHashMap::default(),
            nested_names: FxHashSet::default(),
            made: FxHashMap::default(),
            pending: VecDeque::new(),
            libraries: FxHashMap::default(),
            files: FxHashMap::default(),
            invoking_stubs: FxHashMap::default(),
            packs: Vec::new(),
            pack_indices: FxHashMap::default(),
            stored: 0,
            shapes: Shapes::default(),
            deferred: Deferred::new(unit),
        };
        symbols.location(main_file, 0);
        let all = || unit.globals.iter().zip((0..).map(GlobalId));
        for (global, id) in all() {
            let chosen = symbols.globals.entry(&global.symbol).or_insert(id);
            if global.is_defined() {
                *chosen = id;
            }
        }
        for (global, id) in all().filter(|(global, _)| global.is_defined()) {
            if global.linkage == typed::Linkage::External || global.attributes.used {
                symbols.global(id);
            }
            let mut initialiser = |priority: u16| ir::Initialiser {
                function: symbols.global(id),
                priority: (priority != DEFAULT_PRIORITY).then_some(priority),
            };
            let constructor = global.attributes.constructor.map(&mut initialiser);
            let destructor = global.attributes.destructor.map(&mut initialiser);
            symbols.module.constructors.extend(constructor);
            symbols.module.destructors.extend(destructor);
        }
        symbols
    }

    /// Defines the queued data, up to the next function that awaits lowering, perhaps as a copy.
    pub fn next_function(
        &mut self,
        diagnostics: &mut Diagnostics,
    ) -> Option<(SymbolId, FunctionId, Option<Vec<Type>>)> {
        loop {
            let (symbol, key) = self.pending.pop_front()?;
            let definition = match key {
                Key::Nested(function) => return Some((symbol, function, None)),
                Key::Copy(function, pack) => {
                    return Some((symbol, function, Some(self.packs[pack].clone())));
                }
                Key::Global(global) => match &self.unit[global].definition {
                    Definition::InlineOnly(function) if self.unit[*function].uses_pack => continue,
                    Definition::Function(function) | Definition::InlineOnly(function) => {
                        return Some((symbol, *function, None));
                    }
                    Definition::Data(data) => self.data(global, data, diagnostics),
                    Definition::Alias(target) => ir::Definition::Alias(self.global(*target)),
                    Definition::Elsewhere => continue,
                },
                Key::Pair(global) => {
                    let code = ir::Relocation {
                        origin: None,
                        offset: 0,
                        symbol: self.global(global),
                        addend: 0,
                    };
                    two_constant_words(Vec::new(), vec![code])
                }
                Key::Label(label) => ir::Definition::Label(self.function(self.unit[label].owner)),
                Key::Constant(bits) => two_constant_words(bits.to_le_bytes().into(), Vec::new()),
            };
            self.define(symbol, definition);
        }
    }

    pub fn define(&mut self, symbol: SymbolId, definition: ir::Definition) {
        self.module.symbols[symbol].definition = definition;
    }

    pub fn finish(self) -> (ir::Module, Deferred) {
        (self.module, self.deferred)
    }

    /// An object, or the code of a file-scope function.
    pub fn global(&mut self, id: GlobalId) -> SymbolId {
        let id = self.globals[self.unit[id].symbol.as_str()];
        self.symbol(Key::Global(id), |symbols| symbols.describe(id))
    }

    /// The global's symbol, if something has referred to it.
    pub fn existing(&self, id: GlobalId) -> Option<SymbolId> {
        let id = self.globals[self.unit[id].symbol.as_str()];
        self.made.get(&Key::Global(id)).copied()
    }

    /// Has the global defined, if this unit can define it, even though no code may refer to it.
    pub fn keep(&mut self, id: GlobalId) {
        let is_refused = matches!(self.unit[id].definition,
            Definition::Function(body) if self.unit[body].refusal.is_some());
        if self.unit[id].is_defined() && !is_refused {
            let symbol = self.global(id);
            self.module.symbols[symbol].used = true;
        }
    }

    /// Keeps whatever some assembly may refer to.
    pub fn keep_named_in(&mut self, text: &str) {
        for name in ir::names_in(text) {
            if let Some(&id) = self.globals.get(name) {
                self.keep(id);
            }
        }
    }

    /// What a pointer to a global holds: a symbol's address, plus a tag.
    pub fn pointee(&mut self, id: GlobalId) -> (SymbolId, i64) {
        match self.unit.types.function_kind(self.unit[id].ty) {
            FunctionKind::Plain => (self.global(id), 0),
            FunctionKind::MClosure => (self.pair(id), 0),
            FunctionKind::Lightweight => (self.pair(id), FILE_SCOPE_TAG),
        }
    }

    /// The pair of an external closure is weak, so that every unit agrees on its address.
    fn pair(&mut self, id: GlobalId) -> SymbolId {
        self.symbol(Key::Pair(id), |symbols| {
            let code = symbols.describe(id);
            let linkage = if code.linkage == Linkage::Local {
                Linkage::Local
            } else {
                Linkage::Weak
            };
            ir::Symbol {
                visibility: code.visibility,
                ..ir::Symbol::new(format!("{}.mclosure", code.name), linkage)
            }
        })
    }

    /// The code of a function that has a body. A nested one is named `parent.name`.
    pub fn function(&mut self, id: FunctionId) -> SymbolId {
        let function = &self.unit[id];
        match function.placement {
            Placement::FileScope(global) => self.global(global),
            Placement::Nested { parent, .. } => self.symbol(Key::Nested(id), |symbols| {
                let parent = symbols.function(parent);
                let mut name = format!("{}.{}", symbols.module.symbols[parent].name, function.name);
                while symbols.globals.contains_key(name.as_str())
                    || !symbols.nested_names.insert(name.clone())
                {
                    name = format!("{name}.{}", id.index());
                }
                ir::Symbol::new(name, Linkage::Local)
            }),
        }
    }

    /// The code of a function for calls whose unnamed arguments have these types.
    pub fn copy(&mut self, id: FunctionId, pack: Vec<Type>) -> SymbolId {
        let index = *self.pack_indices.entry(pack).or_insert_with_key(|pack| {
            self.packs.push(pack.clone());
            self.packs.len() - 1
        });
        self.symbol(Key::Copy(id, index), |symbols| {
            let name = format!("{}.{index}", symbols.unit[id].name);
            ir::Symbol::new(name, Linkage::Local)
        })
    }

    pub fn label(&mut self, label: LabelId) -> SymbolId {
        let name = || format!(".Llabel{}", label.index());
        self.symbol(Key::Label(label), |_| {
            ir::Symbol::new(name(), Linkage::Local)
        })
    }

    /// A function that generated code relies on, whether or not the unit declares it.
    pub fn library(&mut self, name: &str) -> SymbolId {
        if let Some(&global) = self.globals.get(name) {
            return self.global(global);
        }
        if let Some(&symbol) = self.libraries.get(name) {
            return symbol;
        }
        let symbol = self.module.declare(name);
        self.libraries.insert(name.into(), symbol);
        symbol
    }

    /// A symbol that is never defined, for [`super::deferred`] to know a node by.
    pub fn mark(&mut self) -> SymbolId {
        let name = format!(".Lmark{}", self.module.symbols.len());
        self.module.declare(name)
    }

    /// The code of a function's L-closures, by their numbers.
    pub fn lightweight_table(&mut self, owner: FunctionId, closures: &[FunctionId]) -> SymbolId {
        let entry = |(&closure, offset): (&FunctionId, u64)| ir::Relocation {
            origin: None,
            offset,
            symbol: self.function(closure),
            addend: 0,
        };
        let relocations: Vec<_> = closures.iter().zip((0..).step_by(8)).map(entry).collect();
        let size = 8 * relocations.len() as u64;
        let table = ir::Data {
            size,
            align: 8,
            bytes: Vec::new(),
            relocations,
            writable: false,
        };
        self.add_local(
            format!(".Llightweight{}", owner.index()),
            ir::Definition::Data(table),
        )
    }

    /// See [`lightweight::invoking_stub`].
    pub fn invoking_stub(&mut self, signature: &ir::Signature, kept: bool) -> SymbolId {
        let key = (signature.clone(), kept);
        if let Some(&stub) = self.invoking_stubs.get(&key) {
            return stub;
        }
        let (open, empty_table) = (self.library(lightweight::OPEN), self.constant(0));
        let code = lightweight::invoking_stub(signature, kept, open, empty_table);
        let name = format!("lightweight.invoke.{}", self.invoking_stubs.len());
        let stub = self.add_local(name, ir::Definition::Function(Box::new(code)));
        self.invoking_stubs.insert(key, stub);
        stub
    }

    fn add_local(&mut self, name: String, definition: ir::Definition) -> SymbolId {
        self.module.symbols.push(ir::Symbol {
            definition,
            ..ir::Symbol::new(name, Linkage::Local)
        })
    }

    /// Sixteen read-only bytes.
    pub fn constant(&mut self, bits: u128) -> SymbolId {
        let name = || format!(".Lconstant{bits:x}");
        self.symbol(Key::Constant(bits), |_| {
            ir::Symbol::new(name(), Linkage::Local)
        })
    }

    pub fn location(&mut self, path: &str, line: u32) -> ir::Location {
        let file = self.files.get(path).copied().unwrap_or_else(|| {
            let file = self.module.files.len() as u32;
            self.module.files.push(path.to_owned());
            self.files.insert(path.to_owned(), file);
            file
        });
        ir::Location::new(file, line)
    }

    fn symbol(&mut self, key: Key, make: impl FnOnce(&mut Self) -> ir::Symbol) -> SymbolId {
        if let Some(&symbol) = self.made.get(&key) {
            return symbol;
        }
        let symbol = make(self);
        let symbol = self.module.symbols.push(symbol);
        self.made.insert(key, symbol);
        self.pending.push_back((symbol, key));
        symbol
    }

    fn describe(&self, id: GlobalId) -> ir::Symbol {
        let global = &self.unit[id];
        let linkage = match (&global.definition, global.linkage) {
            (&Definition::InlineOnly(body), _) if !self.unit[body].uses_pack => Linkage::InlineOnly,
            _ if global.attributes.weak => Linkage::Weak,
            _ if global.attributes.common == Some(true) && global.attributes.section.is_none() => {
                // The linker merges weak definitions too, and only they can be thread-local.
                if global.thread_local {
                    Linkage::Weak
                } else {
                    Linkage::Common
                }
            }
            // A static function that is never defined is left to the linker to report.
            (Definition::Elsewhere, _) | (_, typed::Linkage::External) => Linkage::Global,
            (_, typed::Linkage::Internal) => Linkage::Local,
        };
        let visibility = match global.attributes.visibility {
            _ if linkage == Linkage::Local => ir::Visibility::Default,
            Some(visibility) => visibility,
            None if global.is_defined() => self.options.visibility,
            None => ir::Visibility::Default,
        };
        ir::Symbol {
            visibility,
            thread_local: global.thread_local,
            used: global.attributes.used && global.is_defined(),
            retained: global.attributes.retain && global.is_defined(),
            tls_model: match global.thread_local {
                true => global
                    .attributes
                    .tls_model
                    .unwrap_or(self.options.tls_model),
                false => ir::TlsModel::default(),
            },
            section: global.attributes.section.clone(),
            ..ir::Symbol::new(&global.symbol, linkage)
        }
    }

    fn align_of(&self, global: &typed::Global) -> u64 {
        let least = match global.attributes.has_own_align {
            true => 1,
            false => self.unit.types.variable_align_of(global.ty),
        };
        global.align.max(least).max(1)
    }

    fn count_stored(
        &mut self,
        global: &typed::Global,
        data: &typed::Data,
        diagnostics: &mut Diagnostics,
    ) {
        let is_zero = data.bytes.is_empty() && data.relocations.is_empty();
        let takes_room = !is_zero || data.read_only || global.attributes.section.is_some();
        if takes_room && self.stored <= limits::DATA_BYTES {
            self.stored =
                (self.stored.next_multiple_of(self.align_of(global))).saturating_add(data.size);
            if self.stored > limits::DATA_BYTES {
                let limit = limits::DATA_BYTES >> 20;
                let message = format!("the initialized data come to more than {limit} MiB");
                diagnostics.error(global.position, message);
            }
        }
    }

    fn data(
        &mut self,
        id: GlobalId,
        data: &typed::Data,
        diagnostics: &mut Diagnostics,
    ) -> ir::Definition {
        self.count_stored(&self.unit[id], data, diagnostics);
        let mut relocations = Vec::with_capacity(data.relocations.len());
        for &typed::Relocation {
            offset,
            target,
            addend,
        } in &data.relocations
        {
            let (symbol, tag) = match target {
                Address::Global(global) => (self.global(global), 0),
                Address::ClosurePair(global) => self.pointee(global),
                Address::Label(label) => (self.label(label), 0),
                Address::LabelDifference { to, .. } => (self.label(to), 0),
            };
            let origin = match target {
                Address::LabelDifference { to, from, .. }
                    if self.unit[to].owner != self.unit[from].owner =>
                {
                    let message = "the labels of a difference must be in one function";
                    diagnostics.error(self.unit[id].position, message);
                    break;
                }
                Address::LabelDifference { from, bytes, .. } => Some(ir::Origin {
                    label: self.label(from),
                    bytes,
                }),
                _ => None,
            };
            relocations.push(ir::Relocation {
                origin,
                offset,
                symbol,
                addend: addend.wrapping_add(tag),
            });
        }
        ir::Definition::Data(ir::Data {
            size: data.size,
            align: self.align_of(&self.unit[id]) as u32,
            bytes: data.bytes.clone(),
            relocations,
            writable: !data.read_only,
        })
    }
}

fn two_constant_words(bytes: Vec<u8>, relocations: Vec<ir::Relocation>) -> ir::Definition {
    ir::Definition::Data(ir::Data {
        size: 16,
        align: 16,
        bytes,
        relocations,
        writable: false,
    })
}
