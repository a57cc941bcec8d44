//! Decides what each library's `prelude` re-exports: the types, the constants and the `checked`
//! wrappers. Like the other submodules, a prelude lists only what differs from the previous
//! release.

use super::{
    Definition, Module, Namespace, Prelude, ReleaseModule, Shape, TargetsByName, inherit,
    merge_targets, without,
};
use crate::common::parallel;
use crate::model::TargetSet;
use crate::rust::names;

pub fn fill(releases: &mut [ReleaseModule]) {
    parallel::for_each(inherit::chains(releases), |mut chain| {
        let name = names::unique("prelude", |name| {
            chain.iter().any(|module| {
                module.definitions.keys().any(|item| module.rust_names.of(item) == name)
            })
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
    let functions = checked.map(|submodule| submodule.contents.names()).unwrap_or_default();
    // A name that the prelude imports from the library's module needs no hiding here. The import
    // also brings in that module's private item, which shadows the old name in the other namespace
    // (types or values).
    let dropped = [Namespace::Type, Namespace::Value].map(|namespace| {
        let mut lost = base.map(|base| lost(base, module, namespace)).unwrap_or_default();
        if namespace == Namespace::Value {
            let gone = checked.iter().flat_map(|submodule| &submodule.dropped);
            let all = lost.iter().chain(gone).map(|(name, &on)| (name.as_str(), on));
            lost = without(&merge_targets(all), &functions);
        }
        (namespace, without(&lost, &items))
    });
    let is_same =
        [&items, &functions, &dropped[0].1, &dropped[1].1].iter().all(|names| names.is_empty());
    let prelude = Prelude { name: name.to_owned(), items, functions, dropped: dropped.into() };
    (base.is_none() || !is_same).then_some(prelude)
}

/// The types and constants of the previous release, `base`, that `module` has removed or turned
/// into functions.
fn lost(base: &Module, module: &Module, namespace: Namespace) -> TargetsByName {
    let [before, now] = [base, module].map(|module| {
        let all = module.definitions.iter().map(|(name, definition)| (name.as_str(), definition));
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
    let is_item = |shape: &Shape| !matches!(shape, Shape::Function(_)) && is_wanted(shape);
    let each = definitions.map(|(name, definition)| (name, definition.targets_where(is_item)));
    merge_targets(each.filter(|(_, targets)| !targets.is_empty()))
}
