//! Looks in the snapshots for traps of NVIDIA's headers, each measured without this generator.

use ctk_codegen::model::Target::{self, *};
use ctk_codegen::model::{Function, Item, Record, Value};
use ctk_testkit::stages::{COMMITTED, PROJECT};

use super::api;

fn function(release: &str, library: &str, name: &str) -> &'static Function {
    match api(release, library).get(name, LinuxX64) {
        Some(Item::Function(function)) => function,
        other => panic!("{name}: {other:?}"),
    }
}

fn record(release: &str, library: &str, name: &str, target: Target) -> &'static Record {
    match api(release, library).get(name, target) {
        Some(Item::Record(record)) => record,
        other => panic!("{name}: {other:?}"),
    }
}

fn constant(release: &str, library: &str, name: &str, target: Target) -> i128 {
    match api(release, library).get(name, target) {
        Some(Item::Constant(constant)) => match constant.value {
            Value::Int(value) => value,
            _ => panic!("{constant:?}"),
        },
        other => panic!("{name}: {other:?}"),
    }
}

#[test]
fn a_name_means_the_symbol_that_c_links() {
    for (release, library, name, symbol) in [
        ("12.9.1", "driver", "cuCtxCreate", "cuCtxCreate_v2"),
        ("13.3.0", "driver", "cuCtxCreate", "cuCtxCreate_v4"),
        ("13.3.0", "driver", "cuMemAlloc", "cuMemAlloc_v2"),
        ("13.3.0", "driver", "cuGraphInstantiate", "cuGraphInstantiateWithFlags"),
        ("13.3.0", "driver", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags"),
        ("13.3.0", "driver", "cuCtxGetDevice", "cuCtxGetDevice"),
        ("13.3.0", "driver", "cuCtxGetDevice_v2", "cuCtxGetDevice_v2"),
        ("13.3.0", "nvml", "nvmlDeviceGetMemoryInfo", "nvmlDeviceGetMemoryInfo"),
        ("13.3.0", "cufile", "cuFileDriverClose", "cuFileDriverClose_v2"),
        ("12.9.1", "nvjitlink", "nvJitLinkCreate", "nvJitLinkCreate"),
        ("13.3.0", "nvjitlink", "nvJitLinkCreate", "nvJitLinkCreate"),
    ] {
        assert_eq!(function(release, library, name).symbol, symbol);
    }
}

#[test]
fn per_thread_mode_changes_the_known_number_of_symbols() {
    for (library, expected) in [("driver", 94), ("runtime", 73)] {
        let symbols = api("13.3.0", library).on(LinuxX64).filter_map(|(_, item)| match item {
            Item::Function(function) => function.per_thread_symbol.as_ref(),
            _ => None,
        });
        assert_eq!(symbols.collect::<std::collections::HashSet<_>>().len(), expected, "{library}");
    }
    assert_eq!(
        function("13.3.0", "runtime", "cudaLaunchKernel").per_thread_symbol.as_deref(),
        Some("cudaLaunchKernel_ptsz")
    );
}

#[test]
fn layouts_follow_the_release_and_the_platform() {
    assert_eq!(record("12.9.1", "driver", "CUtensorMap", LinuxX64).align, 64);
    assert_eq!(record("13.3.0", "driver", "CUtensorMap", LinuxX64).align, 128);
    assert_eq!(record("13.3.0", "runtime", "cudaPointerAttributes", LinuxArm64).size, 88);
    assert_eq!(record("13.3.0", "runtime", "cudaPointerAttributes", WindowsX64).size, 56);
}

#[test]
fn macros_are_evaluated_as_c_does() {
    assert_eq!(constant("13.3.0", "nvml", "NVML_RUSD_POLL_ALL", WindowsX64), u64::MAX.into());
    assert_eq!(constant("13.3.0", "nvml", "nvmlMemory_v2", LinuxX64), 0x200_0028);
    assert_eq!(constant("13.4.1", "nvml", "NVML_FI_MAX", WindowsX64), 308);
    assert_eq!(constant("13.4.1", "nvml", "NVML_FI_MAX", WindowsArm64), 303);
    assert!(matches!(
        api("13.3.0", "runtime").get("cudaStreamAttrID", LinuxX64),
        Some(Item::Typedef(_))
    ));
    assert!(matches!(
        api("13.3.0", "driver").get("RESOURCE_ABI_VERSION", LinuxX64),
        Some(Item::Skipped { .. })
    ));
}

#[test]
fn msvc_does_not_make_large_enumerators_negative() {
    let api = api("13.3.0", "nvml");
    let enums = api.on(LinuxX64).filter(|(_, item)| matches!(item, Item::Enum(it) if it.enumerators.iter().any(|e| e.value >= 1 << 31)));
    let large: Vec<_> = enums.collect();
    assert!(!large.is_empty());
    for (name, item) in large {
        assert_eq!(api.get(name, WindowsX64), Some(item));
    }
}

#[test]
fn nothing_with_a_symbol_or_a_value_is_skipped() {
    let allowed = [
        "internal name",
        "function-like macro",
        "macro with no value",
        "macro that is undefined",
        "inline function",
        "Direct3D",
    ];
    // `scripts/library-test` asks a C compiler about the extra libraries.
    let apis = COMMITTED.iter().flat_map(|toolkit| &toolkit.apis);
    for api in apis.filter(|api| !PROJECT.manifest.is_extra(&api.library)) {
        for (name, item) in api
            .items
            .iter()
            .flat_map(|(name, variants)| variants.values().map(move |item| (name, item)))
        {
            if let Item::Skipped { reason } = item {
                assert!(
                    allowed.iter().any(|start| reason.starts_with(start)),
                    "{} {name}: {reason}",
                    api.release
                );
            }
        }
    }
}

#[test]
fn every_built_in_library_is_committed_and_named_in_the_manual() {
    let path = "docs/reference/libraries.md";
    let page = std::fs::read_to_string(ctk_testkit::root().join(path)).unwrap();
    let manifest = &PROJECT.manifest;
    assert!(manifest.libraries.keys().eq(&manifest.committed().unwrap().libraries));
    for library in &manifest.extra_libraries {
        assert!(page.contains(&format!("`{library}`")), "{path} does not name `{library}`");
    }
}
