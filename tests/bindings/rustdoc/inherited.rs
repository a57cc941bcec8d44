//! Compares the pages of modules that inherit from one another with the snapshots.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ctk_codegen::model::{Constant, Item, Target, Type, Value};
use ctk_testkit::release;
use ctk_testkit::stages::{PROJECT, annotations_of, committed_api};

use crate::pages::without;

/// The names that have a page in the folder, and are not ours.
fn names(folder: &Path) -> BTreeSet<String> {
    let name = |file: String| Some(file.strip_suffix(".html")?.split_once('.')?.1.to_owned());
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
    files.filter_map(|file| name(file.into_string().unwrap())).collect()
}

/// What tells this definition of the item from another release's.
fn marks(item: &Item) -> Vec<String> {
    match item {
        Item::Constant(Constant { value: Value::Int(value @ 0..0x10000), ty })
            if !matches!(ty, Some(Type::Named(_) | Type::Pointer(..))) =>
        {
            vec![format!("= {value};")]
        }
        Item::Record(record) => vec![format!("of {} byte", record.size)],
        Item::Function(function) => {
            let params = function.signature.params.iter().map(|it| it.name.clone());
            params.chain([function.symbol.clone()]).collect()
        }
        _ => Vec::new(),
    }
}

/// Each library of the release has a page for all that it binds and for no more, with its own facts.
pub fn check(docs: &Path, number: &str) {
    let mut checked = 0;
    for library in &PROJECT.manifest.default_libraries {
        let api = committed_api(release(number), library);
        let folder = docs.join(release(number).minor_release().module()).join(library);
        let bound = api.on(Target::LinuxX64).filter(|(_, it)| !matches!(it, Item::Skipped { .. }));
        let bound = Vec::from_iter(bound);
        let those = |is: fn(&Item) -> bool| -> BTreeSet<String> {
            bound.iter().filter(|(_, it)| is(it)).map(|(name, _)| name.to_string()).collect()
        };
        let functions = those(|it| matches!(it, Item::Function(_)));
        let mut special =
            those(|it| matches!(it, Item::Function(it) if it.per_thread_symbol.is_some()));
        special.extend(annotations_of(library).per_thread_flags.keys().cloned());

        let mut all = those(|_| true);
        all.insert("LIBRARY".into());
        all.extend((library == "nvrtc").then(|| "include_dirs".into()));
        let counters = &annotations_of(library).counters;
        let values = bound.iter().flat_map(|(name, _)| api.enum_values(name)).map(|it| it.0);
        all.extend(values.filter(|it| counters.contains_key(*it)).map(str::to_owned));

        let none = BTreeSet::new();
        let mut expected = vec![("", &all), ("checked", &functions), ("symbols", &none)];
        if !special.is_empty() {
            expected.extend(["per_thread", "checked/per_thread"].map(|path| (path, &special)));
        }
        for (path, expected) in expected {
            let found = names(&folder.join(path));
            let differing = Vec::from_iter(found.symmetric_difference(expected));
            assert!(differing.is_empty(), "{:?}: {differing:?}", folder.join(path));
        }
        assert!(folder.join("prelude/index.html").exists(), "{folder:?}");

        for (name, item) in bound {
            let kinds = ["constant", "struct", "union", "fn"];
            let mut pages = kinds.iter().map(|kind| folder.join(format!("{kind}.{name}.html")));
            let Some(page) = pages.find(|page| page.exists()) else { continue };
            let text = without(&fs::read_to_string(&page).unwrap(), "<", ">");
            for mark in marks(item) {
                assert!(text.contains(&mark), "{page:?} lacks {mark:?}: {text}");
                checked += 1;
            }
        }
    }
    assert!(checked > 5000, "{checked}");
}
