//! Dates the functions that the code calls, and the libraries that its modules load.

use indexmap::IndexMap;

use super::context::{Context, Kind, Module, Need, exactly};
use super::modules::Source;
use crate::compat::MinVersion;
use crate::model::Item;
use crate::reports::usage::Mention;

const UNKNOWN_MODULE: &str = "The code does not show which release's bindings it uses, so the one \
                              that needs most is assumed. Name it with --ctk.";

/// A module loads a toolkit's library only from its own major release.
pub fn modules<'a>(context: &Context<'a>, library: &'a str) -> Vec<Need<'a>> {
    let need = |Module { choice, floors }: &Module| {
        let floors = floors.get(library)?;
        let need =
            Need::new(library, Kind::Module, exactly(floors.library?), choice.mention.clone());
        let may_call = || floors.functions.keys().any(|name| !context.usage.declares(name));
        match choice.source {
            Source::Guessed => may_call().then(|| need.guessed(UNKNOWN_MODULE)),
            Source::Code | Source::Argument => Some(need),
        }
    };
    context.modules.iter().filter_map(need).collect()
}

pub fn needs<'a>(context: &Context<'a>, library: &'a str) -> Vec<Need<'a>> {
    let mut mentions = IndexMap::new();
    for (_, api) in context.history.of(library) {
        let used = context.usage.of(api).filter(|(used, _)| matches!(used.item, Item::Function(_)));
        mentions.extend(used.map(|(_, mention)| (mention.name.clone(), mention)));
    }
    mentions.into_values().filter_map(|mention| need(context, library, mention)).collect()
}

/// A module's function goes by the loader's rule. In cudarc and bindgen, a name is a symbol.
fn need<'a>(context: &Context<'a>, library: &'a str, mention: Mention) -> Option<Need<'a>> {
    let (usage, name) = (context.usage, mention.name.clone());
    let by_loader = |is_guessed: bool| {
        let modules = context.modules.iter();
        let modules =
            modules.filter(|module| (module.choice.source == Source::Guessed) == is_guessed);
        let floors = modules.filter_map(|module| module.floors.get(library)?.functions.get(&name));
        // The second floor is that of the symbol for the per-thread default stream.
        let symbols = if usage.has("per_thread") { 2 } else { 1 };
        floors.flat_map(|floors| floors.iter().take(symbols)).copied().max()
    };
    let named = by_loader(false);
    let guessed = by_loader(true).filter(|_| !usage.declares(&name));
    let may_be_symbol =
        usage.declares(&name) || !usage.has(&name) || usage.crate_mention("cudarc").is_some();
    let symbol = symbol_floor(context, library, &name).filter(|_| named.is_none() || may_be_symbol);

    let sure = named.max(symbol);
    let need = Need::new(library, Kind::Function, sure.max(guessed)?, mention);
    Some(if guessed > sure {
        need.guessed(UNKNOWN_MODULE)
    } else if !usage.has(&name) {
        need.guessed("A string or a macro spells this name, and the code may not depend on it.")
    } else {
        need
    })
}

/// A name that is no symbol stands for the one that it links in the newest release.
fn symbol_floor(context: &Context, library: &str, name: &str) -> Option<MinVersion> {
    let history = context.history;
    let items = history.of(library).filter_map(|(_, api)| api.items.get(name)?.first());
    let linked = items.filter_map(|item| match item {
        Item::Function(function) => history.symbol_since(library, &function.symbol),
        _ => None,
    });
    let release = history.symbol_since(library, name).or_else(|| linked.last())?;
    Some(context.dated(library, release))
}
