//! Lists every C name by which code may refer to a library's declarations.

use crate::model::{Api, Item};

/// A declaration's own name, its tag, one of its symbols, or one of its enumerators.
#[derive(Clone, Copy)]
pub struct CName<'a> {
    pub text: &'a str,
    /// The item's name in the model.
    pub name: &'a str,
    pub item: &'a Item,
    pub is_enumerator: bool,
}

/// An imported type is listed only for the library that declares it.
pub fn c_names(api: &Api) -> impl Iterator<Item = CName<'_>> {
    let items = api
        .items
        .iter()
        .flat_map(|(name, variants)| variants.values().map(move |item| (name, item)));
    items.filter(|(_, item)| !matches!(item, Item::Import { .. })).flat_map(|(name, item)| {
        let c_name = |is_enumerator| move |text| CName { text, name, item, is_enumerator };
        let mut others = Vec::from_iter(item.tag());
        let mut values = &[][..];
        match item {
            Item::Function(function) => {
                others.extend(function.symbols().chain(function.wraps.as_deref()))
            }
            Item::Enum(enumeration) => values = &enumeration.enumerators,
            _ => {}
        }
        others.retain(|other| other != name);
        let own = [name.as_str()].into_iter().chain(others).map(c_name(false));
        own.chain(values.iter().map(|value| value.name.as_str()).map(c_name(true)))
    })
}

impl<'a> CName<'a> {
    /// The enumerator's name for an enumerator, and otherwise the item's name.
    pub fn subject(&self) -> &'a str {
        if self.is_enumerator { self.text } else { self.name }
    }
}
