//! Compiled code and data, and what can be made of them: an ELF file, a listing, or running code.
//!
//! An [`Object`] is already organised as ELF would have it, in sections, symbols and relocations.
//! Its symbols keep the ids that they had in the module.

mod assembled;
mod data;
mod debug;
mod directives;
mod dwarf;
mod elf;
mod image;
mod listing;
mod sections;

use gimli::write::CallFrameInstruction;
use object::elf::RelocationType;
use rustc_hash::FxHashMap;

pub(crate) use assembled::Assembled;
pub(crate) use debug::Described;
pub(crate) use directives::MARK_PREFIX;
pub use image::{CodeSpace, Image};

use crate::error::Error;
use crate::ir::{
    self, Definition, Function, Id, Linkage, Location, Module, SymbolId, Table, Visibility,
};
use crate::options::{CodeOptions, Options};
use crate::target::Target;

/// The result of compiling one module.
#[derive(Debug)]
pub struct Object {
    target: Target,
    sections: Vec<Section>,
    section_indices: FxHashMap<String, usize>,
    /// Where the present function's jump tables go, if not among the other constants.
    table_section: Option<String>,
    symbols: Table<SymbolId, Symbol>,
    functions: Vec<Compiled>,
    /// Where each constant that code loads has been put.
    literals: FxHashMap<(u64, u8), Reference>,
    /// The distances between labels that data await: a section, and where the data start in it.
    distances: Vec<(usize, u64, ir::Relocation)>,
    /// The path of the main source file.
    source: Option<String>,
    in_memory: bool,
    executable_stack: bool,
    code: CodeOptions,
    returns_regularly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SectionKind {
    Text,
    ReadOnly,
    /// Read-only once it has been relocated.
    Relocated,
    Data,
    Zero,
    ThreadData,
    ThreadZero,
    /// Not loaded.
    Debug,
}

#[derive(Debug)]
struct Section {
    name: String,
    kind: SectionKind,
    align: u64,
    size: u64,
    /// Empty in a section of zeros.
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
    /// The linker keeps it even if nothing refers to it.
    retained: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Undefined,
    /// Zeros with this alignment, for the linker to allocate.
    Common(u64),
    /// A number, which inline assembly has named.
    Absolute(u64),
    /// A section's index, and an offset in it.
    Defined(usize, u64),
}

#[derive(Clone, Debug)]
struct Symbol {
    name: String,
    place: Place,
    size: u64,
    is_function: bool,
    thread_local: bool,
    linkage: Linkage,
    visibility: Visibility,
}

/// What a relocation counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Referent {
    Symbol(SymbolId),
    Section(usize),
    /// A place in a function that has not been added yet.
    Code(u32),
}

/// An address that is not known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub referent: Referent,
    pub addend: i64,
}

impl Reference {
    pub fn to(symbol: SymbolId) -> Reference {
        Reference {
            referent: Referent::Symbol(symbol),
            addend: 0,
        }
    }

    fn within(section: usize, offset: u64) -> Reference {
        Reference {
            referent: Referent::Section(section),
            addend: offset as i64,
        }
    }

    pub fn plus(mut self, bytes: i64) -> Reference {
        self.addend += bytes;
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    pub offset: u64,
    pub kind: RelocationType,
    pub reference: Reference,
}

/// A function's code. Every offset is from its start.
pub(crate) struct Routine {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// Each jump table, and the targets of its entries.
    pub tables: Vec<(Reference, Vec<u32>)>,
    pub labels: Vec<(SymbolId, u32)>,
    pub unwinding: Vec<(u32, CallFrameInstruction)>,
    pub lines: Vec<(u32, Location)>,
}

/// What unwinders are told of a function, besides the shape of its frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handlers {
    /// The operand of [`ir::Op::Lend`].
    pub table: Option<SymbolId>,
    /// The routine of [`ir::Op::Catch`], and its slot's offset from the frame pointer.
    pub personality: Option<(SymbolId, i32)>,
}

/// What the tables and the listing say about a function.
#[derive(Debug)]
struct Compiled {
    symbol: SymbolId,
    source_name: Option<String>,
    location: Location,
    section: usize,
    start: u64,
    size: u32,
    unwinding: Vec<(u32, CallFrameInstruction)>,
    lines: Vec<(u32, Location)>,
    handlers: Handlers,
    /// The places that jump tables and the addresses of labels lead to.
    entries: Vec<u32>,
    described: Option<Described>,
}

