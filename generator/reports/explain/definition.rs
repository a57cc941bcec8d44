//! Prints a declaration's definition in one release.

use indexmap::IndexSet;

use crate::model::snapshot::value_text;
use crate::model::{Api, Constant, Item, Member, PerTarget, Record, Scope, Toolkit, Type};
use crate::reports::diff::platforms;

/// The item's name, and the names of its [`parts`] on any target.
pub fn family<'a>(api: &'a Api, name: &'a str) -> IndexSet<&'a str> {
    let (mut family, mut next) = (IndexSet::from([name]), 0);
    while let Some(&name) = family.get_index(next) {
        let variants = api.items.get(name).into_iter().flat_map(|it| it.values());
        family.extend(variants.flat_map(|item| parts(name, item)));
        next += 1;
    }
    family
}

/// The items that complete the definition of `name`: a typedef's underlying type, and a record's
/// unnamed nested types.
fn parts<'a>(name: &str, item: &'a Item) -> Vec<&'a str> {
    match item {
        Item::Typedef(Type::Named(target)) => vec![target],
        Item::Record(record) => {
            let is_inner = |it: &&str| {
                let field = it.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
                record.fields.iter().any(|it| Some(it.name.as_str()) == field)
            };
            item.references().into_iter().filter(is_inner).collect()
        }
        _ => Vec::new(),
    }
}

/// The lines that define the item or enumerator `name`. A definition that only some targets have is
/// preceded by a list of those targets.
pub fn lines(toolkit: &Toolkit, api: &Api, name: &str) -> Vec<String> {
    let on = |target| {
        let scope = toolkit.scope(api, target);
        let anonymous = scope.anonymous_records();
        let named = family(api, name).into_iter().filter(|it| !anonymous.contains(it));
        let lines = named.flat_map(|it| item(scope, it)).chain(enumerator(scope, name));
        (target.into(), Vec::from_iter(lines))
    };
    let all: PerTarget<_> = api.targets.into_iter().map(on).filter(|it| !it.1.is_empty()).collect();
    let mut lines = Vec::new();
    for (targets, own) in all.variants() {
        lines.extend((targets != api.targets).then(|| format!("On {}:", platforms(targets))));
        lines.extend_from_slice(own);
    }
    lines
}

fn enumerator(scope: Scope, name: &str) -> Option<String> {
    scope.api.on(scope.target).find_map(|(parent, item)| {
        let Item::Enum(it) = item else { return None };
        let value = it.enumerators.iter().find(|it| it.name == name)?.value;
        Some(format!("enumerator {parent}::{name} = {value}"))
    })
}

fn item<'a>(scope: Scope<'a>, name: &'a str) -> Vec<String> {
    let Some(item) = scope.item(name) else { return Vec::new() };
    let tag = item.tag().filter(|tag| *tag != name).map(|tag| format!(", tag {tag}"));
    let tag = tag.unwrap_or_default();
    let (head, members) = match item {
        Item::Constant(Constant { ty, value }) => {
            let ty = ty.as_ref().map(|ty| format!(": {ty}")).unwrap_or_default();
            (format!("constant {name}{ty} = {}", value_text(value)), Vec::new())
        }
        Item::Enum(it) => {
            let values = it.enumerators.iter().map(|it| format!("{} = {}", it.name, it.value));
            (format!("enum {name}, size {}{tag}", it.size), values.collect())
        }
        Item::Function(it) => {
            let deprecated = if it.deprecated { ", deprecated" } else { "" };
            (format!("function {name}{}{deprecated}", it.signature), Vec::new())
        }
        Item::Record(Record { kind, size, align, .. }) => {
            let mut members = scope.members(name);
            members.sort_by_key(|member| member.offset);
            let head = format!("{} {name}, size {size}, alignment {align}{tag}", kind.keyword());
            (head, members.iter().map(field).collect())
        }
        Item::Typedef(ty) => (format!("typedef {name} = {ty}"), Vec::new()),
        Item::Handle { .. } => (format!("handle {name}{tag}"), Vec::new()),
        Item::Opaque { .. } => (format!("opaque struct {name}{tag}"), Vec::new()),
        Item::Import { library } => (format!("{name} is a type of {library}"), Vec::new()),
        Item::Skipped { reason } => (format!("{name} is not bound: {reason}"), Vec::new()),
    };
    [head].into_iter().chain(members.into_iter().map(|it| format!("    {it}"))).collect()
}

fn field(Member { field, offset, .. }: &Member) -> String {
    let bits = field.bits.map(|bits| format!(", bits {}", bits.range_text()));
    format!("{}: {} at {offset}{}", field.name, field.ty, bits.unwrap_or_default())
}
