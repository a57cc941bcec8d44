//! Reads a `[roles]` table, and finds the entry for a function: by its prototype, or else by its
//! family.
//!
//! docs/checked.md has the grammar. The table stays plain TOML until a command needs it.

mod entry;
mod family;
mod role;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};

use crate::model::{Signature, Type};
pub use entry::Entry;
pub use family::Lists;
use role::UNDECIDED;
pub use role::{Amount, Content, ReturnRole, Role};

/// The entries as written, by prototype or family.
pub type RoleTable = BTreeMap<String, toml::Table>;

#[derive(Default)]
pub struct Roles {
    prototypes: HashMap<String, Vec<Entry>>,
    families: Vec<Family>,
    /// The index of each member's family.
    members: HashMap<String, usize>,
}

/// Functions that share one entry, whose roles go by the parameters' names.
pub struct Family {
    pub key: String,
    values: toml::Table,
}

pub enum Found<'a> {
    Prototype(&'a Entry),
    Family(&'a Family),
}

impl Roles {
    pub fn parse(table: &RoleTable, lists: &Lists) -> Result<Self> {
        let mut roles = Self::default();
        for (key, values) in table {
            let (name, signature) = key.split_at(key.find('(').unwrap_or(key.len()));
            let added = match signature {
                "" => roles.add_family(key, values, lists),
                _ => roles.add_prototype(name.trim(), signature, values),
            };
            let shown = if name.is_empty() { key } else { name };
            added.with_context(|| format!("in the entry for `{}`", shown.escape_debug()))?;
        }
        Ok(roles)
    }

    fn add_prototype(&mut self, name: &str, signature: &str, values: &toml::Table) -> Result<()> {
        ensure!(!name.contains('{'), "a prototype is for one function, and a family has no `(`");
        let entry = Entry::of_prototype(signature, values)?;
        let known = self.prototypes.entry(name.to_owned()).or_default();
        ensure!(
            known.iter().all(|other| !other.signature.same_as(&entry.signature)),
            "it has two entries with the same types; keep one"
        );
        known.push(entry);
        Ok(())
    }

    fn add_family(&mut self, key: &str, values: &toml::Table, lists: &Lists) -> Result<()> {
        entry::check_grammar(values)?;
        for name in family::members(key, lists)? {
            if let Some(other) = self.family_of(&name) {
                bail!(
                    "`{name}` is also in the family `{}`; take it out of one, or give it an entry \
                     by its prototype, which wins over a family",
                    other.key
                );
            }
            self.members.insert(name, self.families.len());
        }
        self.families.push(Family { key: key.to_owned(), values: values.clone() });
        Ok(())
    }

    fn family_of(&self, name: &str) -> Option<&Family> {
        self.members.get(name).map(|&at| &self.families[at])
    }

    pub fn find(&self, name: &str, signature: &Signature) -> Option<Found<'_>> {
        let mut entries = self.prototypes.get(name).into_iter().flatten();
        let exact = entries.find(|entry| entry.signature.same_as(signature));
        exact.map(Found::Prototype).or_else(|| self.family_of(name).map(Found::Family))
    }

    /// Each entry that a prototype is the key of, with its function's name, in no order.
    pub fn prototypes(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let all = self.prototypes.iter();
        all.flat_map(|(name, all)| all.iter().map(move |entry| (name.as_str(), entry)))
    }

    pub fn families(&self) -> &[Family] {
        &self.families
    }
}

impl<'a> Found<'a> {
    /// `signature` has the header's names. Fails if a family's roles do not fit it.
    pub fn entry(&self, signature: &Signature) -> Result<Cow<'a, Entry>> {
        match *self {
            Self::Prototype(entry) => Ok(Cow::Borrowed(entry)),
            Self::Family(family) => Entry::fit(signature.clone(), &family.values).map(Cow::Owned),
        }
    }
}

/// A line for the table, which is refused until each of its pointers has a role.
pub fn propose(name: &str, signature: &Signature) -> String {
    let pointers = signature.params.iter().filter(|param| matches!(param.ty, Type::Pointer(..)));
    let roles = pointers.map(|param| (param.name.as_str(), UNDECIDED));
    let key = toml_edit::Key::new(format!("{name}{signature}"));
    format!("{key} = {}", roles.collect::<toml_edit::InlineTable>())
}
