//! The machines that code can be generated for.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("mclosure runs only on Linux, on x86-64 or aarch64");

/// A Linux target. Both are little-endian, with 64-bit pointers.
///
/// It is exhaustive, so that adding one makes rustc list what a front end has yet to say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Target {
    /// The System V psABI; the static chain is in `r10`.
    X86_64,
    /// AAPCS64; the static chain is in `x18`.
    Aarch64,
}

impl Target {
    /// The machine that this program runs on.
    pub const HOST: Target = if cfg!(target_arch = "aarch64") {
        Target::Aarch64
    } else {
        Target::X86_64
    };

    /// The GNU triple, which also prefixes the names of the cross tools.
    pub fn triple(self) -> &'static str {
        match self {
            Target::X86_64 => "x86_64-linux-gnu",
            Target::Aarch64 => "aarch64-linux-gnu",
        }
    }

    /// Reads a Linux triple, with or without a vendor.
    pub fn from_triple(triple: &str) -> Option<Target> {
        let (arch, system) = triple.split_once('-')?;
        if !system.ends_with("linux-gnu") && !system.ends_with("linux") {
            return None;
        }
        match arch {
            "x86_64" => Some(Target::X86_64),
            "aarch64" | "arm64" => Some(Target::Aarch64),
            _ => None,
        }
    }
}
