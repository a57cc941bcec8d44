//! Decides which releases' modules the code is written for.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::common::progress::list;
use crate::model::{MinorRelease, Release};
use crate::project::manifest::Manifest;
use crate::reports::usage::{CORE_SYS, Mention, RustPath, Usage, module_release};

#[derive(Clone)]
pub struct Choice {
    pub release: MinorRelease,
    pub source: Source,
    /// The place that names the module. It has no file if the code does not name it.
    pub mention: Mention,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The code names the module.
    Code,
    /// `--ctk` names it.
    Argument,
    /// The code gets its bindings from another crate, which may pass on any module.
    Guessed,
}

/// `chosen` is the value of `--ctk`, and `known` are the releases that have snapshots.
pub fn choose_modules(
    chosen: Option<MinorRelease>,
    usage: &Usage,
    manifest: &Manifest,
    known: &[Release],
) -> Result<Vec<Choice>> {
    let is_known = |minor| known.iter().any(|release| release.minor_release() == minor);
    let unplaced =
        |minor: MinorRelease| Mention { name: minor.module(), file: String::new(), line: 0 };
    let mut named = named_modules(usage, manifest, known);
    if let Some(release) = chosen {
        ensure!(
            is_known(release),
            "there is no snapshot of {release}; run this in the project that generated it, or give \
             --ctk one of {}",
            list(known)
        );
        let mention = named.remove(&release).unwrap_or_else(|| unplaced(release));
        return Ok(vec![Choice { release, source: Source::Argument, mention }]);
    }

    let mut choices = BTreeMap::new();
    for (release, mention) in named {
        ensure!(
            is_known(release),
            "{mention} names {}: there is no snapshot of {release}; run this in the project that \
             generated it, or give --ctk one of {}",
            mention.name,
            list(known)
        );
        choices.insert(release, Choice { release, source: Source::Code, mention });
    }
    let uses_symbols = usage.crate_mention("cudarc").is_some();
    let is_foreign = |(_, path): (_, &RustPath)| is_foreign(path, usage, manifest);
    let is_open = (choices.is_empty() && !uses_symbols) || usage.paths().any(is_foreign);
    // The last module of a major release needs at least as much as the earlier ones.
    let lasts = known.chunk_by(|a, b| a.major == b.major).filter_map(<[_]>::last);
    let lasts = lasts.filter(|_| is_open).map(|release| unplaced(release.minor_release()));
    // A macro's argument may be a module or a variable.
    for mention in usage.macro_arguments().chain(lasts) {
        if let Some(release) = module_release(&mention.name).filter(|&minor| is_known(minor)) {
            choices.entry(release).or_insert(Choice { release, source: Source::Guessed, mention });
        }
    }
    Ok(choices.into_values().collect())
}

/// The modules in the code's paths, each with the first place that names it.
fn named_modules(
    usage: &Usage,
    manifest: &Manifest,
    known: &[Release],
) -> BTreeMap<MinorRelease, Mention> {
    let mut named = BTreeMap::new();
    for (file, RustPath { segments, line, is_import }) in usage.paths() {
        for (index, name) in segments.iter().enumerate() {
            let Some(release) = module_release(name) else { continue };
            // Variables, enum variants and other crates' modules have names like `v12_7` too.
            let next = segments.get(index + 1).map(String::as_str);
            let holds_library = next.is_some_and(|next| manifest.libraries.contains_key(next));
            let is_in_bindings = usage.crate_names("ctk_bindings").any(|name| segments[0] == name);
            let is_imported_whole = *is_import
                && next.is_none_or(|next| ["*", "self"].contains(&next))
                && known.iter().any(|known| known.minor_release() == release);
            if holds_library || is_in_bindings || is_imported_whole {
                let mention = Mention { name: name.clone(), file: file.to_owned(), line: *line };
                named.entry(release).or_insert(mention);
            }
        }
    }
    let is_core_sys = |(_, path): (_, &RustPath)| match &path.segments[..] {
        [root, next, ..] if usage.crate_names("ctk_core").any(|name| name == root) => {
            next == "sys" || (next == "*" && usage.has("sys"))
        }
        [root, next, ..] => next == "sys" && usage.is_local(root),
        _ => false,
    };
    if let Some(mention) = usage.crate_mention("ctk_core")
        && usage.paths().any(is_core_sys)
    {
        named.entry(CORE_SYS).or_insert(mention);
    }
    named
}

/// Whether the path reaches a library's module through another crate, without naming a release,
/// as `our_gpu::driver::*` does.
fn is_foreign(path: &RustPath, usage: &Usage, manifest: &Manifest) -> bool {
    let segments = &path.segments;
    let library = segments.iter().position(|name| manifest.libraries.contains_key(name));
    let Some(library @ 1..) = library else { return false };
    let is_settled = |name: &String| {
        let mut crates =
            ["ctk_core", "cudarc"].into_iter().flat_map(|known| usage.crate_names(known));
        module_release(name).is_some() || crates.any(|known| known == name)
    };
    // Other crates have modules called `runtime` too, whose items are Rust types.
    let leads_to_c_names = segments.get(library + 1).is_none_or(|next| {
        !next.starts_with(char::is_uppercase) || next.chars().take(2).all(char::is_uppercase)
    });
    let root = segments[0].as_str();
    let is_local = ["crate", "self", "super", "sys"].contains(&root) || usage.is_local(root);
    leads_to_c_names && !is_local && !segments[..library].iter().any(is_settled)
}
