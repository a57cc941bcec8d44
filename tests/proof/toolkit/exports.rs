//! Every bound symbol is exported by NVIDIA's own file, or is annotated as one that is not.

use std::collections::BTreeSet;
use std::fs;

use ctk_codegen::model::{Api, Target};
use ctk_testkit::oracle::exports::{assert_exported, exported};
use ctk_testkit::stages::{PROJECT, committed, committed_api};
use ctk_testkit::{host, wheels};

use crate::quick_releases;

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
#[ignore = "needs the network: downloads the whole wheels of two releases for two platforms"]
fn the_wheels_export_every_bound_symbol() {
    let libraries: Vec<&str> = PROJECT.manifest.default_libraries.iter().map(|it| &**it).collect();
    let (mut found, mut without_file) = (0, BTreeSet::new());
    for release in quick_releases() {
        for api in committed(release, &libraries).apis {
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
    let api = committed_api(release, "runtime");
    let mut exports = exports_of(&api, host()).unwrap();
    assert_exported(&api, host(), &exports);
    exports.remove("cudaMemcpy_ptds");
    assert!(std::panic::catch_unwind(|| assert_exported(&api, host(), &exports)).is_err());
}