pub(crate) fn function_alignment(function: &Function) -> u64 {
    function.align.max(16).into()
}

impl Object {
    /// The size of its machine code in bytes.
    pub fn code_size(&self) -> usize {
        let code = (self.sections.iter()).filter(|section| section.kind == SectionKind::Text);
        code.map(|section| section.bytes.len()).sum()
    }

    /// An object that has the module's data, and awaits its functions.
    pub(crate) fn with_data(module: &Module, options: &Options) -> Result<Object, Error> {
        let mut object = Object {
            target: options.target,
            sections: Vec::new(),
            section_indices: FxHashMap::default(),
            table_section: None,
            symbols: module
                .symbols
                .values()
                .map(Symbol::undefined)
                .collect::<Vec<_>>()
                .into(),
            functions: Vec::new(),
            distances: Vec::new(),
            literals: FxHashMap::default(),
            source: module.files.first().cloned(),
            in_memory: options.in_memory,
            executable_stack: options.executable_stack,
            code: options.code,
            returns_regularly: true,
        };
        for (id, symbol) in module.symbols.iter() {
            if !options.in_memory {
                check_names(symbol)?;
            }
            match &symbol.definition {
                Definition::Data(data) if symbol.linkage != Linkage::InlineOnly => {
                    object.add_data(id, symbol, data)?
                }
                _ => {}
            }
        }
        object.add_initialisers(".init_array", &module.constructors);
        object.add_initialisers(".fini_array", &module.destructors);
        Ok(object)
    }

    /// Says whose jump tables come next, since the linker can drop it only together with them.
    pub(crate) fn begin_function(&mut self, symbol: &ir::Symbol) {
        let is_apart = self.code.function_sections || symbol.section.is_some();
        self.table_section = is_apart.then(|| format!(".rodata.{}", symbol.name));
    }

    /// Some code leaves a frame other than by returning to the address that its call pushed.
    pub(crate) fn note_irregular_return(&mut self) {
        self.returns_regularly = false;
    }

    /// The index of the section that a function goes in.
    pub(crate) fn function_section(
        &mut self,
        symbol: &ir::Symbol,
        function: &Function,
    ) -> Result<usize, Error> {
        let (chosen, apart) = (symbol.section.as_deref(), self.code.function_sections);
        let section = self.section_for(symbol, chosen, (".text", SectionKind::Text), apart);
        let text = &mut self.sections[section];
        if !matches!(text.kind, SectionKind::Text | SectionKind::ReadOnly) {
            return Err(Error {
                message: format!(
                    "a function cannot share the section '{}' with variables",
                    text.name
                ),
                location: function.location,
            });
        }
        text.kind = SectionKind::Text;
        Ok(section)
    }

    /// The function goes at the end of its section, unless the assembler has left room for it.
    pub(crate) fn add_function(
        &mut self,
        id: SymbolId,
        (section, room): (usize, Option<u64>),
        function: &Function,
        handlers: Handlers,
        routine: Routine,
    ) {
        let (text, size) = (&mut self.sections[section], routine.bytes.len() as u64);
        let start = room.unwrap_or_else(|| text.append(&[], size, function_alignment(function)));
        text.bytes[start as usize..][..size as usize].copy_from_slice(&routine.bytes);
        let inside = |offset: u32| Reference::within(section, start + u64::from(offset));
        let mut entries = Vec::new();
        for mut relocation in routine.relocations {
            relocation.offset += start;
            if let Referent::Code(offset) = relocation.reference.referent {
                relocation.reference = inside(offset).plus(relocation.reference.addend);
                entries.push(offset);
            }
            text.relocations.push(relocation);
        }
        for (table, targets) in routine.tables {
            self.fill_table(table, targets.iter().map(|&offset| inside(offset)));
            entries.extend(targets);
        }
        for (label, offset) in routine.labels {
            self.symbols[label].place = Place::Defined(section, start + u64::from(offset));
            entries.push(offset);
        }
        let symbol = &mut self.symbols[id];
        (symbol.place, symbol.size, symbol.is_function) =
            (Place::Defined(section, start), size, true);
        self.functions.push(Compiled {
            symbol: id,
            source_name: function.source_name.clone(),
            location: function.location,
            size: size as u32,
            unwinding: routine.unwinding,
            lines: routine.lines,
            handlers,
            section,
            start,
            entries,
            described: None,
        });
    }

