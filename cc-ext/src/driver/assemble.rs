//! Assembly sources, which go to the system's compiler with our macros and header directories.

use std::io::Write;
use std::path::Path;

use super::flags::{Invocation, Language};
use crate::error::Error;
use crate::pipeline::Goal;
use crate::toolchain;

impl Invocation {
    pub(super) fn assemble(
        &self,
        source: &Path,
        language: Language,
        goal: Goal,
        output: &Path,
    ) -> Result<(), Error> {
        let options = &self.options;
        let mut command = toolchain::system_compiler(options);
        match goal {
            Goal::Elf => command.args(["-c", "-Wa,--noexecstack"]),
            Goal::Tokens { has_markers } => command.arg("-E").args((!has_markers).then_some("-P")),
            _ => {
                return Err(Error::new(format!(
                    "{} is assembly, not C",
                    source.display()
                )));
            }
        };
        let mut macros = tempfile::NamedTempFile::new().map_err(Error::new)?;
        macros
            .write_all(options.macro_directives.as_bytes())
            .map_err(Error::new)?;
        command.arg("-imacros").arg(macros.path());
        for (flag, directories) in [
            ("-iquote", &options.quote_directories),
            ("-I", &options.include_directories),
            ("-isystem", &options.system_directories),
        ] {
            command.args(
                directories
                    .iter()
                    .flat_map(|directory| [Path::new(flag), directory]),
            );
        }
        for (flag, names) in [
            ("-imacros", &options.macro_files),
            ("-include", &options.forced_includes),
        ] {
            command.args(names.iter().flat_map(|name| [flag, name]));
        }
        command
            .args(options.only_standard_macros.then_some("-undef"))
            .args(options.prints_definitions.then_some("-dD"))
            .args(options.traces_headers.then_some("-H"))
            .args(options.debug_info.then_some("-g"))
            .args(&options.assembler_flags);
        let name = if language == Language::Assembly {
            "assembler"
        } else {
            "assembler-with-cpp"
        };
        command.args(["-x", name]).arg(source).arg("-o").arg(output);
        toolchain::run(&mut command, "assembling", self.is_verbose)?;
        self.write_rule(source, goal, output, &[])
    }
}
