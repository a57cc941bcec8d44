//! Builds the rules by which the loader refuses a symbol, or calls another symbol in its place.

use std::collections::HashMap;
use std::ops::Range;

use super::abi::AbiCheck;
use super::caller::Caller;
use super::catalog::LibraryRelease;
use super::guards::Guard;
use super::symbols::{self, Mismatch};
use super::version::VersionBound;
use crate::common::parallel;
use crate::model::{Item, MinorRelease, Target, Type};

/// What the loader does with one symbol, if the loaded library's version is in a range.
#[derive(Clone, PartialEq, Eq)]
pub struct SymbolRule {
    pub effect: Effect,
    pub versions: Range<VersionBound>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The call is refused, because the loaded library expects a struct of another size.
    Resized,
    /// The call is refused, because the symbol has another signature or meaning in the loaded
    /// library.
    Changed,
    /// If the function's own symbol is absent or refused, the loader calls the symbol named here.
    Fallback(String),
    /// Like `Fallback`, for a release so old that the library has no function to report its
    /// release.
    FallbackWithoutVersion(String),
    /// Like `Resized`, for a range of the build numbers that `version_function` reports. If there
    /// is a `fallback`, the loader calls that symbol and does not refuse the call.
    ResizedBuild { version_function: String, fallback: Option<String> },
}

impl Effect {
    pub fn refuses(&self) -> bool {
        matches!(self, Self::Resized | Self::Changed)
    }

    pub fn is_fallback(&self) -> bool {
        matches!(self, Self::Fallback(_) | Self::FallbackWithoutVersion(_))
    }
}

/// The part of another major release in which a function cannot be called.
#[derive(Clone, Copy, PartialEq)]
pub enum OtherMajor {
    All(u16),
    /// The first and the last release.
    Releases(MinorRelease, MinorRelease),
}

/// The rules for all symbols of one library of one release module.
pub struct SymbolRules<'a> {
    caller: Caller<'a>,
    /// The rules, keyed by target, function name and symbol.
    rules: HashMap<(Target, &'a str, &'a str), Vec<SymbolRule>>,
    /// The snapshots of the other major releases whose library the loader may take, oldest first.
    other_majors: Vec<(VersionBound, LibraryRelease<'a>)>,
}

impl<'a> SymbolRules<'a> {
    pub fn new(caller: Caller<'a>) -> Self {
        let is_other_major = |other: &LibraryRelease| {
            other.api.release.major != caller.own.api.release.major
                && caller.catalog.crosses_apis(caller.library())
        };
        let others = caller.loadable().into_iter().filter(is_other_major);
        let other_majors = others.filter_map(|other| Some((caller.position(other)?, other)));
        let mut all = Self { caller, rules: HashMap::new(), other_majors: other_majors.collect() };
        let coverage = caller.coverage(caller.loadable());
        let mismatches = parallel::map(&coverage, |covered| all.mismatches(covered.release));
        let mut changed = Vec::new();
        for (covered, mut mismatches) in coverage.iter().zip(mismatches) {
            // When a header stops declaring a function, the library may still export its symbol
            // with the old signature.
            let api = covered.release.api;
            changed.retain(|(_, mismatch): &(Target, Mismatch)| {
                api.release < caller.own.api.release && !api.items.contains_key(mismatch.function)
            });
            mismatches.append(&mut changed);
            let refused = mismatches.iter().filter(|(_, mismatch)| mismatch.is_changed);
            changed
                .extend(refused.map(|&(target, old)| (target, Mismatch { fallback: None, ..old })));
            let fallback_effect = match caller.catalog.lacks_version_function(covered.release) {
                true => Effect::FallbackWithoutVersion,
                false => Effect::Fallback,
            };
            for (target, Mismatch { function, symbol, is_changed, fallback }) in mismatches {
                let rules = all.rules.entry((target, function, symbol)).or_default();
                if is_changed && let Some(versions) = &covered.refusals {
                    add_or_extend(rules, Effect::Changed, versions);
                }
                if let Some(fallback) = fallback {
                    add_or_extend(rules, fallback_effect(fallback.to_owned()), &covered.fallbacks);
                }
            }
        }
        all.add_resized_builds();
        all
    }

