//! Tells how old a library may be for a module's functions to work, by the very rules that the
//! module would be given.

use std::collections::BTreeMap;

use super::Input;
use super::guards::{Guards, Peer};
use super::rules::{self, Effect, Rule};
use crate::compat::{Floor, Floors};
use crate::model::{Item, MinorRelease};

/// By library, for the one module of `input`. `may_cross` if the program allows any major release.
pub fn of(input: &Input, may_cross: bool) -> BTreeMap<String, Floors> {
    let guards = Guards::derive(input);
    let all = input.toolkits.iter().flat_map(|it| it.apis.iter().map(move |api| (it, api)));
    all.map(|it| (it.1.library.clone(), of_library(input, &guards, it, may_cross))).collect()
}

fn of_library<'a>(input: &'a Input, guards: &Guards, ours: Peer<'a>, may_cross: bool) -> Floors {
    let (api, library) = (ours.1, &ours.1.library);
    let mut peers = rules::peers(input, ours, may_cross);
    peers.retain(|(_, peer)| peer.release <= api.release);
    let oldest = peers.first().map_or(api, |it| it.1).release.minor_release();
    let is_system = input.manifest.libraries[library].load.system;
    let ruled = rules::of(input, ours);

    let floor = |symbol: &str, rules: &[Rule]| {
        let since =
            input.history.symbol_since(library, symbol).unwrap_or(api.release.minor_release());
        let (mut release, mut is_own) = (api.release.minor_release(), true);
        for &peer in peers.iter().rev() {
            let place = rules::place(input, ours, peer);
            let holding = rules
                .iter()
                .filter(|it| place.is_some_and(|at| (it.from..it.before).contains(&at)));
            let (refusals, fallbacks): (Vec<&Rule>, Vec<_>) =
                holding.partition(|it| matches!(it.effect, Effect::Resized | Effect::Changed));
            is_own = since <= peer.1.release.minor_release() && refusals.is_empty();
            if !is_own && fallbacks.is_empty() {
                return Floor { release, is_exact: true };
            }
            release = peer.1.release.minor_release();
        }
        // Before every snapshot there are no fallbacks, and only the headers' dates tell more.
        match is_system && is_own {
            true => {
                Floor { release: since, is_exact: input.history.reaches_before(library, since) }
            }
            false => Floor { release, is_exact: is_system },
        }
    };
    let functions = api.items.iter().filter_map(|(name, variants)| {
        let (targets, Item::Function(function)) = variants.variants().next()? else { return None };
        let (target, guard) = (targets.first()?, guards.of(api, name));
        let sizes = guard.map_or(Vec::new(), |guard| rules::of_guard(input, ours, guard));
        let each = function.symbols().map(|symbol| {
            let own = ruled.get(&(target, name, symbol)).map_or(&[][..], Vec::as_slice);
            floor(symbol, &[&sizes, own].concat())
        });
        Some((name.clone(), each.collect()))
    });
    // Of its own major release, the loader takes even a file that it has no snapshot of.
    let own_major = MinorRelease { major: api.release.major, minor: 0 };
    let library = if input.is_independent(library) { own_major } else { own_major.min(oldest) };
    Floors { library: (!is_system).then_some(library), functions: functions.collect() }
}
