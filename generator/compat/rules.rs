//! Builds the rules by which the loader refuses a symbol, or calls another symbol in its place.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::abi::AbiCheck;
use super::caller::Caller;
use super::catalog::LibraryRelease;
use super::guards::Guard;
use super::symbols::{self, Mismatch};
use super::version::VersionBound;
use crate::model::{Item, Target, Type};
use crate::project::manifest::ReleaseProbe;

/// What the loader does with one symbol, if the loaded library's version is in a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolRule {
    pub effect: Effect,
    pub versions: Range<VersionBound>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// The rules for all symbols of one library of one release module.
pub struct SymbolRules<'a> {
    caller: Caller<'a>,
    /// The rules, keyed by target, function name and symbol.
    rules: HashMap<(Target, &'a str, &'a str), Vec<SymbolRule>>,
}

impl<'a> SymbolRules<'a> {
    pub fn new(caller: Caller<'a>) -> Self {
        let mut all = Self { caller, rules: HashMap::new() };
        let coverage = caller.coverage(caller.loadable(true));
        let mismatches: Vec<_> =
            coverage.par_iter().map(|covered| all.mismatches(covered.release)).collect();
        for (covered, mismatches) in coverage.iter().zip(mismatches) {
            let fallback_effect = match all.lacks_version_function(covered.release) {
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

    fn lacks_version_function(&self, release: LibraryRelease) -> bool {
        match &self.caller.catalog.load(self.caller.library()).release {
            Some(
                ReleaseProbe::Pair(function)
                | ReleaseProbe::Number(function)
                | ReleaseProbe::OwnNumber { function, .. },
            ) => !release.api.items.contains_key(function),
            Some(ReleaseProbe::Banner(_)) | None => false,
        }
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
