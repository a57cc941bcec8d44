//! Finds the versions that are required by the struct fields and struct versions that the code
//! uses.

use super::evidence::{Cause, Evidence, Requirement};
use super::modules::ChosenBy;
use super::values;
use crate::compat::version_constant;
use crate::model::{Api, Item, Member, Toolkit, Type, is_reserved};
use crate::reports::usage::reachable;

pub fn requirements<'a>(evidence: &Evidence<'a>, library: &'a str) -> Vec<Requirement<'a>> {
    let mut requirements = Vec::new();
    for (toolkit, api) in evidence.compiled_with(library) {
        let used = evidence.usage.of(api).filter(|(used, _)| !used.is_enumerator);
        let used = Vec::from_iter(used);
        let starts = used.iter().map(|(used, _)| ((library, used.name), ()));
        for (owner, name) in reachable(toolkit, starts).into_keys() {
            let Some(owner) = toolkit.api(owner) else { continue };
            requirements.extend(fields(evidence, toolkit, owner, name));
        }

        let Some(rule) = &evidence.annotations[library].versioned_structs else { continue };
        let functions = used.into_iter().filter(|(used, _)| matches!(used.item, Item::Function(_)));
        for (function, mention) in functions.filter(|_| may_fill_in_versions(evidence, api)) {
            for (_, name) in reachable(toolkit, [((library, function.name), ())]).into_keys() {
                let mut scopes = api.targets.into_iter().map(|target| toolkit.scope(api, target));
                let constant = scopes.find_map(|scope| version_constant(rule, scope, name));
                let Some(constant) = constant else { continue };
                let (version, _) = values::since(evidence, api, constant, constant);
                let why = format!("The call passes a struct whose version is {constant}.");
                requirements.push(
                    Requirement::new(library, Cause::Function, version, mention.clone())
                        .because(why),
                );
            }
        }
    }
    requirements
}

/// Whether the bindings may set a struct's version field for the caller, as the `checked` wrappers
/// and `versioned()` do. Code that sets the field itself names the constant, and `values.rs`
/// handles that.
fn may_fill_in_versions(evidence: &Evidence, api: &Api) -> bool {
    let modules_are_known =
        evidence.modules.iter().all(|module| module.choice.source == ChosenBy::Code);
    let uses_versioning_api =
        ["checked", "prelude", "versioned"].iter().any(|word| evidence.usage.has(word));
    evidence.is_module(api) && (uses_versioning_api || !modules_are_known)
}

/// The fields that the code uses, and that the type `name` lacked in an earlier release.
fn fields<'a>(
    evidence: &Evidence<'a>,
    toolkit: &'a Toolkit,
    api: &'a Api,
    name: &str,
) -> Vec<Requirement<'a>> {
    let mut requirements = Vec::new();
    for Member { field, .. } in members(toolkit, api, name).unwrap_or_default() {
        // The generated crate appends `_` to a field name that is a Rust keyword, as in `type_`.
        let usage = evidence.usage;
        let mention = usage.field(&field.name).or_else(|| usage.field(&format!("{}_", field.name)));
        let Some(mention) = mention.filter(|_| !is_reserved(&field.name)) else { continue };
        let mut since = api.release.minor_release();
        for (toolkit, older) in evidence.before(api) {
            let Some(members) = members(toolkit, older, name) else { break };
            if members.iter().all(|member| member.field.name != field.name) {
                let version = evidence.first_seen_in(&api.library, since);
                let why = format!(
                    "{name} gained a field of this name in {since}. The code uses that type, so \
                     this is assumed to be that field."
                );
                requirements.push(
                    Requirement::new(&api.library, Cause::Field, version, mention).guessed(why),
                );
                break;
            }
            since = older.release.minor_release();
        }
    }
    requirements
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
