//! Decides the names, types and assertions in a launcher file. They are the same for `ctk-core` and
//! for `cudarc`.

mod checks;
mod comments;
mod ir;
mod launchers;
mod merge;
mod sources;
mod spelling;
mod types;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

pub use self::ir::*;
use self::merge::Merged;
use self::spelling::RustNames;
use super::model::Program;
use crate::model::Release;

/// `folder` is the canonical folder of the output. `options` are the user's options for NVRTC.
pub fn launchers(
    program: &Program,
    release: Release,
    folder: &Path,
    options: &[String],
) -> Result<Launchers> {
    let merged = Merged::new(program, release)?;
    let names = RustNames::new(&merged);
    let constants = merged.constants.iter().map(|it| types::constant(it, &names));
    let defined =
        merged.types.iter().filter_map(|(key, it)| types::define(key, it, &merged, &names));
    let kernels = merged.kernels.iter().map(|it| launchers::launcher(it, &merged, &names));
    let (defined, kernels) = (Vec::from_iter(defined), Vec::from_iter(kernels));
    let members = defined.iter().flat_map(|it| &it.members).map(|it| &it.text);
    let mut written = members.chain(kernels.iter().flat_map(|it| &it.params).map(|it| &it.ty));
    let mut seen = HashSet::new();
    Ok(Launchers {
        constants: constants.collect(),
        has_void: written.any(|ty| ty.contains("c_void")),
        kernels,
        has_padding: defined.iter().flat_map(|it| &it.members).any(|it| it.is_padding),
        has_half: merged.types.keys().any(|key| names.of(key).starts_with("half::")),
        types: defined,
        checks: checks::all(program, &merged),
        source: sources::source(program, folder, options)?,
        warnings: merged.warnings.iter().filter(|it| seen.insert(*it)).cloned().collect(),
    })
}
