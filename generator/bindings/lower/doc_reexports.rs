//! Lists by name, for rustdoc, everything that a library's module re-exports from the previous
//! release.
//!
//! Rustdoc expands a glob import without checking which names the module shadows, so it would show
//! removed items and the older definition of a redefined item. It therefore gets explicit
//! re-exports instead. Most items never change in a later release, and are listed only once, under
//! the release that defines them.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    InheritedPage, Module, NameList, ReleaseModule, Submodule, SubmoduleItems, TargetsByName,
    inherit, merge_targets, without,
};
use crate::common::parallel;

/// Item names, keyed by the path of the submodule whose rustdoc page shows them. The empty path is
/// the library's module.
type Pages = BTreeMap<&'static str, TargetsByName>;

pub fn fill(releases: &mut [ReleaseModule]) {
    parallel::for_each(inherit::chains(releases), |mut chain| {
        let mut shown = Pages::new();
        let inherited =
            Vec::from_iter(chain.iter().map(|module| inherited_names(module, &mut shown)));
        for index in 0..chain.len() {
            chain[index].inherited.stable = stable(chain[index], &inherited[index + 1..]);
            let page =
                |(&path, names): (&&'static str, _)| (path, page(path, names, &chain[..index]));
            let mut pages = BTreeMap::from_iter(inherited[index].iter().map(page));
            let own = non_header_names(chain[index]);
            let earlier = BTreeSet::from_iter(
                chain[..index].iter().flat_map(|module| non_header_names(module)),
            );
            pages.entry("").or_default().non_header_names =
                earlier.difference(&own).cloned().collect();
            chain[index].inherited.pages = pages;
        }
    });
}

/// Returns the names that `module` re-exports from the previous release. `shown` has the names on
/// the previous release's rustdoc pages, and is updated to the names on the pages of `module`.
fn inherited_names(module: &Module, shown: &mut Pages) -> Pages {
    let older =
        module.definitions.iter().filter(|(_, definition)| definition.origin != module.release);
    let root =
        merge_targets(older.map(|(name, definition)| (name.as_str(), definition.shapes.targets())));
    let mut kept = shown.clone();
    // The `symbols` modules list no items in the documentation.
    let has_page = |sub: &&Submodule| !matches!(sub.contents, SubmoduleItems::Symbols(_));
    for submodule in module.submodules.iter().filter(has_page) {
        let (path, own) = (submodule.path(), submodule.contents.names());
        let before = shown.remove(path).unwrap_or_default();
        let hidden = [&own, &submodule.reexports, &submodule.dropped];
        let left = hidden.into_iter().fold(before, |left, hidden| without(&left, hidden));
        shown.insert(
            path,
            merge_targets(left.iter().chain(&own).map(|(name, &on)| (name.as_str(), on))),
        );
        kept.insert(path, left);
    }
    kept.insert("", root);
    kept
}

/// The names that the library's module defines in addition to the header's items.
fn non_header_names(module: &Module) -> BTreeSet<String> {
    let submodules =
        module.submodules.iter().map(Submodule::path).filter(|path| !path.contains('/'));
    let loader = [Some("LIBRARY"), module.has_includes.then_some("include_dirs")];
    let loader = loader.into_iter().flatten().filter(|_| module.base.is_none());
    let prelude = module.prelude.as_ref().map(|prelude| prelude.name.clone());
    let typed = module.defines_typed.then_some("typed");
    submodules.chain(typed).chain(loader).map(str::to_owned).chain(prelude).collect()
}

/// The items that `module` defines and that all later releases re-export unchanged. `later` has the
/// re-exported names of each later release.
fn stable(module: &Module, later: &[Pages]) -> BTreeMap<NameList, TargetsByName> {
    let mut lists: BTreeMap<NameList, TargetsByName> = BTreeMap::new();
    for (name, definition) in module.own().filter(|_| !later.is_empty()) {
        let is_function = definition.functions().next().is_some();
        let list = if is_function { NameList::Functions } else { NameList::Items };
        let targets = definition.shapes.targets();
        let mut pages = later.iter().flatten().filter(|(path, _)| list.is_on(path));
        if pages.all(|(_, names)| names.get(name) == Some(&targets)) {
            lists.entry(list).or_default().insert(name.to_owned(), targets);
        }
    }
    lists
}

fn page(path: &str, names: &TargetsByName, earlier: &[&mut Module]) -> InheritedPage {
    let mut page = InheritedPage { names: names.clone(), ..InheritedPage::default() };
    for module in earlier {
        for (&list, stable) in module.inherited.stable.iter().filter(|(list, _)| list.is_on(path)) {
            page.lists.entry(list).or_default().push(module.release);
            page.names.retain(|name, _| !stable.contains_key(name));
        }
    }
    page
}

impl NameList {
    /// Whether the rustdoc page of the submodule at `path` shows the names in this list. A
    /// `per_thread` submodule shows only the few functions that depend on the default stream, so it
    /// uses no list.
    fn is_on(self, path: &str) -> bool {
        path.is_empty() || self == Self::Functions && !path.ends_with("per_thread")
    }
}
