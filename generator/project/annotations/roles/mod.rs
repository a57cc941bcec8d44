//! Reads a `[roles]` table, which says what each parameter of a function is for. A function is
//! looked up by its exact prototype first, and then by family: a name pattern such as
//! `get{Min,Max}`.
//!
//! docs/reference/formats.md has the grammar. The table is parsed only when a command needs it.

mod entry;
mod family;
mod role;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};

use crate::model::{Signature, Type};
pub use entry::RoleEntry;
pub use family::Lists;
use role::UNDECIDED;
pub use role::{Amount, Content, ReturnRole, Role};

/// The unparsed `[roles]` entries, keyed by prototype or by a name pattern such as `get{Min,Max}`.
pub type RoleTable = BTreeMap<String, toml::Table>;

#[derive(Default)]
pub struct Roles {
    prototypes: HashMap<String, Vec<RoleEntry>>,
    families: Vec<Family>,
    /// Maps a function's name to its index in `families`.
    members: HashMap<String, usize>,
}

/// Functions that share one `[roles]` entry, through a name pattern such as `get{Min,Max}`. The
/// roles are matched to each function by parameter name.
pub struct Family {
    pub key: String,
    values: toml::Table,
}

pub enum RoleMatch<'a> {
    Prototype(&'a RoleEntry),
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
        ensure!(
            !name.contains('{'),
            "a key cannot have both braces and a parameter list; write either one prototype or a \
             name pattern such as `get{{Min,Max}}`"
        );
        let entry = RoleEntry::of_prototype(signature, values)?;
        let known = self.prototypes.entry(name.to_owned()).or_default();
        ensure!(
            known.iter().all(|other| !other.signature.same_as(&entry.signature)),
            "the function has two entries with the same types; keep one"
        );
        known.push(entry);
        Ok(())
    }

    fn add_family(&mut self, key: &str, values: &toml::Table, lists: &Lists) -> Result<()> {
        entry::check_grammar(values)?;
        for name in family::members(key, lists)? {
            if let Some(other) = self.family_of(&name) {
                bail!(
                    "`{name}` is also in the family `{}`; remove it from one of the two families",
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

    pub fn find(&self, name: &str, signature: &Signature) -> Option<RoleMatch<'_>> {
        let mut entries = self.prototypes.get(name).into_iter().flatten();
        let exact = entries.find(|entry| entry.signature.same_as(signature));
        exact.map(RoleMatch::Prototype).or_else(|| self.family_of(name).map(RoleMatch::Family))
    }

    /// The `[roles]` entries that are keyed by a prototype, each with its function's name, in
    /// arbitrary order.
    pub fn prototypes(&self) -> impl Iterator<Item = (&str, &RoleEntry)> {
        let all = self.prototypes.iter();
        all.flat_map(|(name, all)| all.iter().map(move |entry| (name.as_str(), entry)))
    }

    pub fn families(&self) -> &[Family] {
        &self.families
    }
}

impl<'a> RoleMatch<'a> {
    /// The roles for a function, whose `signature` has the header's parameter names. Fails if the
    /// function matched a name pattern whose roles do not suit its parameters.
    pub fn entry(&self, signature: &Signature) -> Result<Cow<'a, RoleEntry>> {
        match *self {
            Self::Prototype(entry) => Ok(Cow::Borrowed(entry)),
            Self::Family(family) => {
                RoleEntry::for_signature(signature.clone(), &family.values).map(Cow::Owned)
            }
        }
    }
}

/// Drafts a line for the `[roles]` table. Its pointers are `undecided`, which is an error until
/// someone chooses their roles.
pub fn propose(name: &str, signature: &Signature) -> String {
    let pointers = signature.params.iter().filter(|param| matches!(param.ty, Type::Pointer(..)));
    let roles = pointers.map(|param| (param.name.as_str(), UNDECIDED));
    let key = toml_edit::Key::new(format!("{name}{signature}"));
    format!("{key} = {}", roles.collect::<toml_edit::InlineTable>())
}
