//! Decides which release modules, such as `v13_3`, the user's code is written for.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::common::progress::list;
use crate::model::{MinorRelease, Release};
use crate::project::manifest::Manifest;
use crate::reports::usage::{CORE_SYS, Mention, RustPath, Usage, module_release};

#[derive(Clone)]
pub struct ModuleChoice {
    pub release: MinorRelease,
    pub source: ChosenBy,
    /// Where the user's code names the release module. The file name is empty if the code does not
    /// name it.
    pub mention: Mention,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChosenBy {
    /// The user's code names the release module.
    Code,
    /// `--ctk` names the release.
    Argument,
    /// The code gets its bindings through another crate, which may re-export any release module.
    Guessed,
}

/// `chosen` is the value of `--ctk`, and `known` are the releases that have snapshots.
pub fn choose_modules(
    chosen: Option<MinorRelease>,
    usage: &Usage,
    manifest: &Manifest,
    known: &[Release],
) -> Result<Vec<ModuleChoice>> {
    let is_known = |minor| known.iter().any(|release| release.minor_release() == minor);
    let without_location =
        |minor: MinorRelease| Mention { name: minor.module(), file: String::new(), line: 0 };
    let mut named = named_modules(usage, manifest, known);
    if let Some(release) = chosen {
        ensure!(
            is_known(release),
            "there is no snapshot of {release}; run this in the project that generated it, or give \
             --ctk one of {}",
            list(known)
        );
        let mention = named.remove(&release).unwrap_or_else(|| without_location(release));
        return Ok(vec![ModuleChoice { release, source: ChosenBy::Argument, mention }]);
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
        choices.insert(release, ModuleChoice { release, source: ChosenBy::Code, mention });
    }
    let uses_symbols = usage.crate_mention("cudarc").is_some();
    let is_reexported = |(_, path): (_, &RustPath)| is_reexported(path, usage, manifest);
    let is_unknown = (choices.is_empty() && !uses_symbols) || usage.paths().any(is_reexported);
    // Within a major release, the newest release module has the highest requirements, so it is the
    // safe guess.
    let last_of_each_major = known.chunk_by(|a, b| a.major == b.major).filter_map(<[_]>::last);
    let last_of_each_major = last_of_each_major
        .filter(|_| is_unknown)
        .map(|release| without_location(release.minor_release()));
    // A macro argument such as `v13_3` may be a release module or a variable, so it is only a
    // guess.
    for mention in usage.macro_arguments().chain(last_of_each_major) {
        if let Some(release) = module_release(&mention.name).filter(|&minor| is_known(minor)) {
            choices.entry(release).or_insert(ModuleChoice {
                release,
                source: ChosenBy::Guessed,
                mention,
            });
        }
    }
    Ok(choices.into_values().collect())
}

/// The release modules in the code's Rust paths, each with the first place that names it.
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
            let precedes_library = next.is_some_and(|next| manifest.libraries.contains_key(next));
            let is_in_bindings = usage.crate_names("ctk_bindings").any(|name| segments[0] == name);
            let is_imported_whole = *is_import
                && next.is_none_or(|next| ["*", "self"].contains(&next))
                && known.iter().any(|known| known.minor_release() == release);
            if precedes_library || is_in_bindings || is_imported_whole {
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
fn is_reexported(path: &RustPath, usage: &Usage, manifest: &Manifest) -> bool {
    let segments = &path.segments;
    let library = segments.iter().position(|name| manifest.libraries.contains_key(name));
    let Some(library @ 1..) = library else { return false };
    let fixes_release = |name: &String| {
        let mut crates =
            ["ctk_core", "cudarc"].into_iter().flat_map(|known| usage.crate_names(known));
        module_release(name).is_some() || crates.any(|known| known == name)
    };
    // Other crates have modules called `runtime` too, but their items have Rust-style names.
    let leads_to_c_names = segments.get(library + 1).is_none_or(|next| {
        !next.starts_with(char::is_uppercase) || next.chars().take(2).all(char::is_uppercase)
    });
    let root = segments[0].as_str();
    let is_local = ["crate", "self", "super", "sys"].contains(&root) || usage.is_local(root);
    leads_to_c_names && !is_local && !segments[..library].iter().any(fixes_release)
}
