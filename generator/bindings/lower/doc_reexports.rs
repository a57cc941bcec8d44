//! Names, for rustdoc, all that each module inherits.
//!
//! Rustdoc reads a glob from the source, without asking what it hides. It would show a redefined
//! item's older definition, and items that were dropped. So it is given each name instead. Those
//! that no later release changes, which is nearly all, are listed once, for the release that
//! defines them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{
    InheritedPage, Module, NameList, ReleaseModule, SubmoduleItems, TargetsByName, inherit,
    merge_targets, without,
};

/// Names by the path of the page that shows them.
type Pages = BTreeMap<&'static str, TargetsByName>;

pub fn fill(releases: &mut [ReleaseModule]) {
    inherit::chains(releases).into_par_iter().for_each(|mut chain| {
        let mut shown = Pages::new();
        let inherited =
            Vec::from_iter(chain.iter().map(|module| inherited_names(module, &mut shown)));
        for index in 0..chain.len() {
            chain[index].inherited.stable = stable(chain[index], &inherited[index + 1..]);
            let page =
                |(&path, names): (&&'static str, _)| (path, page(path, names, &chain[..index]));
            let mut pages = BTreeMap::from_iter(inherited[index].iter().map(page));
            let own = non_header_names(chain[index]);
            let earlier =
                BTreeSet::from_iter(chain[..index].iter().flat_map(|it| non_header_names(it)));
            pages.entry("").or_default().non_header_names =
                earlier.difference(&own).cloned().collect();
            chain[index].inherited.pages = pages;
        }
    });
}

/// What the module keeps of `shown`, which then becomes all that the module shows.
fn inherited_names(module: &Module, shown: &mut Pages) -> Pages {
    let older = module.definitions.iter().filter(|(_, it)| it.origin != module.release);
    let root = merge_targets(older.map(|(name, it)| (name.as_str(), it.shapes.targets())));
    let mut kept = shown.clone();
    // The symbols have no pages.
    for submodule in
        module.submodules.iter().filter(|it| !matches!(it.contents, SubmoduleItems::Symbols(_)))
    {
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

/// What the library's module defines beside the header's items.
fn non_header_names(module: &Module) -> BTreeSet<String> {
    let submodules = module.submodules.iter().map(|it| it.path()).filter(|it| !it.contains('/'));
    let loader = [Some("LIBRARY"), module.has_includes.then_some("include_dirs")];
    let loader = loader.into_iter().flatten().filter(|_| module.base.is_none());
    let prelude = module.prelude.as_ref().map(|it| it.name.clone());
    submodules.chain(loader).map(str::to_owned).chain(prelude).collect()
}

/// `later` has what each later release inherits.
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
        for (&list, stable) in module.inherited.stable.iter().filter(|(it, _)| it.is_on(path)) {
            page.lists.entry(list).or_default().push(module.release);
            page.names.retain(|name, _| !stable.contains_key(name));
        }
    }
    page
}

impl NameList {
    /// A per-thread page shows only the few functions that the stream makes a difference to.
    fn is_on(self, path: &str) -> bool {
        path.is_empty() || self == Self::Functions && !path.ends_with("per_thread")
    }
}
