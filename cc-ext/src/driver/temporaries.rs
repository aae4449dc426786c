//! `-save-temps`: the preprocessed text, the listing and the object of each source, under gcc's names.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::flags::{Invocation, Item, Place};
use super::{STANDARD_OUTPUT, write};
use crate::error::Error;
use crate::input::Input;
use crate::pipeline::{self, Goal, Translated};

impl Invocation {
    /// Translates `source`, whose text is `input`, and keeps what lies on the way if that is wanted.
    pub(super) fn translate_and_keep(
        &self,
        source: &Path,
        input: &Input,
        goal: Goal,
    ) -> Result<Translated<Vec<u8>>, Error> {
        let options = &self.options;
        if self.keeps_temporaries.is_none() || goal.only_preprocesses() {
            return pipeline::to_bytes(input, options, goal);
        }
        // This is a run of its own, since the text is most wanted when a later stage fails.
        if !input.is_preprocessed {
            self.keep(source, "i", || {
                let text = pipeline::to_bytes(input, options, Goal::Tokens { has_markers: true });
                Ok(text?.product)
            })?;
        }
        if goal != Goal::Elf {
            return pipeline::to_bytes(input, options, goal);
        }
        let unit = pipeline::to_object(input, options)?;
        self.keep(source, "s", || Ok(unit.product.listing().into_bytes()))?;
        Ok(Translated {
            product: unit.product.to_elf(),
            warnings: unit.warnings,
            dependencies: unit.dependencies,
        })
    }

    /// The linker is not given the copy, since sources in two folders may have one name.
    pub(super) fn keep_object(&self, source: &Path, object: &Path) -> Result<(), Error> {
        self.keep(source, "o", || fs::read(object).map_err(Error::new))
    }

    fn keep(
        &self,
        source: &Path,
        extension: &str,
        contents: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<(), Error> {
        let Some(place) = self.keeps_temporaries else {
            return Ok(());
        };
        let path = self.temporary(source, extension, place);
        self.making(&path, || write(&path, &contents()?))
    }

    fn temporary(&self, source: &Path, extension: &str, place: Place) -> PathBuf {
        let is_file = |path: &&Path| ![STANDARD_OUTPUT, "/dev/null"].map(Path::new).contains(path);
        let output = self.output.as_deref().filter(is_file);
        let stem = |path: &Path| path.file_stem().unwrap_or_default().to_owned();
        let mut name = match self.goal {
            Some(_) => stem(output.unwrap_or(source)),
            None => self.name_within(output.unwrap_or(Path::new("a.out")), stem(source)),
        };
        name.extend([".", extension].map(OsString::from));
        match (place, output) {
            (Place::BesideOutput, Some(output)) => output.with_file_name(name),
            _ => name.into(),
        }
    }

    /// `PROGRAM-SOURCE`, unless the program is named after its only input.
    fn name_within(&self, program: &Path, source: OsString) -> OsString {
        let mut name = program.file_name().unwrap_or_default().to_owned();
        if name == "a.out" || program.extension() == Some("exe".as_ref()) {
            name = program.file_stem().unwrap_or_default().to_owned();
        }
        let inputs = self.items.iter().filter(|it| !matches!(it, Item::Flag(_)));
        if name != source || inputs.count() > 1 {
            name.extend(["-".into(), source]);
        }
        name
    }
}
