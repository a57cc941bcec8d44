//! Every bound symbol is exported by NVIDIA's own file, or is annotated as one that is not.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use ctk_codegen::model::{Api, Item, Target};
use object::{Object, ReadCache};

use crate::common::{PROJECT, wheels};
use crate::quick_releases;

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
    let annotations = &PROJECT.annotations(&[&api.library]).unwrap()[&api.library];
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

/// `None` if no wheel tells. NVML's has an import library, with each export as `__imp_NAME`.
fn exports_of(api: &Api, target: Target) -> Option<BTreeSet<String>> {
    if api.library != "nvml" {
        return Some(exported(&wheels::library(api.release, &api.library, target)?));
    }
    let bytes = fs::read(wheels::binaries(api.release, "nvml", target).join("nvml.lib")).ok()?;
    let names = bytes.split(|byte| *byte == 0).filter_map(|it| it.strip_prefix(b"__imp_"));
    Some(names.map(|name| String::from_utf8_lossy(name).into()).collect())
}

#[test]
#[ignore = "slow: downloads the whole wheels of two releases for two platforms"]
fn the_wheels_export_every_bound_symbol() {
    let snapshots = PROJECT.snapshots().unwrap();
    let libraries: Vec<&str> = PROJECT.manifest.default_libraries.iter().map(|it| &**it).collect();
    let (mut found, mut without_file) = (0, BTreeSet::new());
    for release in quick_releases() {
        for api in snapshots.toolkit(release, &libraries).unwrap().apis {
            for target in [Target::LinuxX64, Target::WindowsX64] {
                match api.targets.contains(target).then(|| exports_of(&api, target)) {
                    Some(Some(exports)) => found += assert_exported(&api, target, &exports),
                    Some(None) => {
                        without_file.insert(format!("{} {:?}", api.library, target.os()));
                    }
                    None => {}
                }
            }
        }
    }
    println!("{found} symbols");
    assert_eq!(Vec::from_iter(without_file), ["driver Linux", "driver Windows", "nvml Linux"]);
}

#[test]
fn a_symbol_that_is_not_exported_is_noticed() {
    let release = quick_releases()[1];
    let api = PROJECT.snapshots().unwrap().api(release, "runtime").unwrap().unwrap();
    let mut exports = exports_of(&api, crate::host()).unwrap();
    assert_exported(&api, crate::host(), &exports);
    exports.remove("cudaMemcpy_ptds");
    assert!(std::panic::catch_unwind(|| assert_exported(&api, crate::host(), &exports)).is_err());
}
