//! Calls of C functions: the procedures that stand for them, and what is done before and after.
//!
//! Such a procedure has two free variables: its [`Function`], and the address to call.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::convert::about;
use super::loan::{Lender, Lent};
use super::types::{self, FunctionType, Kind, Ty};
use super::{Bridge, callback, direct, stubs, text};
use crate::heap::layout::Kind::Procedure;
use crate::heap::{Error, Handle, Heap, Result, Value};
use crate::interrupt::SAMPLE;
use crate::machine::Machine;
use crate::machine::boundary::{CCall, Closure};
use crate::machine::code::{Arity, Code, Site};

/// The arguments after so many come as a list, which keeps a call within an ordinary frame.
const MOST_IN_SLOTS: usize = 16;

/// The most arguments of a variadic function, which all go on the machine's stack.
const MOST_ARGUMENTS: usize = 1000;

/// The calls after which a function gets machine code of its own, if it is simple enough.
const HOT: u32 = 50;

/// The free variable that holds the address.
pub(super) const TARGET: usize = 1;

/// What is known of a function that has a name, beyond its type.
#[derive(Default)]
pub(super) struct Declared {
    pub(super) address: Option<usize>,
    /// Of its parameters.
    pub(super) names: Vec<String>,
    pub(super) non_null: Vec<usize>,
}

pub(super) struct Function {
    pub(super) bridge: &'static Bridge,
    name: String,
    pub(super) ty: &'static FunctionType,
    pub(super) declared: Declared,
    /// How many arguments it takes from Scheme, and how many of those come in slots.
    count: usize,
    pub(super) arity: Arity,
    pub(super) code: Handle,
    /// Where its frame stands while it calls back.
    pub(super) site: *const Site,
    takes_scanner: bool,
    /// Whether it may write to standard output, as its source shows or as it has been seen to.
    pub(super) prints: Cell<bool>,
    /// The stub for a call with no further arguments, or zero before the first.
    stub: Cell<usize>,
    calls: Cell<u32>,
    /// Where direct code copies the string for each parameter.
    pub(super) rooms: RefCell<FxHashMap<usize, *mut text::Room>>,
}

impl Function {
    pub(super) fn new(
        vm: &mut Machine,
        name: &str,
        ty: Ty,
        declared: Declared,
        prints: bool,
    ) -> Result<&'static Function> {
        let (bridge, ty) = (Bridge::of(vm), ty.as_function().expect("it is a function"));
        ty.signature().map_err(|error| about(name, error))?;
        if ty.takes_scanner() && !crate::machine::ms_has_m_closures {
            return Err(Error::new(
                "<mscheme.h> needs an evaluator with M-closures",
                &[],
            ));
        }
        let is_given = |it: &&(Ty, usize)| !matches!(it.0.kind(), Kind::Scanner);
        let count = ty.parameters.iter().filter(is_given).count();
        let arity = match ty.is_variadic() || count > MOST_IN_SLOTS {
            true => Arity::with_rest(count.min(MOST_IN_SLOTS)),
            false => Arity::exactly(count),
        };
        let code = vm.code_for_c(name, arity);
        bridge.prints.set(bridge.prints.get() || prints);
        Ok(Box::leak(Box::new(Function {
            bridge,
            name: name.to_owned(),
            ty,
            declared,
            count,
            arity,
            code: vm.heap.root(code),
            site: super::frames::site(vm, name, Default::default(), &[], None),
            takes_scanner: ty.takes_scanner(),
            prints: prints.into(),
            stub: 0.into(),
            calls: 0.into(),
            rooms: RefCell::default(),
        })))
    }

    pub(super) fn procedure(&'static self, heap: &Heap, address: usize) -> Value {
        // SAFETY: an aligned address passes for a fixnum.
        let function = unsafe { Value::from_bits(ptr::from_ref(self) as usize) };
        let address = heap.integer(address as i64);
        heap.object(Procedure, &[self.code.get(), function, address])
    }

    pub(super) fn refuses_null(&self, index: usize) -> bool {
        self.declared.non_null.contains(&index)
            && matches!(self.ty.parameters[index].0.kind(), Kind::Pointer { .. })
    }

    /// That of a parameter, which may be empty.
    fn name_of(&self, index: usize) -> &str {
        self.declared.names.get(index).map_or("", String::as_str)
    }

    #[cold]
    fn blame(&self, index: usize, error: Error) -> Error {
        let parameters = &self.ty.parameters[..index.min(self.ty.parameters.len())];
        let is_hidden = |it: &&(Ty, usize)| matches!(it.0.kind(), Kind::Scanner);
        let number = index + 1 - parameters.iter().filter(is_hidden).count();
        let name = self.name_of(index);
        let part = match self.ty.parameters.get(index) {
            Some((ty, _)) if name.is_empty() => format!("argument {number} ({})", ty.name),
            Some(_) => format!("argument {number} ({name})"),
            None => format!("argument {number}"),
        };
        about(&part, error)
    }
}

