//! Dates what the code passes inside structs: the fields that it uses, and a struct's version.

use super::context::{Context, Kind, Need};
use super::modules::Source;
use super::values;
use crate::model::{Api, Item, Member, Toolkit, Type, is_reserved};
use crate::reports::usage::reachable;

pub fn needs<'a>(context: &Context<'a>, library: &'a str) -> Vec<Need<'a>> {
    let mut needs = Vec::new();
    for (toolkit, api) in context.compiled_with(library) {
        let used = context.usage.of(api).filter(|(used, _)| !used.is_enumerator);
        let used = Vec::from_iter(used);
        let starts = used.iter().map(|(used, _)| ((library, used.name), ()));
        for (owner, name) in reachable(toolkit, starts).into_keys() {
            let Some(owner) = toolkit.api(owner) else { continue };
            needs.extend(fields(context, toolkit, owner, name));
        }

        let Some(rule) = &context.annotations[library].versioned_structs else { continue };
        let functions = used.into_iter().filter(|(used, _)| matches!(used.item, Item::Function(_)));
        for (function, mention) in functions.filter(|_| may_fill_in_versions(context, api)) {
            for (_, name) in reachable(toolkit, [((library, function.name), ())]).into_keys() {
                let listed = rule.constants.get(name).map(String::as_str);
                let Some(constant) = listed.or(name.strip_suffix(&rule.suffix)) else { continue };
                let item = api.items.get(constant).and_then(|variants| variants.first());
                if matches!(item, Some(Item::Constant(_))) {
                    let (floor, _) = values::since(context, api, constant, constant);
                    let why = format!("It sends the struct version {constant}.");
                    needs.push(
                        Need::new(library, Kind::Function, floor, mention.clone()).because(why),
                    );
                }
            }
        }
    }
    needs
}

/// A checked function and `versioned()` fill in a struct's version. Code that does so itself names
/// the constant, which is dated like any other.
fn may_fill_in_versions(context: &Context, api: &Api) -> bool {
    let is_visible = context.modules.iter().all(|module| module.choice.source == Source::Code);
    let names_a_way =
        ["checked", "prelude", "versioned"].iter().any(|word| context.usage.has(word));
    context.is_module(api) && (names_a_way || !is_visible)
}

/// The fields that the code uses, and that the type `name` lacked in an earlier release.
fn fields<'a>(
    context: &Context<'a>,
    toolkit: &'a Toolkit,
    api: &'a Api,
    name: &str,
) -> Vec<Need<'a>> {
    let mut needs = Vec::new();
    for Member { field, .. } in members(toolkit, api, name).unwrap_or_default() {
        // Our crate writes a keyword as `type_`.
        let usage = context.usage;
        let mention = usage.field(&field.name).or_else(|| usage.field(&format!("{}_", field.name)));
        let Some(mention) = mention.filter(|_| !is_reserved(&field.name)) else { continue };
        let mut since = api.release.minor_release();
        for (toolkit, older) in context.before(api) {
            let Some(members) = members(toolkit, older, name) else { break };
            if members.iter().all(|member| member.field.name != field.name) {
                let floor = context.dated(&api.library, since);
                let why = format!(
                    "{name} gained a field of this name in {since}. The code reaches that type, so \
                     this is taken to be its field."
                );
                needs.push(Need::new(&api.library, Kind::Field, floor, mention).guessed(why));
                break;
            }
            since = older.release.minor_release();
        }
    }
    needs
}

/// The fields of the struct or union that `name` stands for, on all targets.
fn members<'a>(toolkit: &'a Toolkit, api: &'a Api, name: &str) -> Option<Vec<Member<'a>>> {
    let mut all = None;
    for (targets, item) in api.items.get(name)?.variants() {
        let scope = toolkit.scope(api, targets.first()?);
        let (scope, record) = match item {
            Item::Record(_) => (scope, api.items.get_key_value(name)?.0.as_str()),
            Item::Typedef(ty @ Type::Named(_)) => {
                let resolved = scope.of(ty).resolve();
                (resolved.scope, resolved.name()?)
            }
            _ => continue,
        };
        all.get_or_insert_with(Vec::new).extend(scope.members(record));
    }
    all
}
