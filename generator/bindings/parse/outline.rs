//! Inspects headers without building a model, for `add-library` to work out a manifest entry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clang::{EntityKind, StorageClass, TranslationUnit};

use super::{Job, unit};
use crate::clang::{library, stack};

#[derive(Default)]
pub struct Outline {
    /// The files that the job's headers include, directly or indirectly.
    pub included: BTreeSet<PathBuf>,
    /// The symbol of each function that is neither inline nor static, with the file that declares
    /// it.
    pub functions: BTreeMap<String, PathBuf>,
}

/// Lists the headers' includes and functions. An error in the headers is reported as in a full
/// parse.
pub fn outline(job: &Job) -> Result<Outline> {
    inspect(job, "", |unit| {
        let mut outline = Outline::default();
        for entity in unit.get_entity().get_children() {
            let file = || Some(entity.get_location()?.get_expansion_location().file?.get_path());
            match entity.get_kind() {
                EntityKind::InclusionDirective
                    if file().as_deref() != Some(Path::new(unit::MAIN_FILE)) =>
                {
                    outline.included.extend(entity.get_file().map(|file| file.get_path()));
                }
                EntityKind::FunctionDecl
                    if !entity.is_inline_function()
                        && entity.get_storage_class() != Some(StorageClass::Static) =>
                {
                    outline.functions.extend(entity.get_name().zip(file()));
                }
                _ => {}
            }
        }
        outline
    })
}

/// Finds the factor by which the version macro `sum` multiplies each of the macros `parts`, such as
/// 1000 for the major version. It evaluates `sum` with each part in turn defined as 1 and the
/// others as 0.
pub fn weights(job: &Job, sum: &str, parts: &[String]) -> Result<Vec<i64>> {
    const PREFIX: &str = "__ctk_weight_";
    let mut source = String::new();
    for chosen in parts {
        for part in parts {
            source += &format!("#undef {part}\n#define {part} {}\n", u8::from(part == chosen));
        }
        source += &format!("enum {{ {PREFIX}{chosen} = {sum} }};\n");
    }
    inspect(job, &source, |unit| {
        let top = unit.get_entity().get_children().into_iter();
        let enums = top.filter(|entity| entity.get_kind() == EntityKind::EnumDecl);
        let values = enums.flat_map(|entity| entity.get_children());
        let probes =
            values.filter(|value| value.get_name().is_some_and(|name| name.starts_with(PREFIX)));
        probes.filter_map(|probe| Some(probe.get_enum_constant_value()?.0)).collect()
    })
}

fn inspect<T: Send>(
    job: &Job,
    code: &str,
    read: impl Fn(&TranslationUnit) -> T + Sync,
) -> Result<T> {
    let libclang = library::load()?;
    let mut results = stack::map(std::slice::from_ref(job), |job| {
        let index = libclang.index();
        let unit =
            unit::parse(&index, job, &(unit::includes(job)? + code), unit::ParsePurpose::Survey)?;
        unit::check(&unit, job, u32::MAX)?;
        Ok(read(&unit))
    })?;
    results.remove(0)
}
