//! Pairs the declarations of one library in two releases.

use rustc_hash::FxHashMap;

use crate::model::{Function, Item, Scope};

impl<'a> Scope<'a> {
    /// Each of our items, with the one that has its name in `theirs`.
    pub fn namesakes(
        self,
        theirs: Self,
    ) -> impl Iterator<Item = (&'a str, &'a Item, Option<&'a Item>)> {
        // Both come in name order, so no name is searched for.
        let mut others = theirs.api.items.iter().peekable();
        self.api.items.iter().filter_map(move |(name, ours)| {
            while others.next_if(|other| other.0 < name).is_some() {}
            let other = others.next_if(|other| other.0 == name);
            Some((
                name.as_str(),
                ours.get(self.target)?,
                other.and_then(|it| it.1.get(theirs.target)),
            ))
        })
    }
}

/// Finds the function that links a symbol.
pub struct Exports<'a> {
    scope: Scope<'a>,
    /// The symbols that are not their function's name. Most lookups need none of them.
    renamed: Option<FxHashMap<&'a str, &'a Function>>,
}

impl<'a> Exports<'a> {
    pub fn of(scope: Scope<'a>) -> Self {
        Self { scope, renamed: None }
    }

    /// `likely` is tried first.
    pub fn find(&mut self, symbol: &str, likely: Option<&'a Item>) -> Option<&'a Function> {
        let linking = |item: Option<&'a Item>| match item? {
            Item::Function(it) if it.symbols().any(|it| it == symbol) => Some(it),
            _ => None,
        };
        linking(likely).or_else(|| linking(self.scope.item(symbol))).or_else(|| {
            self.renamed.get_or_insert_with(|| renamed(self.scope)).get(symbol).copied()
        })
    }
}

fn renamed<'a>(scope: Scope<'a>) -> FxHashMap<&'a str, &'a Function> {
    let mut all = FxHashMap::default();
    for (name, item) in scope.api.on(scope.target) {
        if let Item::Function(function) = item {
            all.extend(function.symbols().filter(|it| *it != name).map(|it| (it, function)));
        }
    }
    all
}
