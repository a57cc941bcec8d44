//! Adds the `checked` wrappers to each library's module in each release, following the `[roles]`
//! table of the library's annotations.
//!
//! A parameter's role is never guessed: a function without a `[roles]` entry gets no wrapper, and
//! is named in a warning.

mod calls;
mod docs;
mod ids;
mod plan;
mod problems;
mod safety;

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::view::View;
use super::{
    CheckedFunction, Input, Module, ReleaseModule, TargetsByName, merge_targets, platform,
    submodules, without,
};
use crate::common::parallel;
use crate::model::{Item, Toolkit};
use crate::project::annotations::roles::{RoleMatch, Roles};
use crate::project::manifest::Manifest;
use plan::{CheckedPlanner, NotInRelease};
use problems::RoleProblems;

/// Adds the `checked` submodule to each library that has a `[roles]` table, and returns the
/// warnings.
pub fn fill(input: &Input, releases: &mut [ReleaseModule]) -> Result<Vec<String>> {
    let mut by_library: HashMap<String, Vec<(&Toolkit, &mut Module)>> = HashMap::new();
    for (release, toolkit) in releases.iter_mut().zip(input.toolkits) {
        for module in &mut release.modules {
            by_library.entry(module.library.clone()).or_default().push((toolkit, module));
        }
    }
    let libraries = input.libraries().filter_map(|name| Some((name, by_library.remove(name)?)));
    let warnings = parallel::try_map(libraries, |(name, modules)| {
        let context = || format!("cannot use [roles] of annotations/{name}.toml");
        library(input, name, modules).with_context(context)
    });
    Ok(warnings?.concat())
}

/// `modules` has the library's module in each release, oldest first.
fn library(
    input: &Input,
    library: &str,
    modules: Vec<(&Toolkit, &mut Module)>,
) -> Result<Vec<String>> {
    let annotations = input.annotations_of(library);
    let Some(table) = &annotations.roles else { return Ok(Vec::new()) };
    let roles = Roles::parse(table, &annotations.families)?;
    let (mut problems, mut before) = (RoleProblems::default(), TargetsByName::new());
    for (toolkit, module) in modules {
        if module.base.is_none() {
            before.clear();
        }
        let all = functions(input, toolkit, module, &roles, &mut problems)?;
        let offered =
            merge_targets(all.iter().map(|checked| (checked.name.as_str(), checked.targets)));
        let expected = before.iter().map(|(name, &targets)| (&**name, targets & module.targets));
        let dropped = without(&merge_targets(expected), &offered);
        let own =
            all.into_iter().filter(|checked| !is_inherited(checked, module, &before)).collect();
        submodules::add_checked(module, own, &dropped);
        before = offered;
    }
    let is_newer = input.toolkits.last().map(|toolkit| toolkit.release)
        > Manifest::embedded()?.releases.last().copied();
    Ok(problems.warnings(library, annotations, is_newer))
}

/// Whether the wrapper can be re-exported from the previous release. That requires its raw function
/// and everything that its `[roles]` entry names, such as an enum, to be re-exported too.
fn is_inherited(function: &CheckedFunction, module: &Module, before: &TargetsByName) -> bool {
    let mut used = [&function.name].into_iter().chain(&function.imports).chain(&function.sources);
    before.get(&function.name).is_some_and(|&targets| (function.targets - targets).is_empty())
        && used.all(|name| module.inherits(name))
}

fn functions(
    input: &Input,
    toolkit: &Toolkit,
    module: &Module,
    roles: &Roles,
    problems: &mut RoleProblems,
) -> Result<Vec<CheckedFunction>> {
    let mut all = Vec::new();
    let Some(api) = toolkit.api(&module.library) else { return Ok(all) };
    for (name, definition) in &module.definitions {
        for (targets, function) in definition.functions() {
            let declared_on = (targets & api.targets).first();
            let target =
                declared_on.or_else(|| platform::substitute_target(targets.first()?, api.targets));
            let Some(target) = target.filter(|_| !function.signature.variadic) else { continue };
            let view = View::new(input, toolkit.scope(api, target));
            // `declared` has the header's parameter names, whereas `function` has the Rust ones.
            let Some(Item::Function(declared)) = view.item(name) else { continue };
            let Some(found) = roles.find(name, &function.signature) else {
                problems.propose(name, &declared.signature);
                continue;
            };
            let planned = found.entry(&declared.signature).and_then(|entry| {
                CheckedPlanner::new(view, module, targets, function, &entry).plan(name)
            });
            match (planned, found) {
                (Ok(checked), _) => {
                    problems.usable(name);
                    all.push(checked);
                }
                (Err(error), RoleMatch::Family(family)) => {
                    problems.family_mismatch(&family.key, name, api.release, &error);
                }
                (Err(error), _) if error.is::<NotInRelease>() => {
                    problems.unusable(name, api.release, &error)
                }
                (Err(error), _) => return Err(error.context(format!("in the entry for `{name}`"))),
            }
        }
    }
    Ok(all)
}
