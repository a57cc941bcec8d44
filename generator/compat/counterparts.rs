//! Pairs the declarations of one library in two releases.

use rustc_hash::FxHashMap;

use crate::model::{Function, Item, Scope};

/// Each item of `left`, with the item of the same name in `right`.
pub fn items_by_name<'a>(
    left: Scope<'a>,
    right: Scope<'a>,
) -> impl Iterator<Item = (&'a str, &'a Item, Option<&'a Item>)> {
    // Both sides are sorted by name, so one pass over each is enough.
    let mut others = right.api.items.iter().peekable();
    left.api.items.iter().filter_map(move |(name, variants)| {
        while others.next_if(|(other, _)| *other < name).is_some() {}
        let other = others.next_if(|(other, _)| *other == name);
        let other = other.and_then(|(_, variants)| variants.get(right.target));
        Some((name.as_str(), variants.get(left.target)?, other))
    })
}

/// Looks up a function by its exported symbol, such as `cuCtxCreate` by `cuCtxCreate_v4`.
pub struct Exports<'a> {
    scope: Scope<'a>,
    /// The symbols that differ from their function's name. Few lookups need them, so they are
    /// collected on first use.
    renamed: Option<FxHashMap<&'a str, &'a Function>>,
}

impl<'a> Exports<'a> {
    pub fn of(scope: Scope<'a>) -> Self {
        Self { scope, renamed: None }
    }

    /// The item `likely` is tried first, which usually saves a search.
    pub fn find(&mut self, symbol: &str, likely: Option<&'a Item>) -> Option<&'a Function> {
        let if_linking = |item: Option<&'a Item>| item?.linking(symbol);
        if_linking(likely).or_else(|| if_linking(self.scope.item(symbol))).or_else(|| {
            self.renamed.get_or_insert_with(|| renamed(self.scope)).get(symbol).copied()
        })
    }
}

fn renamed<'a>(scope: Scope<'a>) -> FxHashMap<&'a str, &'a Function> {
    let mut all = FxHashMap::default();
    for (name, item) in scope.api.on(scope.target) {
        if let Item::Function(function) = item {
            let symbols = function.symbols().filter(|symbol| *symbol != name);
            all.extend(symbols.map(|symbol| (symbol, function)));
        }
    }
    all
}
