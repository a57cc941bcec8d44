//! Has each function that passes the constants of `[ids]` translate them for the loaded library.
//!
//! `numbering` compares the constants through the releases. This file finds the arguments that
//! carry them.

mod numbering;

use super::guards::Peer;
use super::view::View;
use super::{Input, ReleaseModule, records};
use crate::model::{Access, Function, Item, Type};
use crate::project::annotations::Ids;
use crate::project::annotations::roles::{Content, Role, RoleTable, Roles};
pub use numbering::{Libraries, Renumbered, Table, document};

/// One entry of `[ids]`, as one module sees it.
pub struct IdSet<'a> {
    pattern: &'a str,
    entry: &'a Ids,
    tables: Vec<Table>,
}

/// A set of constants that a function passes, and how other libraries number it.
#[derive(Clone, Debug, PartialEq)]
pub struct PassedIds {
    pub pattern: String,
    /// The first table that covers a library decides.
    pub tables: Vec<Table>,
    pub carriers: Vec<Carrier>,
}

/// A parameter that has an id in each of its structs.
#[derive(Clone, Debug, PartialEq)]
pub struct Carrier {
    /// Its position.
    pub param: usize,
    /// As Rust names it.
    pub field: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Value,
    Pointer {
        length: Length,
        access: Access,
    },
    /// A pointer whose role does not say how many structs the function reads.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Fixed(u64),
    /// The position of the parameter that holds it.
    Param(usize),
}

/// The sets that some known library numbers otherwise than `ours`.
pub fn sets<'a>(input: &'a Input<'a>, ours: Peer<'a>) -> Vec<IdSet<'a>> {
    let entries = input.annotations_of(&ours.1.library).ids.iter();
    let sets = entries.map(|(pattern, entry)| IdSet {
        pattern,
        entry,
        tables: numbering::tables(input, ours, pattern, entry),
    });
    sets.filter(|set| set.tables.iter().any(|table| !table.ids.is_empty())).collect()
}

pub fn passed<'a>(
    view: View<'a>,
    name: &str,
    function: &'a Function,
    sets: &[IdSet],
) -> Vec<PassedIds> {
    let of_set = |set: &IdSet| {
        let params = function.signature.params.iter().enumerate();
        let carriers = params.filter_map(|(param, declared)| {
            let (field, form) = match &declared.ty {
                Type::Pointer(_, to) => {
                    (id_field(view, to, set.entry)?, pointer_form(view, name, function, param))
                }
                ty => (id_field(view, ty, set.entry)?, Form::Value),
            };
            Some(Carrier { param, field, form })
        });
        let carriers = Vec::from_iter(carriers);
        (!carriers.is_empty()).then(|| PassedIds {
            pattern: set.pattern.to_owned(),
            tables: set.tables.clone(),
            carriers,
        })
    };
    sets.iter().filter_map(of_set).collect()
}

/// Rust's name for the entry's field, if `ty` is the entry's struct and the field a plain integer.
fn id_field<'a>(view: View<'a>, ty: &'a Type, entry: &Ids) -> Option<String> {
    let (found, wanted) = (view.resolve(ty)?, Type::named(&entry.ty));
    let Item::Record(record) = found.item else { return None };
    (view.resolve(&wanted)?.local_name == found.local_name).then_some(())?;
    let record = records::shape(found.view, found.name, record).ok()?;
    let field = record.fields.iter().find(|field| field.declared.as_ref() == Some(&entry.field))?;
    found.view.integer(&field.ty).map(|_| field.name.clone())
}

fn pointer_form(view: View, name: &str, function: &Function, param: usize) -> Form {
    match role(view, name, function, param) {
        Some(Role::Slice { of: Content::Elements, access, count, .. }) => {
            Form::Pointer { length: Length::Param(count), access }
        }
        Some(Role::Reference { access, length, .. }) => {
            Form::Pointer { length: Length::Fixed(length.unwrap_or(1)), access }
        }
        _ => Form::Unknown,
    }
}

/// A malformed entry is reported when the checked functions are made.
fn role(view: View, name: &str, function: &Function, param: usize) -> Option<Role> {
    let may_apply = |key: &str| key.split_once('(').is_none_or(|(own, _)| own.trim() == name);
    let entries = view.annotations.roles.as_ref()?.iter().filter(|(key, _)| may_apply(key));
    let entries = RoleTable::from_iter(entries.map(|(key, values)| (key.clone(), values.clone())));
    let roles = Roles::parse(&entries, &view.annotations.families).ok()?;
    let entry = roles.find(name, &function.signature)?.entry(&function.signature).ok()?;
    Some(entry.roles[param].clone())
}

/// Names each function whose ids cannot be translated.
pub fn warnings(releases: &[ReleaseModule]) -> Vec<String> {
    let mut all = std::collections::BTreeSet::new();
    for module in releases.iter().flat_map(|release| &release.modules) {
        for (name, definition) in module.own() {
            let passed = definition.functions().flat_map(|(_, function)| &function.symbol.ids);
            for ids in passed {
                if ids.carriers.iter().any(|carrier| carrier.form == Form::Unknown) {
                    all.insert(format!(
                        "{0}: `{name}` passes the ids `{1}` untranslated, since the length of its \
                         array is not known; give that pointer the role `in`, `in_out`, `slice` or \
                         `slice_mut` in annotations/{0}.toml",
                        module.library,
                        ids.pattern.escape_debug()
                    ));
                }
            }
        }
    }
    all.into_iter().collect()
}
