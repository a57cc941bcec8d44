//! Finds the arguments that contain an id: a constant that is listed under `[ids]` in the
//! annotations, because library versions number it differently. The generated function translates
//! each id for the loaded library, and `compat` decides which numbers need translating.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::view::View;
use super::{Carrier, Form, Length, Module, PassedIds, ReleaseModule, records};
use crate::compat::{Catalog, IdSet, Numbering};
use crate::model::{Function, Item, Type};
use crate::project::annotations::Ids;
use crate::project::annotations::roles::{Content, Role, RoleTable, Roles};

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

/// The Rust name of the integer field that holds the id, if `ty` is the struct that the `[ids]`
/// entry names.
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

/// A malformed `[roles]` entry is ignored here, because it is reported when the `checked` wrappers
/// are generated.
fn role(view: View, name: &str, function: &Function, param: usize) -> Option<Role> {
    let may_apply = |key: &str| key.split_once('(').is_none_or(|(own, _)| own.trim() == name);
    let entries = view.annotations.roles.as_ref()?.iter().filter(|(key, _)| may_apply(key));
    let entries = RoleTable::from_iter(entries.map(|(key, values)| (key.clone(), values.clone())));
    let roles = Roles::parse(&entries, &view.annotations.families).ok()?;
    let entry = roles.find(name, &function.signature)?.entry(&function.signature).ok()?;
    Some(entry.roles[param].clone())
}

/// Returns a warning for each function whose `[ids]` constants cannot be translated to the loaded
/// library's numbers.
pub fn warnings(releases: &[ReleaseModule]) -> Vec<String> {
    let mut all = BTreeSet::new();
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

/// Adds a note to the documentation of each renumbered constant, with the constant's number in each
/// CUDA release.
pub fn document(catalog: &Catalog, module: &mut Module) {
    for pattern in catalog.annotations_of(&module.library).ids.keys() {
        let Numbering { releases, renumbered } = Numbering::new(catalog, &module.library, pattern);
        for name in renumbered {
            let Some(constant) = module.definitions.get_mut(name) else { continue };
            if constant.origin != module.release {
                continue;
            }
            let numbers: Vec<_> = (releases.iter())
                .filter_map(|(release, numbers)| Some((release, numbers.get(name)?)))
                .collect();
            let runs = numbers.chunk_by(|(_, a), (_, b)| a == b).map(|run| match run {
                [(first, number), .., (last, _)] => format!("{number} in {first} to {last}"),
                _ => format!("{} in {}", run[0].1, run[0].0),
            });
            let gap = if constant.docs.is_empty() { "" } else { "\n\n" };
            let _ = write!(
                constant.docs,
                "{gap}**Renumbered** between CUDA releases: {}. Each function of this module translates \
                 the number for the loaded library, and fails if that library lacks the constant. \
                 So take the constant and the function from the same module.",
                Vec::from_iter(runs).join(", ")
            );
        }
    }
}
