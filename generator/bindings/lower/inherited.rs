//! Names, for rustdoc, all that each module inherits.
//!
//! Rustdoc reads a glob from the source, without asking what it hides. It would show a redefined
//! item's older definition, and items that were dropped. So it is given each name instead. Those
//! that no later release changes, which is nearly all, are listed once, for the release that
//! defines them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::submodules::{collect, lines, without};
use super::{Contents, Module, Names, ReleaseModule, Shape};
use crate::model::MinorRelease;

#[derive(Default)]
pub struct Inherited {
    /// What this module defines, and each later one inherits.
    pub lasting: BTreeMap<List, Names>,
    /// What each of its pages shows of the earlier releases, by its path below the library.
    pub pages: BTreeMap<&'static str, Page>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    /// Types and constants.
    Items,
    Functions,
}

#[derive(Default)]
pub struct Page {
    /// The releases whose [`Inherited::lasting`] it takes.
    pub lists: BTreeMap<List, Vec<MinorRelease>>,
    /// The names that those lack.
    pub names: Names,
    /// The submodules, and the items that are not from a header.
    pub ours: Vec<String>,
}

/// Names by the path of the page that shows them.
type Pages = BTreeMap<&'static str, Names>;

pub fn fill(releases: &mut [ReleaseModule]) {
    let modules = releases.iter_mut().flat_map(|release| &mut release.modules);
    lines(modules).into_par_iter().for_each(|mut line| {
        let mut shown = Pages::new();
        let inherited = Vec::from_iter(line.iter().map(|module| inherit(module, &mut shown)));
        for index in 0..line.len() {
            line[index].inherited.lasting = lasting(line[index], &inherited[index + 1..]);
            let page =
                |(&path, names): (&&'static str, _)| (path, page(path, names, &line[..index]));
            let mut pages = BTreeMap::from_iter(inherited[index].iter().map(page));
            let own = ours(line[index]);
            let earlier = BTreeSet::from_iter(line[..index].iter().flat_map(|it| ours(it)));
            pages.entry("").or_default().ours = earlier.difference(&own).cloned().collect();
            line[index].inherited.pages = pages;
        }
    });
}

/// What the module keeps of `shown`, which then becomes all that the module shows.
fn inherit(module: &Module, shown: &mut Pages) -> Pages {
    let older = module.definitions.iter().filter(|(_, it)| it.origin != module.release);
    let root = collect(older.map(|(name, it)| (name.as_str(), it.shapes.targets())));
    let mut kept = shown.clone();
    // The symbols have no pages.
    for submodule in
        module.submodules.iter().filter(|it| !matches!(it.contents, Contents::Symbols(_)))
    {
        let (path, own) = (submodule.path(), submodule.contents.names());
        let before = shown.remove(path).unwrap_or_default();
        let hidden = [&own, &submodule.reexports, &submodule.dropped];
        let left = hidden.into_iter().fold(before, |left, hidden| without(&left, hidden));
        shown.insert(path, collect(left.iter().chain(&own).map(|(name, &on)| (name.as_str(), on))));
        kept.insert(path, left);
    }
    kept.insert("", root);
    kept
}

/// What the library's module defines beside the header's items.
fn ours(module: &Module) -> BTreeSet<String> {
    let submodules = module.submodules.iter().map(|it| it.path()).filter(|it| !it.contains('/'));
    let loader = [Some("LIBRARY"), module.has_includes.then_some("include_dirs")];
    let loader = loader.into_iter().flatten().filter(|_| module.base.is_none());
    let prelude = module.prelude.as_ref().map(|it| it.name.clone());
    submodules.chain(loader).map(str::to_owned).chain(prelude).collect()
}

/// `later` has what each later release inherits.
fn lasting(module: &Module, later: &[Pages]) -> BTreeMap<List, Names> {
    let mut lists: BTreeMap<List, Names> = BTreeMap::new();
    for (name, definition) in module.own().filter(|_| !later.is_empty()) {
        let is_function = definition.shapes.values().any(|it| matches!(it, Shape::Function(_)));
        let list = if is_function { List::Functions } else { List::Items };
        let targets = definition.shapes.targets();
        let mut pages = later.iter().flatten().filter(|(path, _)| list.is_on(path));
        if pages.all(|(_, names)| names.get(name) == Some(&targets)) {
            lists.entry(list).or_default().insert(name.to_owned(), targets);
        }
    }
    lists
}

fn page(path: &str, names: &Names, earlier: &[&mut Module]) -> Page {
    let mut page = Page { names: names.clone(), ..Page::default() };
    for module in earlier {
        for (&list, lasting) in module.inherited.lasting.iter().filter(|(it, _)| it.is_on(path)) {
            page.lists.entry(list).or_default().push(module.release);
            page.names.retain(|name, _| !lasting.contains_key(name));
        }
    }
    page
}

impl List {
    /// A per-thread page shows only the few functions that the stream makes a difference to.
    fn is_on(self, path: &str) -> bool {
        path.is_empty() || self == Self::Functions && !path.ends_with("per_thread")
    }
}
