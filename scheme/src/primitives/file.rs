//! Opening, finding and deleting files.

use std::fs::{self, File, OpenOptions};
use std::io;

use super::port::adopt;
use super::{Primitive, argument};
use crate::heap::Value;
use crate::machine::{Error, ErrorKind, Machine, Result};
use crate::port::{self, Content, InputPort, OutputPort, Port};

pub(super) const PRIMITIVES: &[Primitive] = &[
    Primitive::fixed("open-input-file", 1, |vm, a| {
        open_input_file(vm, a[0], Content::Text)
    }),
    Primitive::fixed("open-binary-input-file", 1, |vm, a| {
        open_input_file(vm, a[0], Content::Bytes)
    }),
    Primitive::fixed("open-output-file", 1, |vm, a| {
        open_output_file(vm, a[0], Content::Text)
    }),
    Primitive::fixed("open-binary-output-file", 1, |vm, a| {
        open_output_file(vm, a[0], Content::Bytes)
    }),
    Primitive::fixed("%open-file", 3, open_on_behalf),
    Primitive::fixed("file-exists?", 1, file_exists),
    Primitive::fixed("delete-file", 1, delete_file),
];

/// The error for a file that cannot be opened or deleted. Its name is the irritant.
fn file_failure(error: &io::Error, name: Value) -> Error {
    Error::new(format!("{}:", port::describe(error)), &[name]).with_kind(ErrorKind::File)
}

fn open_file(vm: &mut Machine, name: Value, options: &OpenOptions) -> Result<(File, String)> {
    let path = argument::string(name)?.to_string();
    vm.ports.release_unreachable();
    let retrying = std::mem::take(&mut vm.library.is_freeing_descriptors);
    match options.open(&path) {
        Ok(file) if file.metadata().is_ok_and(|about| about.is_dir()) => Err(file_failure(
            &io::Error::from_raw_os_error(libc::EISDIR),
            name,
        )),
        Ok(file) => Ok((file, path)),
        // Unreachable ports may hold descriptors. This failure collects them and tries again.
        Err(error)
            if !retrying && matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) =>
        {
            vm.library.is_freeing_descriptors = true;
            Err(Error::heap_exhausted())
        }
        Err(error) => Err(file_failure(&error, name)),
    }
}

fn open_input_file(vm: &mut Machine, name: Value, content: Content) -> Result {
    let (file, path) = open_file(vm, name, File::options().read(true))?;
    vm.heap.add_external(port::BUFFER_SIZE);
    Ok(adopt(
        vm,
        Port::Input(InputPort::from_file(file, content, &path)),
    ))
}

fn open_output_file(vm: &mut Machine, name: Value, content: Content) -> Result {
    let (file, path) = open_file(
        vm,
        name,
        File::options().write(true).create(true).truncate(true),
    )?;
    vm.heap.add_external(port::BUFFER_SIZE);
    Ok(adopt(
        vm,
        Port::Output(OutputPort::to_file(file, content, &path)),
    ))
}

/// `(%open-file who name output?)` opens a text file, and fails in the name of `who`.
fn open_on_behalf(vm: &mut Machine, arguments: &[Value]) -> Result {
    let open = if arguments[2].is_true() {
        open_output_file
    } else {
        open_input_file
    };
    let who = argument::symbol(arguments[0])?;
    open(vm, arguments[1], Content::Text).map_err(|error| error.with_who(who.name().to_owned()))
}

fn file_exists(_: &mut Machine, arguments: &[Value]) -> Result {
    Ok(fs::metadata(argument::string(arguments[0])?.to_string())
        .is_ok()
        .into())
}

fn delete_file(_: &mut Machine, arguments: &[Value]) -> Result {
    let path = argument::string(arguments[0])?.to_string();
    fs::remove_file(path).map_err(|error| file_failure(&error, arguments[0]))?;
    Ok(Value::UNSPECIFIED)
}