/// What calls the pointers to functions of a type.
pub(super) fn anonymous(vm: &mut Machine, bridge: &Bridge, ty: Ty) -> Result<&'static Function> {
    let known = &ty.as_function().expect("it is a function").anonymous;
    if known.get().is_none() {
        let prints = bridge.prints.get();
        _ = known.set(Function::new(
            vm,
            &ty.name,
            ty,
            Declared::default(),
            prints,
        )?);
    }
    Ok(known.get().expect("it has been set"))
}

/// # Safety
///
/// The procedure is that of a C function.
#[inline]
unsafe fn parts(procedure: Value) -> (&'static Function, usize) {
    let procedure = procedure.as_procedure().expect("it is a procedure");
    let address = procedure.free(TARGET).to_wide().unwrap_or(0) as usize;
    // SAFETY: `Function::procedure` has stored this.
    (
        unsafe { &*(procedure.free(0).bits() as *const Function) },
        address,
    )
}

/// The C function that a value is, if it is one, and its address.
pub(super) fn function_of(value: Value) -> Option<(&'static Function, usize)> {
    let code = Code::of_procedure(value.as_procedure()?);
    // SAFETY: only `Function::procedure` makes procedures with such code.
    code.is_c_function().then(|| unsafe { parts(value) })
}

/// The parameters that Scheme gives a C function, if the value is one. One without a name has its
/// type's.
pub(crate) fn parameters_of(value: Value) -> Option<Vec<String>> {
    let (function, _) = function_of(value)?;
    let all = function.ty.parameters.iter().enumerate();
    let given = all.filter(|(_, (ty, _))| !matches!(ty.kind(), Kind::Scanner));
    let names = given.map(|(index, (ty, _))| match function.name_of(index) {
        "" => format!("<{}>", ty.name),
        name => name.to_owned(),
    });
    let further = function.ty.is_variadic().then(|| ". more".to_owned());
    Some(names.chain(further).collect())
}

/// The type as which a value is passed where the prototype has `...`.
fn promoted(vm: &mut Machine, value: Value) -> Result<(Ty, Value)> {
    let (name, value) = match (value.as_char(), value.to_wide()) {
        (Some(c), _) => ("long", (c as usize).into()),
        (_, Some(n)) if n > i64::MAX.into() => ("unsigned long", value),
        _ if value == Value::TRUE => ("long", 1.into()),
        _ if value.is_exact_integer() => ("long", value),
        _ if value.is_number() => ("double", value),
        _ if value.as_string().is_some() => ("const char *", value),
        _ if !value.is_true()
            || value.as_bytevector().is_some()
            || Bridge::of(vm).is_pointer(value) =>
        {
            ("void *", value)
        }
        _ if callback::is_kept(&vm.heap, value) => {
            let what = "a callback that c-cast has given a type";
            return Err(Error::expected(what, value));
        }
        _ => {
            let what = "a number, a character, a boolean, a string, a bytevector or a pointer";
            let (_, address) = function_of(value).ok_or_else(|| Error::expected(what, value))?;
            ("long", vm.heap.integer(address as i64))
        }
    };
    Ok((types::designated(vm, vm.heap.symbol(name))?, value))
}

/// Converts the arguments in the machine's buffer, and says how to make the call.
///
/// # Safety
///
/// The buffer has the slots of a C function's procedure, and `call` is room for a call.
#[inline]
pub(super) unsafe fn begin(vm: &mut Machine, call: *mut CCall) -> Result<()> {
    // SAFETY: the caller's promise. Nothing uses the buffer meanwhile.
    let (function, arguments) = unsafe {
        let slots = vm.registers().arguments;
        let (function, target) = parts(*slots);
        ((*call).function, (*call).target) = (ptr::from_ref(function).cast(), target);
        let count = function.arity.slots() - 1;
        (function, std::slice::from_raw_parts(slots.add(1), count))
    };
    let bridge = function.bridge;
    function.calls.update(|calls| calls.saturating_add(1));
    if function.calls.get() == HOT {
        direct::install(function);
    }
    let outcome = bridge.with_lent(vm, |vm, lent| {
        lent.clear(&mut vm.heap);
        // SAFETY: the caller's promise.
        unsafe { fill(vm, function, arguments, lent, call) }
    });
    if let Err(error) = outcome {
        bridge.take_back(vm);
        return Err(error.with_who(function.name.clone()));
    }
    // Its first calls show whether a library's function prints.
    if function.prints.get() || function.calls.get() < HOT {
        bridge.flush_output_now(vm);
    }
    // SAFETY: it is this thread's.
    unsafe { *bridge.errno_place = 0 };
    Ok(())
}

