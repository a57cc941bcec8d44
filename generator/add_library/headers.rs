//! Chooses the headers to parse. Each one that no earlier one includes is tried after those, and
//! stays if it compiles as C.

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
    ensure!(!all.is_empty(), "{origin} has no C header, that is no .h file; check its name");
    // Several libraries may share a wheel or a folder.
    let (named, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| is_named_after(it, name));
    let candidates = if named.is_empty() { &others } else { &named };
    let is_exported = |symbol: &String| binaries.iter().any(|it| it.exports.contains(symbol));

    let (mut chosen, mut outline) = (HeaderChoice::default(), Outline::default());
    let mut lend = |header: &str| dependencies::find(manifest, fetcher, distribution, header);
    // The first that brings functions.
    let mut main = None;
    // One that fails at first may only need a later one before it.
    for &header in candidates.iter().chain(candidates) {
        let file = include.join(header);
        if outline.included.contains(&file) || chosen.headers.optional.contains(header) {
            continue;
        }
        let before = (chosen.headers.clone(), chosen.components.clone());
        let added = chosen.add(header, distribution, &mut lend)?.and_then(|with| {
            let new = with.functions.iter().filter(|(symbol, file)| {
                file.starts_with(include) && !outline.functions.contains_key(*symbol)
            });
            let new = Vec::from_iter(new.map(|(symbol, _)| symbol));
            if !new.is_empty() && !binaries.is_empty() && !new.iter().copied().any(is_exported) {
                return Err("none of its functions is exported".to_owned());
            }
            main = main.or(Some(header).filter(|_| !new.is_empty()));
            Ok(with)
        });
        match added {
            Ok(with) => outline = with,
            Err(reason) => {
                (chosen.headers, chosen.components) = before;
                chosen.headers.skipped.insert(header.clone(), reason);
            }
        }
    }

    let Headers { optional, required, skipped, owns, .. } = &mut chosen.headers;
    let roots = Vec::from_iter(optional.iter().map(|header| include.join(header)));
    let reached = BTreeSet::from_iter(outline.included.iter().chain(&roots).map(PathBuf::as_path));
    let is_reached = |header: &str| reached.contains(&*include.join(header));
    skipped.retain(|header, _| !is_reached(header));
    // A whole toolkit's folder has the headers of the libraries that it needs, too.
    let mut listed = manifest.libraries.values().flat_map(|it| it.headers.listed());
    let is_toolkit =
        matches!(distribution.packaging, Packaging::Folder(_)) && listed.any(|it| is_reached(it));
    let (own, borrowed): (BTreeSet<&Path>, BTreeSet<&Path>) = reached.iter().partition(|file| {
        let below = file.strip_prefix(include).ok().and_then(Path::to_str);
        below.is_some_and(|it| !is_toolkit || named.is_empty() || is_named_after(it, name))
    });
    let declared = outline.functions.iter().filter(|(_, file)| own.contains(file.as_path()));
    chosen.functions = declared.map(|(symbol, _)| symbol.clone()).collect();
    let reasons = skipped.iter().map(|(header, reason)| format!("{header} is left out: {reason}"));
    let Some(main) = main.filter(|_| !chosen.functions.is_empty()) else {
        bail!(
            "{origin} yields no function, so nothing was added. Only the prototypes of C headers are \
             bound, and no inline function or typedef of one; give --folder a copy that has some{}",
            reasons.map(|it| format!("\n    {it}")).collect::<String>()
        );
    };
    follow_ups.extend(reasons);
    let unread = Vec::from_iter(others.iter().filter(|it| !named.is_empty() && !is_reached(it)));
    if !unread.is_empty() && !is_toolkit {
        let unread = first_few(unread);
        follow_ups.insert(format!(
            "cannot tell whether headers of other names belong to it: {unread}. Add any that do to \
             `headers.optional` and `headers.owns`"
        ));
    }

    // Those before the main one are parsed before it, unless another includes them anyway.
    required.extend(optional.drain(..=optional.iter().take_while(|it| *it != main).count()));
    required.retain(|it| it == main || !outline.included.contains(&include.join(it)));
    *owns = patterns(main, &own, &borrowed);
    let namesakes = borrowed.iter().filter(|it| chosen.headers.is_owned(it));
    follow_ups.extend(namesakes.filter_map(|it| it.file_name()).map(|file| {
        format!("it includes another's {file:?} beside its own; `headers.owns` binds both")
    }));
    chosen.may_need = dependencies::libraries(manifest, &chosen.components, &borrowed);
    Ok(chosen)
}

/// The shallowest and shortest first, since those tend to include the others.
fn c_headers(include: &Path) -> Vec<String> {
    let entries = WalkDir::new(include).follow_links(true).into_iter().flatten();
    let names = entries.filter(|it| it.file_type().is_file()).filter_map(|entry| {
        let name = entry.path().strip_prefix(include).ok()?.to_str()?.replace('\\', "/");
        let is_plain = !name.contains(|c: char| c.is_control() || "<>\"*?".contains(c));
        (is_plain && name.to_ascii_lowercase().ends_with(".h")).then_some(name)
    });
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|name| (name.matches('/').count(), name.len(), name.clone()));
    names
}

fn is_named_after(header: &str, library: &str) -> bool {
    let plain = |text: &str| text.to_ascii_lowercase().replace(['_', '-'], "");
    header.split('/').any(|part| plain(part).starts_with(&plain(library)))
}

/// Patterns for the `own` files. Those that start as the main header does share one, so that a
/// later version's new header is bound too.
fn patterns(main: &str, own: &BTreeSet<&Path>, borrowed: &BTreeSet<&Path>) -> Vec<String> {
    let name = |file: &&Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let stem = Path::new(main).file_stem().unwrap_or_default().to_string_lossy();
    let pattern = format!("{stem}*.h");
    let matches = |name: &String| WildMatch::new(&pattern).matches(name);
    let is_safe = !borrowed.iter().map(name).any(|it| matches(&it));
    let each =
        own.iter().map(name).map(|it| if is_safe && matches(&it) { pattern.clone() } else { it });
    let mut patterns = Vec::from_iter(IndexSet::<_>::from_iter(each));
    patterns.sort_by_key(|it| *it != pattern);
    patterns
}
