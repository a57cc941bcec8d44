//! Finds the functions and structs that use each type, so that a type's page can name a few.

use rustc_hash::FxHashMap;

use crate::bindings::lower::SHARED;
use crate::model::{Api, Item, Toolkit};

/// How many users a type's page names.
const SHOWN: usize = 2;

/// The users of each type within its own library, keyed by the library and the type's name.
pub struct TypeUsers<'a>(FxHashMap<(&'a str, &'a str), Vec<User<'a>>>);

/// Sorts functions before structs, and then short names first, since those tend to be the basic
/// forms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct User<'a> {
    is_record: bool,
    name_length: usize,
    name: &'a str,
}

impl<'a> TypeUsers<'a> {
    pub fn new(toolkit: &'a Toolkit, library: &str) -> Self {
        let mut users: FxHashMap<_, Vec<User>> = FxHashMap::default();
        for api in toolkit.apis.iter().filter(|api| library == SHARED || api.library == library) {
            for (name, variants) in &api.items {
                let Some(item @ (Item::Function(_) | Item::Record(_))) = variants.first() else {
                    continue;
                };
                let is_record = matches!(item, Item::Record(_));
                let user = User { is_record, name_length: name.len(), name };
                for used in used_types(api, item).into_iter().filter(|used| used != name) {
                    users.entry((api.library.as_str(), used)).or_default().push(user);
                }
            }
        }
        Self(users)
    }

    /// A sentence that names the first few users of a type. `link` turns a name into Markdown.
    pub fn sentence(
        &self,
        library: &str,
        name: &str,
        link: impl Fn(&str) -> String,
    ) -> Option<String> {
        let mut users = self.0.get(&(library, name))?.clone();
        users.sort_unstable();
        let links = Vec::from_iter(users.iter().take(SHOWN).map(|user| link(user.name)));
        Some(if users.len() > SHOWN {
            format!("Used by {} and others.", links.join(", "))
        } else {
            format!("Used by {}.", links.join(" and "))
        })
    }
}

/// The types that `item` names, directly or through typedefs, each once.
fn used_types<'a>(api: &'a Api, item: &'a Item) -> Vec<&'a str> {
    let mut used = Vec::new();
    let mut pending = item.references();
    while let Some(name) = pending.pop() {
        if used.contains(&name) {
            continue;
        }
        used.push(name);
        if let Some(typedef @ Item::Typedef(_)) = api.items.get(name).and_then(|it| it.first()) {
            pending.extend(typedef.references());
        }
    }
    used
}
