//! Checks that a library's file exports every symbol that we bind.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use crate::stages::annotations_of;
use ctk_codegen::model::{Api, Item, Target};
use object::{Object, ReadCache};

/// The names that a `.so` or a `.dll` exports.
pub fn exported(file: &Path) -> BTreeSet<String> {
    let data = ReadCache::new(File::open(file).unwrap());
    let file = object::File::parse(&data).unwrap();
    let name = |export: object::Export| Some(String::from_utf8_lossy(export.name().name()?).into());
    file.exports().unwrap().map(Result::unwrap).filter_map(name).collect()
}

/// Compares `api` with its library's exports, and returns the number of symbols found. The oracle
/// shows that the crate has the same symbols as `api`.
#[track_caller]
pub fn assert_exported(api: &Api, target: Target, exports: &BTreeSet<String>) -> usize {
    let annotations = annotations_of(&api.library);
    let (mut found, mut lacking, mut excused) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (name, item) in api.on(target) {
        let Item::Function(function) = item else { continue };
        let excuse = annotations.not_exported.get(name);
        if excuse.is_some_and(|it| it.os.is_none_or(|os| os == target.os())) {
            excused.insert(name);
        }
        for symbol in function.per_thread_symbol.iter().chain([&function.symbol]) {
            if exports.contains(symbol) {
                found.insert(&**symbol)
            } else {
                lacking.insert(name)
            };
        }
    }
    let what = format!("{} {} on {target}", api.library, api.release);
    assert_eq!(lacking, excused, "{what}: left is not exported, right is in [not_exported]");
    assert!(!found.is_empty(), "{what} binds nothing");
    found.len()
}
