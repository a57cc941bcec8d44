//! Finds the versions that the user's code requires through its function calls, and through the
//! release modules, such as `v13_3`, that it uses.

use indexmap::IndexMap;

use super::evidence::{Cause, Evidence, Requirement, UsedModule, exactly};
use super::modules::ChosenBy;
use crate::compat::MinVersion;
use crate::model::{Item, MinorRelease};
use crate::reports::usage::Mention;

const UNKNOWN_MODULE: &str = "The code does not show which release's bindings it uses, so this \
                              assumes the release with the highest requirement. Pass --ctk to name it.";

/// The requirements from using a release module at all: the oldest toolkit whose library it loads.
pub fn modules<'a>(evidence: &Evidence<'a>, library: &'a str) -> Vec<Requirement<'a>> {
    let requirement = |UsedModule { choice, min_versions }: &UsedModule| {
        let min_versions = min_versions.get(library)?;
        let requirement = Requirement::new(
            library,
            Cause::Module,
            exactly(min_versions.library?),
            choice.mention.clone(),
        );
        let may_call = || min_versions.functions.keys().any(|name| !evidence.usage.declares(name));
        match choice.source {
            ChosenBy::Guessed => may_call().then(|| requirement.guessed(UNKNOWN_MODULE)),
            ChosenBy::Code | ChosenBy::Argument => Some(requirement),
        }
    };
    let mut requirements = Vec::from_iter(evidence.modules.iter().filter_map(requirement));
    if let (Some(mention), false) =
        (evidence.usage.identifier("load_major"), requirements.is_empty())
    {
        let newest = exactly(MinorRelease { minor: 0, ..evidence.newest });
        let why = "The code may insist on the newest major release.";
        requirements.push(Requirement::new(library, Cause::Module, newest, mention).guessed(why));
    }
    requirements
}

pub fn requirements<'a>(evidence: &Evidence<'a>, library: &'a str) -> Vec<Requirement<'a>> {
    let mut mentions = IndexMap::new();
    for (_, api) in evidence.history.of(library) {
        let used =
            evidence.usage.of(api).filter(|(used, _)| matches!(used.item, Item::Function(_)));
        mentions.extend(used.map(|(_, mention)| (mention.name.clone(), mention)));
    }
    mentions.into_values().filter_map(|mention| requirement(evidence, library, mention)).collect()
}

/// A function of a release module needs the oldest library version in which the loader would call
/// it. A function of cudarc or bindgen is named after its symbol, and needs the first library
/// version that exports that symbol.
fn requirement<'a>(
    evidence: &Evidence<'a>,
    library: &'a str,
    mention: Mention,
) -> Option<Requirement<'a>> {
    let (usage, name) = (evidence.usage, mention.name.clone());
    let by_loader = |is_guessed: bool| {
        let modules = evidence.modules.iter();
        let modules =
            modules.filter(|module| (module.choice.source == ChosenBy::Guessed) == is_guessed);
        let min_versions =
            modules.filter_map(|module| module.min_versions.get(library)?.functions.get(&name));
        // The second minimum is for the symbol that uses the per-thread default stream.
        let symbols = if usage.has("per_thread") { 2 } else { 1 };
        min_versions.flat_map(|min_versions| min_versions.iter().take(symbols)).copied().max()
    };
    let named = by_loader(false);
    let guessed = by_loader(true).filter(|_| !usage.declares(&name));
    let may_be_symbol =
        usage.declares(&name) || !usage.has(&name) || usage.crate_mention("cudarc").is_some();
    let symbol =
        symbol_min_version(evidence, library, &name).filter(|_| named.is_none() || may_be_symbol);

    let certain = named.max(symbol);
    let requirement = Requirement::new(library, Cause::Function, certain.max(guessed)?, mention);
    Some(if guessed > certain {
        requirement.guessed(UNKNOWN_MODULE)
    } else if !usage.has(&name) {
        requirement.guessed("This name comes from a string or a macro, so it may never be called.")
    } else {
        requirement
    })
}

/// The first release that exports the symbol `name`. If `name` is a function's name and not a
/// symbol, the function's symbol in the newest release is used.
fn symbol_min_version(evidence: &Evidence, library: &str, name: &str) -> Option<MinVersion> {
    let history = evidence.history;
    let items = history.of(library).filter_map(|(_, api)| api.items.get(name)?.first());
    let linked = items.filter_map(|item| match item {
        Item::Function(function) => history.symbol_since(library, &function.symbol),
        _ => None,
    });
    let release = history.symbol_since(library, name).or_else(|| linked.last())?;
    Some(evidence.first_seen_in(library, release))
}
