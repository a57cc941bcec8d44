//! Decides what each library's `prelude` re-exports: the types, the constants and the checked
//! functions. Like the other submodules, it names only what differs from the earlier release's.

use rayon::prelude::*;

use super::{
    Definition, Module, Namespace, Prelude, ReleaseModule, Shape, TargetsByName, inherit,
    merge_targets, without,
};
use crate::model::TargetSet;
use crate::rust::names;

pub fn fill(releases: &mut [ReleaseModule]) {
    inherit::chains(releases).into_par_iter().for_each(|mut chain| {
        let name = names::unique("prelude", |name| {
            chain.iter().any(|it| it.definitions.keys().any(|item| it.rust_names.of(item) == name))
        });
        for index in 0..chain.len() {
            let base = chain[..index].last().map(|base| &**base);
            chain[index].prelude = prelude(&name, chain[index], base);
        }
    });
}

fn prelude(name: &str, module: &Module, base: Option<&Module>) -> Option<Prelude> {
    let items = items(module.own(), |_| true);
    let checked = module.checked();
    let functions = checked.map(|it| it.contents.names()).unwrap_or_default();
    // Importing a name also imports the private item that hides its namesake.
    let dropped = [Namespace::Type, Namespace::Value].map(|namespace| {
        let mut lost = base.map(|base| lost(base, module, namespace)).unwrap_or_default();
        if namespace == Namespace::Value {
            let gone = checked.iter().flat_map(|it| &it.dropped);
            let all = lost.iter().chain(gone).map(|(name, &on)| (name.as_str(), on));
            lost = without(&merge_targets(all), &functions);
        }
        (namespace, without(&lost, &items))
    });
    let is_same = [&items, &functions, &dropped[0].1, &dropped[1].1].iter().all(|it| it.is_empty());
    let prelude = Prelude { name: name.to_owned(), items, functions, dropped: dropped.into() };
    (base.is_none() || !is_same).then_some(prelude)
}

/// The types and constants of `base` that `module` lacks, or has as functions.
fn lost(base: &Module, module: &Module, namespace: Namespace) -> TargetsByName {
    let [before, now] = [base, module].map(|it| {
        let all = it.definitions.iter().map(|(name, definition)| (name.as_str(), definition));
        items(all, |shape| shape.occupies(namespace))
    });
    let elsewhere = TargetSet::ALL - module.targets;
    let elsewhere = merge_targets(before.keys().map(|name| (name.as_str(), elsewhere)));
    without(&without(&before, &now), &elsewhere)
}

fn items<'a>(
    definitions: impl Iterator<Item = (&'a str, &'a Definition)>,
    is_wanted: impl Fn(&Shape) -> bool,
) -> TargetsByName {
    let each = definitions.flat_map(|(name, it)| it.shapes.variants().map(move |it| (name, it)));
    let each = each.filter(|(_, (_, it))| !matches!(it, Shape::Function(_)) && is_wanted(it));
    merge_targets(each.map(|(name, (targets, _))| (name, targets)))
}