    /// The rules for one symbol of `function`. The `Resized` rules from `guard` come first.
    pub fn of(
        &self,
        target: Target,
        function: &str,
        symbol: &str,
        guard: Option<&Guard>,
    ) -> Vec<SymbolRule> {
        let caller = self.caller;
        let bound = |version| caller.bound(version, caller.own);
        let older = guard.and_then(|guard| guard.from).map(bound);
        let newer = guard.and_then(|guard| guard.before).map(bound);
        (older.map(|end| caller.widest_range(end).start..end).into_iter())
            .chain(newer.map(|start| start..caller.widest_range(start).end))
            .map(|versions| SymbolRule { effect: Effect::Resized, versions })
            .chain(self.rules.get(&(target, function, symbol)).into_iter().flatten().cloned())
            .collect()
    }

    /// The releases of other major releases whose library the loader may take, and in which it would
    /// call neither `symbol` nor a fallback. `rules` are those of the symbol.
    pub fn unreachable_in(
        &self,
        function: &str,
        symbol: &str,
        rules: &[SymbolRule],
    ) -> Vec<OtherMajor> {
        let is_reached = |&(position, release): &(VersionBound, LibraryRelease)| {
            let applying = || rules.iter().filter(|rule| rule.versions.contains(&position));
            let is_refused = applying().any(|rule| rule.effect.refuses());
            let links = |name: &str| release.api.links(name, symbol);
            applying().any(|rule| rule.effect.is_fallback())
                || !is_refused && (links(function) || links(symbol))
        };
        let majors =
            self.other_majors.chunk_by(|(_, a), (_, b)| a.api.release.major == b.api.release.major);
        let majors = majors.filter_map(|releases| {
            let minor = |(_, release): &(_, LibraryRelease)| release.api.release.minor_release();
            // A library that is older than the function is covered by its "Added in" sentence.
            let first =
                releases.iter().position(|(_, release)| release.api.items.contains_key(function));
            let failing =
                releases[first.unwrap_or(0)..].iter().filter(|release| !is_reached(release));
            let failing = Vec::from_iter(failing.map(minor));
            match releases.iter().any(is_reached) {
                true => Some(OtherMajor::Releases(*failing.first()?, *failing.last()?)),
                false => Some(OtherMajor::All(minor(&releases[0]).major)),
            }
        });
        majors.collect()
    }

    fn mismatches(&self, other: LibraryRelease<'a>) -> Vec<(Target, Mismatch<'a>)> {
        let Caller { catalog, own } = self.caller;
        let has_stable_abi = other.api.release.major == own.api.release.major
            || self.caller.is_system()
            || catalog.is_independent(self.caller.library());
        let mut found = Vec::new();
        for target in own.api.targets {
            // Some early releases support a CPU architecture but have no wheel for it. The headers
            // of another architecture on the same operating system are then compared.
            let exact = other.api.targets & target.into();
            let similar = other.api.targets & target.os().into();
            let Some(other_target) = exact.first().or(similar.first()) else { continue };
            let check = AbiCheck::new(catalog, own.scope(target), other.scope(other_target));
            let mismatches = symbols::mismatches(check, has_stable_abi);
            found.extend(mismatches.into_iter().map(|mismatch| (target, mismatch)));
        }
        found
    }

    /// Adds the rules for the library builds, such as single driver versions, that the annotation
    /// `[resized_builds]` lists. No snapshot describes those builds.
    fn add_resized_builds(&mut self) {
        let Caller { catalog, own } = self.caller;
        for (record, builds) in &catalog.annotations_of(&own.api.library).resized_builds {
            for target in own.api.targets {
                // No rule is needed if the caller's headers already give the struct the annotated
                // size.
                let extent = own.scope(target).of(&Type::named(record)).extent();
                if extent.is_none_or(|extent| extent.size == builds.size) {
                    continue;
                }
                for (name, item) in own.api.on(target) {
                    let Item::Function(function) = item else { continue };
                    if !item.references().contains(&record.as_str()) {
                        continue;
                    }
                    for symbol in function.symbols() {
                        let rules = builds.versions.iter().map(|span| SymbolRule {
                            effect: Effect::ResizedBuild {
                                version_function: builds.told_by.clone(),
                                fallback: builds.instead.get(symbol).cloned(),
                            },
                            versions: VersionBound::Build(span.from)
                                ..VersionBound::Build(span.before),
                        });
                        self.rules.entry((target, name, symbol)).or_default().extend(rules);
                    }
                }
            }
        }
    }
}

fn add_or_extend(rules: &mut Vec<SymbolRule>, effect: Effect, versions: &Range<VersionBound>) {
    let adjoining =
        rules.iter_mut().find(|rule| rule.effect == effect && rule.versions.end >= versions.start);
    match adjoining {
        Some(rule) => rule.versions.end = rule.versions.end.max(versions.end),
        None => rules.push(SymbolRule { effect, versions: versions.clone() }),
    }
}