    /// Adds the symbols that follow the module's.
    pub(crate) fn declare(&mut self, added: &[ir::Symbol]) {
        for symbol in added {
            self.symbols.push(Symbol::undefined(symbol));
        }
    }

    /// Settles what depends on every function being in place.
    pub(crate) fn finish(&mut self, module: &Module, options: &Options) -> Result<(), Error> {
        for (id, symbol) in module.symbols.iter() {
            match symbol.definition {
                Definition::Alias(original) => self.add_alias(module, id, original)?,
                Definition::Label(function) if self.symbols[id].place == Place::Undefined => {
                    self.symbols[id].place = self.symbols[function].place;
                }
                _ => {}
            }
        }
        self.fill_distances();
        self.add_unwind_tables()?;
        if options.debug_info && !self.in_memory {
            self.add_debug_info(module, options.directory.as_deref());
        }
        Ok(())
    }

    fn add_alias(
        &mut self,
        module: &Module,
        id: SymbolId,
        mut original: SymbolId,
    ) -> Result<(), Error> {
        for _ in 0..module.symbols.len() {
            match module.symbols[original].definition {
                Definition::Alias(next) => original = next,
                _ => break,
            }
        }
        let Symbol {
            place,
            size,
            is_function,
            ..
        } = self.symbols[original];
        let alias = &mut self.symbols[id];
        if !matches!(place, Place::Defined(..)) {
            return Err(Error::new(format!(
                "'{}' is an alias of a symbol that is not defined here",
                alias.name
            )));
        }
        (alias.place, alias.size, alias.is_function) = (place, size, is_function);
        Ok(())
    }

    /// Whether any relocation names each symbol.
    fn referenced(&self) -> Vec<bool> {
        let mut referenced = vec![false; self.symbols.len()];
        for relocation in self
            .sections
            .iter()
            .flat_map(|section| &section.relocations)
        {
            if let Referent::Symbol(id) = relocation.reference.referent {
                referenced[id.index()] = true;
            }
        }
        referenced
    }
}

/// Refuses names that ELF cannot hold, and sections whose contents have a form of their own.
fn check_names(symbol: &ir::Symbol) -> Result<(), Error> {
    const RESERVED: [&str; 3] = [".eh_frame", ".debug_", ".note.GNU-stack"];
    let section = symbol.section.as_deref();
    let is_name = |name: &str| !name.is_empty() && !name.contains('\0');
    let is_reserved = |name: &str| {
        let is_per_thread = sections::kind_by_name(name).is_some_and(SectionKind::is_per_thread);
        RESERVED.iter().any(|start| name.starts_with(start))
            || is_per_thread && !symbol.thread_local
    };
    let problem = match section {
        _ if !is_name(&symbol.name) => "is not a valid name for a symbol",
        Some(section) if !is_name(section) => "has a section whose name is not valid",
        Some(section) if is_reserved(section) => "is in a reserved section",
        _ => return Ok(()),
    };
    Err(Error::new(format!(
        "'{}' {problem}",
        symbol.name.escape_debug()
    )))
}

/// As much of a path or a name as a C string can hold.
fn before_null(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

impl Section {
    /// Adds `size` bytes, of which all after `bytes` are zero, and returns their offset.
    fn append(&mut self, bytes: &[u8], size: u64, align: u64) -> u64 {
        let offset = self.size.next_multiple_of(align);
        self.align = self.align.max(align);
        self.size = offset + size;
        if !self.kind.holds_only_zeros() {
            self.bytes.resize(self.size as usize, 0);
            self.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        offset
    }
}

impl Symbol {
    fn undefined(symbol: &ir::Symbol) -> Symbol {
        Symbol {
            name: symbol.name.clone(),
            place: Place::Undefined,
            size: 0,
            is_function: false,
            thread_local: symbol.thread_local,
            linkage: symbol.linkage,
            visibility: symbol.visibility,
        }
    }
}
