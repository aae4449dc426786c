//! The `cc-ext` program.

mod out_of_memory;

fn main() -> std::process::ExitCode {
    cc_ext::main(std::env::args_os().skip(1).collect())
}
