//! Lists every name that someone may know a library's declarations by.

use crate::model::{Api, Item};

/// A declaration's own name, its tag, one of its symbols, or one of its enumerators.
#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    pub text: &'a str,
    /// The item's name in the model.
    pub name: &'a str,
    pub item: &'a Item,
    pub is_enumerator: bool,
}

/// A type that the library imports is left to the one that declares it.
pub fn spellings(api: &Api) -> impl Iterator<Item = Spelling<'_>> {
    let items = api.items.iter().flat_map(|(name, it)| it.values().map(move |item| (name, item)));
    items.filter(|(_, item)| !matches!(item, Item::Import { .. })).flat_map(|(name, item)| {
        let spelling = |is_enumerator| move |text| Spelling { text, name, item, is_enumerator };
        let mut others = Vec::from_iter(item.tag());
        let mut values = &[][..];
        match item {
            Item::Function(it) => others.extend(it.symbols().chain(it.wraps.as_deref())),
            Item::Enum(it) => values = &it.enumerators,
            _ => {}
        }
        others.retain(|it| it != name);
        let own = [name.as_str()].into_iter().chain(others).map(spelling(false));
        own.chain(values.iter().map(|it| it.name.as_str()).map(spelling(true)))
    })
}

impl<'a> Spelling<'a> {
    /// The name of what it stands for: the enumerator, or else the item.
    pub fn subject(&self) -> &'a str {
        if self.is_enumerator { self.text } else { self.name }
    }
}
