//! Lists the generated crate's public API as facts, such as a function's signature. `reports::bump`
//! compares two such listings to find the version bump.
//!
//! Facts are worded so that a change that can break a program removes a fact, and a compatible
//! change only adds facts. All fields of a struct are therefore one fact, while each value of an
//! enum is a separate fact.

mod checked;
mod items;
mod text;
mod typed;
mod unions;

use std::collections::BTreeMap;

use super::definitions::Modules;
use super::{Crate, Input, Module};
use crate::common::parallel;
use crate::model::surface::{Availability, Fact, Facts, Surface};
use crate::model::{MinorRelease, TargetSet, Toolkit};
use text::has;

pub fn list(input: &Input, lowered: &Crate) -> Surface {
    let modules = Modules::of(&lowered.releases);
    let libraries = parallel::map(input.libraries(), |library| {
        let releases = lowered.releases.iter().zip(input.toolkits);
        let views = releases.filter_map(|(release, toolkit)| {
            let module = modules.get(release.version, library)?;
            Some(PublicModule { module, toolkit, targets: module.targets & release.targets })
        });
        (library.to_owned(), library_facts(input, &modules, &Vec::from_iter(views)))
    });
    Surface(libraries.into_iter().collect())
}

/// A library's module, with the targets on which it is public.
struct PublicModule<'a> {
    module: &'a Module,
    toolkit: &'a Toolkit,
    targets: TargetSet,
}

/// `releases` come oldest first.
fn library_facts(input: &Input, modules: &Modules, releases: &[PublicModule]) -> Facts {
    let mut facts = Facts::new();
    let mut add = |fact: Fact, targets: TargetSet, exposed_in: &[&PublicModule]| {
        let visible =
            exposed_in.iter().map(|public| (public.module.release, targets & public.targets));
        let mut visible = visible.filter(|(_, targets)| !targets.is_empty()).peekable();
        if visible.peek().is_some() {
            let availability: &mut Availability = facts.entry(fact).or_default();
            for (release, targets) in visible {
                let known = availability.entry(release).or_default();
                *known = *known | targets;
            }
        }
    };

    // Most definitions are re-exported by many releases, so their facts are computed once for all
    // those releases.
    let mut exposed_in: BTreeMap<(&str, MinorRelease), Vec<&PublicModule>> = BTreeMap::new();
    for public in releases {
        for (name, definition) in &public.module.definitions {
            exposed_in.entry((name, definition.origin)).or_default().push(public);
        }
    }
    for ((name, _), exposed_in) in &exposed_in {
        let module = exposed_in[0].module;
        let is_counter = input.annotations_of(&module.library).counters.contains_key(*name);
        for defined in modules.resolve(module, name, TargetSet::ALL) {
            for (targets, fact) in items::facts(module.rust_names.of(name), &defined, is_counter) {
                add(fact, targets, exposed_in);
            }
        }
    }

    let mut inherited = Vec::new();
    for public in releases {
        let PublicModule { module, toolkit, .. } = public;
        let own = [
            module_facts(input, modules, module),
            typed::facts(module),
            unions::facts(modules, module, toolkit),
        ];
        for (targets, fact) in own.into_iter().flatten() {
            add(fact, targets, &[public]);
        }
        inherited = checked::facts(module, inherited);
        for (targets, fact) in &inherited {
            add(fact.clone(), *targets, &[public]);
        }
    }
    facts
}

/// The public API facts of the items that no header declares, such as `LIBRARY` and the submodules.
fn module_facts(input: &Input, modules: &Modules, module: &Module) -> Vec<(TargetSet, Fact)> {
    let mut everywhere = vec![has("LIBRARY", "static")];
    everywhere.extend(module.has_includes.then(|| has("include_dirs", "fn")));
    everywhere.extend(module.has_per_thread.then(|| has("per_thread", "mod")));
    let mut lineage = modules.lineage(module);
    let prelude = lineage.find_map(|module| module.prelude.as_ref());
    everywhere.extend(prelude.map(|prelude| has(&prelude.name, "mod")));
    let has_checked = modules.lineage(module).any(|module| module.checked().is_some());
    everywhere.extend(has_checked.then(|| has("checked", "mod")));
    let aliases = module.aliases.iter();
    everywhere.extend(aliases.map(|name| has(name, format!("use {}", module.rust_names.of(name)))));

    let load = &input.manifest.libraries[&module.library].load;
    let homes = load.homes.iter().map(|variable| format!("is found through {variable:?}"));
    everywhere.extend(homes.map(|text| has("LIBRARY", text)));
    let mut facts = Vec::from_iter(everywhere.into_iter().map(|fact| (TargetSet::ALL, fact)));
    for (targets, files) in [(TargetSet::LINUX, &load.linux), (TargetSet::WINDOWS, &load.windows)] {
        let files = files.get(&module.release.major).into_iter().flatten();
        facts.extend(files.map(|file| (targets, has("LIBRARY", format!("loads {file:?}")))));
    }
    facts
}
