//! Chooses the headers to parse. They are tried one by one, each after those already chosen, and a
//! header is kept if it compiles as C. Headers that a chosen one includes need no trial.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;
use walkdir::WalkDir;
use wildmatch::WildMatch;

use super::dependencies;
use super::follow_ups::{FollowUps, first_few};
use super::source::{Distribution, Packaging};
use super::trial::HeaderChoice;
use crate::bindings::parse::Outline;
use crate::fetch::Fetcher;
use crate::project::manifest::{Headers, Manifest};

pub fn choose(
    manifest: &Manifest,
    fetcher: &mut Fetcher,
    name: &str,
    distribution: &Distribution,
    follow_ups: &mut FollowUps,
) -> Result<HeaderChoice> {
    let Distribution { origin, include, binaries, .. } = distribution;
    let all = c_headers(include);
    ensure!(
        !all.is_empty(),
        "{origin} contains no C header (.h file); check the name that you gave to --wheel or \
         --folder"
    );
    // Several libraries may share a wheel or a folder.
    let (named, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|header| is_named_after(header, name));
    let candidates = if named.is_empty() { &others } else { &named };
    let is_exported = |symbol: &String| binaries.iter().any(|file| file.exports.contains(symbol));

    let (mut chosen, mut outline) = (HeaderChoice::default(), Outline::default());
    let mut find_component =
        |header: &str| dependencies::find(manifest, fetcher, distribution, header);
    // The main header is the first one that declares functions.
    let mut main = None;
    // There are two passes, since a header that fails may only need another one to come first.
    for &header in candidates.iter().chain(candidates) {
        let file = include.join(header);
        if outline.included.contains(&file) || chosen.headers.optional.contains(header) {
            continue;
        }
        let before = (chosen.headers.clone(), chosen.components.clone());
        let added = chosen.add(header, distribution, &mut find_component)?.and_then(|extended| {
            let new = extended.functions.iter().filter(|(symbol, file)| {
                file.starts_with(include) && !outline.functions.contains_key(*symbol)
            });
            let new = Vec::from_iter(new.map(|(symbol, _)| symbol));
            if !new.is_empty() && !binaries.is_empty() && !new.iter().copied().any(is_exported) {
                return Err("none of its functions is exported".to_owned());
            }
            main = main.or(Some(header).filter(|_| !new.is_empty()));
            Ok(extended)
        });
        match added {
            Ok(extended) => outline = extended,
            Err(reason) => {
                (chosen.headers, chosen.components) = before;
                chosen.headers.skipped.insert(header.clone(), reason);
            }
        }
    }

    let Headers { optional, required, skipped, owns, .. } = &mut chosen.headers;
    let roots = Vec::from_iter(optional.iter().map(|header| include.join(header)));
    let included = BTreeSet::from_iter(outline.included.iter().chain(&roots).map(PathBuf::as_path));
    let is_included = |header: &str| included.contains(&*include.join(header));
    skipped.retain(|header, _| !is_included(header));
    // If the folder is a whole toolkit, it also contains the headers of the library's dependencies.
    let mut listed = manifest.libraries.values().flat_map(|library| library.headers.listed());
    let is_toolkit = matches!(distribution.packaging, Packaging::Folder(_))
        && listed.any(|header| is_included(header));
    let (own, foreign): (BTreeSet<&Path>, BTreeSet<&Path>) = included.iter().partition(|file| {
        let below = file.strip_prefix(include).ok().and_then(Path::to_str);
        below.is_some_and(|path| !is_toolkit || named.is_empty() || is_named_after(path, name))
    });
    let declared = outline.functions.iter().filter(|(_, file)| own.contains(file.as_path()));
    chosen.functions = declared.map(|(symbol, _)| symbol.clone()).collect();
    let reasons = skipped.iter().map(|(header, reason)| format!("{header} is left out: {reason}"));
    let Some(main) = main.filter(|_| !chosen.functions.is_empty()) else {
        bail!(
            "found no function to bind in {origin}, so nothing was added. Only function \
             prototypes in C headers are bound, not inline functions or function typedefs. Use \
             --folder with headers that declare prototypes{}",
            reasons.map(|reason| format!("\n    {reason}")).collect::<String>()
        );
    };
    follow_ups.extend(reasons);
    let unread =
        Vec::from_iter(others.iter().filter(|header| !named.is_empty() && !is_included(header)));
    if !unread.is_empty() && !is_toolkit {
        let unread = first_few(unread);
        follow_ups.insert(format!(
            "some headers were not parsed, because they are not named after {name}: {unread}. Add \
             any that belong to {name} to `headers.optional` and `headers.owns`"
        ));
    }

    // Headers chosen before the main one must be parsed first, unless another header includes them.
    required
        .extend(optional.drain(..=optional.iter().take_while(|header| *header != main).count()));
    required.retain(|header| header == main || !outline.included.contains(&include.join(header)));
    *owns = patterns(main, &own, &foreign);
    let same_named = foreign.iter().filter(|file| chosen.headers.is_owned(file));
    follow_ups.extend(same_named.filter_map(|file| file.file_name()).map(|file| {
        format!(
            "{name} includes two headers called {file:?}, its own and a dependency's. \
             `headers.owns` matches by file name, so the functions of both are bound; list any \
             unwanted ones under [skipped] in the annotations"
        )
    }));
    chosen.may_need = dependencies::libraries(manifest, &chosen.components, &foreign);
    Ok(chosen)
}

/// Lists the headers with the shallowest and shortest paths first, since those tend to include the
/// others.
fn c_headers(include: &Path) -> Vec<String> {
    let entries = WalkDir::new(include).follow_links(true).into_iter().flatten();
    let names = entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let name = entry.path().strip_prefix(include).ok()?.to_str()?.replace('\\', "/");
        let is_plain = !name.contains(|c: char| c.is_control() || "<>\"*?".contains(c));
        (is_plain && name.to_ascii_lowercase().ends_with(".h")).then_some(name)
    });
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| (name.matches('/').count(), name.len(), name.clone()));
    names
}

fn is_named_after(header: &str, library: &str) -> bool {
    let folded = |text: &str| text.to_ascii_lowercase().replace(['_', '-'], "");
    header.split('/').any(|part| folded(part).starts_with(&folded(library)))
}

/// The `headers.owns` patterns that match the library's headers (`own`). Headers whose names start
/// like the main header's share a wildcard, so that one added in a later version is bound too.
fn patterns(main: &str, own: &BTreeSet<&Path>, foreign: &BTreeSet<&Path>) -> Vec<String> {
    let name = |file: &&Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let stem = Path::new(main).file_stem().unwrap_or_default().to_string_lossy();
    let pattern = format!("{stem}*.h");
    let matches = |name: &String| WildMatch::new(&pattern).matches(name);
    let is_safe = !foreign.iter().map(name).any(|file| matches(&file));
    let each = own
        .iter()
        .map(name)
        .map(|file| if is_safe && matches(&file) { pattern.clone() } else { file });
    let mut patterns = Vec::from_iter(IndexSet::<_>::from_iter(each));
    patterns.sort_by_key(|other| *other != pattern);
    patterns
}
