//! Makes sure that `--used-by` compares every library that the code uses.

use anyhow::{Result, bail, ensure};

use crate::cli::code::Code;
use crate::common::progress::{self, list};
use crate::model::{TargetSet, Toolkit};
use crate::project::manifest::{Manifest, Selection};

/// Adds the libraries that the code uses to both sides, unless `--lib` was given. Returns the
/// libraries that must be compared.
pub fn select_used(
    sides: &mut [Selection; 2],
    code: &Code,
    manifest: &Manifest,
    has_fail_on: bool,
) -> Result<Vec<String>> {
    let named = sides[0].named_libraries.clone();
    let mut required = code.libraries.clone();
    if named.is_empty() {
        let all = [&required[..], &sides[0].libraries].concat();
        let all = Vec::from_iter(manifest.with_needs(&all).into_iter().map(String::from));
        sides.iter_mut().for_each(|side| side.libraries.clone_from(&all));
    } else {
        required.retain(|library| named.contains(library));
    }

    if code.libraries.is_empty() {
        let message = "the code uses no declaration of any known library, so there is nothing \
                       to compare; check the path of --used-by, and if a dependency calls CUDA for \
                       the code, add its source with another --used-by";
        ensure!(!has_fail_on, message);
        progress::warning(message);
    } else if required.len() < code.libraries.len() {
        let others = code.libraries.iter().filter(|library| !required.contains(library));
        progress::note(format_args!("--lib leaves out {}, which the code uses", list(others)));
    }
    Ok(required)
}

/// Fails unless both sides have each required library on some target. A side is its label and its
/// model, and the old side comes first.
pub fn require_compared(
    required: &[String],
    manifest: &Manifest,
    targets: TargetSet,
    sides: [(&str, &Toolkit); 2],
) -> Result<()> {
    for name in required {
        let library = &manifest.libraries[name];
        let [old, new] = sides.map(|(_, toolkit)| {
            toolkit.api(name).map(|api| api.targets & targets).unwrap_or_default()
        });
        let exists = targets.into_iter().any(|target| library.exists_on(target.os()));
        // A library that did not exist yet has no users to break.
        let since = library.components.first().and_then(|own| manifest.components[own].since);
        let is_new = !new.is_empty() && since.is_some_and(|since| sides[0].1.release < since);
        if exists && !is_new && (old & new).is_empty() {
            let (label, _) = sides[usize::from(!old.is_empty())];
            bail!(
                "the code uses {name}, which cannot be compared because {label} has no headers of \
                 it for the targets chosen; give a folder that has them as that side, or choose \
                 the other libraries with --lib"
            );
        }
    }
    Ok(())
}
