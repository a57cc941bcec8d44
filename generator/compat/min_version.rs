//! Finds the oldest library version that each function of a release module, such as `v13_3`, works
//! with. It follows the same rules as the generated loader.

use std::collections::HashMap;

use super::caller::Caller;
use super::catalog::LibraryRelease;
use super::guards::guard_library;
use super::rules::{SymbolRule, SymbolRules};
use crate::model::{Item, MinorRelease};

/// The oldest release that a function, a value or a field works with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MinVersion {
    pub release: MinorRelease,
    /// Whether the release before `release` is known not to work. Otherwise older releases may work
    /// too, but there is no snapshot of them.
    pub is_exact: bool,
}

/// The minimum versions for one library of one release module.
pub struct MinVersions {
    /// The oldest release whose shared library the release module can load. `None` for a library of
    /// the display driver, which is loaded whatever its release.
    pub library: Option<MinorRelease>,
    /// For each function, the minimum for its symbol, followed by the minimum for its per-thread
    /// default stream symbol if it has one.
    pub functions: HashMap<String, Vec<MinVersion>>,
}

impl MinVersions {
    pub fn new(caller: Caller) -> Self {
        let Caller { catalog, own: own @ LibraryRelease { api, .. } } = caller;
        let mut releases = caller.loadable();
        releases.retain(|other| other.api.release <= api.release);
        let ((guards, _), rules) = (guard_library(catalog, own), SymbolRules::new(caller));
        let functions = api.items.iter().filter_map(|(name, item)| {
            let (targets, Item::Function(function)) = item.variants().next()? else { return None };
            let target = targets.first()?;
            let minimums = function.symbols().map(|symbol| {
                let rules = rules.of(target, name, symbol, guards.get(name));
                of_symbol(caller, &releases, symbol, &rules)
            });
            Some((name.clone(), minimums.collect()))
        });

        // The loader accepts any library of the caller's major release, even one without a
        // snapshot.
        let mut oldest = MinorRelease { major: api.release.major, minor: 0 };
        if catalog.known_versions(&api.library, api.release.major).is_none() {
            let majors = catalog.crossable_majors(&api.library);
            oldest.major = majors.into_iter().fold(oldest.major, u16::min);
        } else if let Some(first) = releases.first() {
            oldest = oldest.min(first.api.release.minor_release());
        }
        Self { library: (!caller.is_system()).then_some(oldest), functions: functions.collect() }
    }
}

/// Goes back through `releases` until the loader can call neither the symbol nor a fallback symbol.
fn of_symbol(
    caller: Caller,
    releases: &[LibraryRelease],
    symbol: &str,
    rules: &[SymbolRule],
) -> MinVersion {
    let (history, library) = (caller.catalog.history, caller.library());
    let mut release = caller.own.api.release.minor_release();
    let since = history.symbol_since(library, symbol).unwrap_or(release);
    let mut calls_own_symbol = true;
    for &older in releases.iter().rev() {
        let position = caller.position(older);
        let (refusals, fallbacks): (Vec<_>, Vec<_>) = (rules.iter())
            .filter(|rule| position.is_some_and(|position| rule.versions.contains(&position)))
            .partition(|rule| rule.effect.refuses());
        calls_own_symbol = since <= older.api.release.minor_release() && refusals.is_empty();
        if !calls_own_symbol && fallbacks.is_empty() {
            return MinVersion { release, is_exact: true };
        }
        release = older.api.release.minor_release();
    }
    // No fallback applies before the oldest snapshot. The driver's headers, however, state the
    // release that introduced each symbol.
    match caller.is_system() && calls_own_symbol {
        true => MinVersion { release: since, is_exact: history.reaches_before(library, since) },
        false => MinVersion { release, is_exact: caller.is_system() },
    }
}
