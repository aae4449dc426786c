//! The `mscheme` command.

use mscheme::__command as command;

#[global_allocator]
static ALLOCATOR: command::Allocator = command::Allocator;

fn main() -> std::process::ExitCode {
    command::main()
}
