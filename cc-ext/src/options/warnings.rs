//! The `-w` and `-W` flags. As in GCC, a name that no warning has is an error, since configure scripts
//! take a flag that is accepted for one that GCC knows.

use rustc_hash::FxHashMap;

/// The names that GCC 12 takes in any language, and those that GCC 16 takes in C or C++, apart from
/// its analyser's. `gcc --completion=-W` and `gcc --help=c` list them.
const GCC_NAMES: &str = include_str!("gcc_warnings.txt");
const OWN_NAMES: &str = "dangling-closure empty-range excess-initializers inline-asm macro-redefined \
    pointer-integer-compare tentative-definition-array undefined-internal unknown-escape-sequence \
    unscanned-root";

/// Whether a flag may have this name. Most such warnings are never given.
pub(crate) fn is_warning(name: &str) -> bool {
    let names = [OWN_NAMES, GCC_NAMES].into_iter();
    names
        .flat_map(str::split_ascii_whitespace)
        .any(|it| it == name)
        || ["analyzer-", "larger-than-"]
            .iter()
            .any(|it| name.starts_with(it))
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WarningOptions {
    /// `-w`
    pub silent: bool,
    /// `-Werror`
    pub all_are_errors: bool,
    /// `-WNAME` (true) and `-Wno-NAME` (false), for single warnings and for groups such as `all`.
    pub is_on: FxHashMap<String, bool>,
    /// `-Werror=NAME` (true) and `-Wno-error=NAME` (false)
    pub is_error: FxHashMap<String, bool>,
}

impl WarningOptions {
    /// Takes a flag that starts with `-W`. One that turns something off may have any name.
    pub fn read(&mut self, flag: &str) -> Result<(), String> {
        let (is_on, rest) = match flag.strip_prefix("-Wno-") {
            Some(rest) => (false, rest),
            None => (true, &flag["-W".len()..]),
        };
        let (is_about_errors, rest) = match rest {
            "error" => {
                self.all_are_errors = is_on;
                return Ok(());
            }
            "" => (false, "extra"),
            "error-implicit-function-declaration" => (true, "implicit-function-declaration"),
            _ => rest
                .strip_prefix("error=")
                .map_or((false, rest), |it| (true, it)),
        };
        let (name, level) = rest.split_once('=').unwrap_or((rest, ""));
        if is_on && !is_warning(name) {
            return Err(format!("unknown flag '{flag}': no warning has that name"));
        }
        if is_about_errors {
            self.is_error.insert(name.into(), is_on);
        }
        if is_on && rest == "format=2" {
            self.is_on.entry("format-security".into()).or_insert(true);
        }
        // Otherwise a level only says whether the warning is on.
        if is_on || !is_about_errors {
            self.is_on.insert(name.into(), is_on && level != "0");
        }
        Ok(())
    }
}