/// The arguments of a procedure that has a rest list.
#[cold]
fn spread(function: &Function, slots: &[Value]) -> Result<Vec<Value>> {
    let (rest, required) = slots.split_last().expect("there is a list");
    let all = [required, &rest.list_to_vec().unwrap_or_default()].concat();
    let most = match function.ty.is_variadic() {
        true => MOST_ARGUMENTS.max(function.count),
        false => function.count,
    };
    let (least, count) = (function.count, all.len());
    let message = match count {
        _ if (least..=most).contains(&count) => return Ok(all),
        _ if least == most => format!("expected {least} arguments, got {count}"),
        _ => format!("expected {least} to {most} arguments, got {count}"),
    };
    Err(Error::new(message, &[]))
}

/// # Safety
///
/// `call` is room for a call.
#[inline]
unsafe fn fill(
    vm: &mut Machine,
    function: &Function,
    slots: &[Value],
    lent: &mut Lent,
    call: *mut CCall,
) -> Result<()> {
    let (bridge, ty) = (function.bridge, function.ty);
    let spread = (slots.len() > function.arity.least).then(|| spread(function, slots));
    let spread = spread.transpose()?;
    let (named, further) = spread.as_deref().unwrap_or(slots).split_at(function.count);

    let size = ty.block_size + 8 * further.len();
    // SAFETY: the caller's promise.
    let room = unsafe { &raw mut (*call).room };
    let mut block = room.cast::<u8>();
    block = block.wrapping_add(block.align_offset(ty.block_align));
    if block.wrapping_add(size) > room.wrapping_add(1).cast() {
        block = lent.block(size, ty.block_align)?;
    }

    let (mut lender, mut named) = (Lender(bridge, lent), named.iter());
    for (index, &(ty, offset)) in ty.parameters.iter().enumerate() {
        // SAFETY: the block has room for each parameter at its offset.
        unsafe {
            let place = block.add(offset);
            if let Kind::Scanner = ty.kind() {
                place.cast::<Closure>().write(vm.registers().frames);
            } else if let Some(&value) = named.next() {
                if !value.is_true() && function.refuses_null(index) {
                    let error = Error::new("it is declared nonnull, but is", &[value]);
                    return Err(function.blame(index, error));
                }
                (bridge.store(&vm.heap, ty, value, place, &mut lender))
                    .map_err(|error| function.blame(index, error))?;
            }
        }
    }
    let mut doubles = SmallVec::<[bool; 16]>::new();
    for (index, &value) in further.iter().enumerate() {
        let blame = |error| function.blame(ty.parameters.len() + index, error);
        let (passed, value) = promoted(vm, value).map_err(blame)?;
        doubles.push(matches!(passed.kind(), Kind::Float(_)));
        // SAFETY: the block has a word for each further argument.
        unsafe {
            let place = block.add(ty.block_size + 8 * index);
            (bridge.store(&vm.heap, passed, value, place, &mut lender)).map_err(blame)?;
        }
    }

    let mut stub = function.stub.get();
    if stub == 0 || !doubles.is_empty() {
        stub = stubs::caller(bridge, ty, &doubles)?;
        function.stub.set(if doubles.is_empty() { stub } else { 0 });
    }
    // SAFETY: the caller's promise.
    unsafe { ((*call).stub, (*call).block) = (stub, block.cast()) };
    if function.takes_scanner {
        lent.secure(&mut vm.heap);
        // A loan would be lost if the frames were captured.
        let registers = vm.registers_mut();
        registers.c_entry = if lent.is_used {
            ptr::null()
        } else {
            registers.frames
        };
    } else {
        vm.registers_mut().c_site = function.site;
    }
    Ok(())
}

/// # Safety
///
/// The function has just returned, and its result lies at `place`.
#[inline]
pub(super) unsafe fn end(vm: &mut Machine, function: &Function, place: *const u8) -> Result {
    let bridge = function.bridge;
    // SAFETY: it is this thread's.
    bridge.errno.set(unsafe { *bridge.errno_place });
    vm.registers_mut().c_site = ptr::null();
    // C does not poll, and the next frame that does need not be its caller.
    if vm.registers().interrupted.load(Relaxed) & SAMPLE != 0 {
        vm.take_sample();
    }
    if function.prints.get() || Bridge::has_printed() {
        function.prints.set(true);
        bridge.prints.set(true);
        bridge.flush_output_now(vm);
    }
    let result = bridge.with_lent(vm, |vm, lent| {
        lent.close();
        let owner_of = |heap: &Heap, address| lent.owner_of(heap, address);
        // SAFETY: the caller's promise.
        let result = unsafe { bridge.load(vm, function.ty.result, place, &owner_of) };
        let is_record = matches!(function.ty.result.kind(), Kind::Record { .. });
        let result = result.and_then(|result| {
            lent.pass_on_texts(bridge, &mut vm.heap, is_record.then_some(result))?;
            Ok(result)
        });
        lent.clear(&mut vm.heap);
        result
    });
    if bridge.has_refused.load(Relaxed) && bridge.has_refused.swap(false, Relaxed) {
        let error = Error::new("C has called back at a time when Scheme could not run", &[]);
        return Err(error.with_who(function.name.clone()));
    }
    result.map_err(|error| about("the result", error).with_who(function.name.clone()))
}
