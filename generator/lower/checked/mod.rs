//! Gives each module its `checked` functions, by the `[roles]` of its annotations.
//!
//! A role is never guessed: a function without an entry is left out, and named in a warning.

mod calls;
mod docs;
mod ir;
mod plan;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::view::View;
use super::{Input, Module, Names, ReleaseModule, platform, submodules};
use crate::model::{Item, Signature, Toolkit};
use crate::project::annotations::roles::{self, Roles};
pub use ir::*;
use plan::{Missing, Planner};

/// What one library's table lacks.
#[derive(Default)]
struct Gaps {
    /// Entries to paste, by name and types.
    proposed: BTreeMap<String, String>,
    unusable: Vec<String>,
}

/// Gives every module of a library with roles its `checked`. Returns the warnings.
pub fn fill(input: &Input, releases: &mut [ReleaseModule]) -> Result<Vec<String>> {
    let mut by_library: HashMap<String, Vec<(&Toolkit, &mut Module)>> = HashMap::new();
    for (release, toolkit) in releases.iter_mut().zip(input.toolkits) {
        for module in &mut release.modules {
            by_library.entry(module.library.clone()).or_default().push((toolkit, module));
        }
    }
    let libraries: Vec<_> =
        input.libraries().filter_map(|name| Some((name, by_library.remove(name)?))).collect();
    let warnings: Vec<Result<Vec<String>>> = libraries
        .into_par_iter()
        .map(|(name, modules)| {
            library(input, name, modules)
                .with_context(|| format!("cannot use [roles] of annotations/{name}.toml"))
        })
        .collect();
    Ok(warnings.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

/// `modules` come oldest first.
fn library(
    input: &Input,
    library: &str,
    modules: Vec<(&Toolkit, &mut Module)>,
) -> Result<Vec<String>> {
    let Some(table) = &input.annotations_of(library).roles else { return Ok(Vec::new()) };
    let roles = Roles::parse(table)?;
    let (mut gaps, mut before) = (Gaps::default(), Names::new());
    for (toolkit, module) in modules {
        if module.base.is_none() {
            before.clear();
        }
        let all = functions(input, toolkit, module, &roles, &mut gaps)?;
        let offered = submodules::collect(all.iter().map(|it| (it.name.as_str(), it.targets)));
        let lost = before.iter().map(|(name, &targets)| {
            let kept = offered.get(name).copied().unwrap_or_default();
            (name.clone(), (targets & module.targets) - kept)
        });
        let dropped = lost.filter(|(_, targets)| !targets.is_empty()).collect();
        let own = all.into_iter().filter(|it| !is_inherited(it, module, &before)).collect();
        submodules::add_checked(module, own, &dropped);
        before = offered;
    }
    Ok(gaps.warnings(library))
}

/// The raw function may be the earlier release's while an enum that a role names is not.
fn is_inherited(function: &Checked, module: &Module, before: &Names) -> bool {
    let is_old = |name| module.definitions.get(name).is_some_and(|it| it.origin != module.release);
    before.get(&function.name).is_some_and(|&targets| (function.targets - targets).is_empty())
        && [&function.name]
            .into_iter()
            .chain(&function.imports)
            .chain(&function.sources)
            .all(is_old)
}

fn functions(
    input: &Input,
    toolkit: &Toolkit,
    module: &Module,
    roles: &Roles,
    gaps: &mut Gaps,
) -> Result<Vec<Checked>> {
    let mut all = Vec::new();
    let Some(api) = toolkit.api(&module.library) else { return Ok(all) };
    for (name, definition) in &module.definitions {
        for (targets, function) in definition.functions() {
            let declared_on = (targets & api.targets).first();
            let target = declared_on.or_else(|| platform::stand_in(targets.first()?, api.targets));
            let Some(target) = target.filter(|_| !function.signature.variadic) else { continue };
            let view = View::new(input, toolkit.scope(api, target));
            let Some(entry) = roles.get(name, &function.signature) else {
                if let Some(Item::Function(declared)) = view.item(name) {
                    gaps.propose(name, &declared.signature);
                }
                continue;
            };
            match Planner::new(view, module, targets, function, entry).plan(name) {
                Ok(checked) => all.push(checked),
                Err(error) if error.is::<Missing>() => {
                    gaps.unusable.push(format!("`{name}` in {}: {error}", api.release));
                }
                Err(error) => return Err(error.context(format!("in the entry for `{name}`"))),
            }
        }
    }
    Ok(all)
}

impl Gaps {
    /// Once for each list of types, whatever the releases call the parameters.
    fn propose(&mut self, name: &str, signature: &Signature) {
        let types: Vec<String> = signature.types().map(ToString::to_string).collect();
        let key = format!("{name}({}", types.join(","));
        self.proposed.entry(key).or_insert_with(|| roles::propose(name, signature));
    }

    fn warnings(mut self, library: &str) -> Vec<String> {
        self.unusable.dedup();
        let file = format!("annotations/{library}.toml");
        let lines: String = self.proposed.values().map(|line| format!("\n{line}")).collect();
        let proposed = (!lines.is_empty()).then(|| {
            format!(
                "these functions have no `checked` form yet. Paste them under [roles] in {file}, \
                 and give each pointer the role that its documentation calls for:{lines}"
            )
        });
        let unusable = self.unusable.iter().map(|reason| {
            format!("no `checked` form for {reason}; correct its entry under [roles] in {file}")
        });
        proposed.into_iter().chain(unusable).collect()
    }
}
