//! Tests `codegen min-version`. The releases are those in which NVIDIA introduced each name.

use std::fs;

use ctk_codegen::reports::usage::CORE_SYS;
use ctk_testkit::{assert_has, root};
use serde_json::{Value, json};

use super::{folder_with, run_in, run_on};

pub fn report(files: &[(&str, &str)], arguments: &str) -> Value {
    let line = format!("min-version . --format json{arguments}");
    serde_json::from_str(&run_in(folder_with(files).path(), &line).output()).unwrap()
}

/// The driver's limit and the toolkit's. `<=` marks one that is only the oldest known.
pub fn limits(report: &Value) -> [String; 2] {
    ["driver", "toolkit"].map(|part| {
        let mark = if report[part]["or_earlier"] == true { "<=" } else { "" };
        format!("{mark}{}", report[part]["release"].as_str().unwrap_or("none"))
    })
}

#[track_caller]
pub fn assert_limits(cases: &[(&str, [&str; 2])]) {
    for (code, expected) in cases {
        assert_eq!(limits(&report(&[("src/main.rs", code)], "")), *expected, "{code}");
    }
}

#[test]
fn a_modules_function_reaches_as_far_as_the_loader_lets_it() {
    assert_limits(&[
        // Its symbol is of 12.8, and the older one serves.
        ("v13_3::driver::cuEventElapsedTime", ["12.0", "none"]),
        // The older symbol has another signature.
        ("v13_3::driver::cuCtxCreate", ["12.5", "none"]),
        ("v12_9::driver::{cuCtxCreate, cuMemAllocAsync}", ["11.2", "none"]),
        ("ctk_core::sys::driver::cuMemPrefetchAsync", ["12.2", "none"]),
        // Its struct grew under one symbol.
        ("v13_4::cufile::cuFileGetStatsL1", ["13.0", "13.4"]),
        ("v12_9::nvjitlink::nvJitLinkCreate", ["12.0", "12.0"]),
    ]);
}

#[test]
fn a_toolkit_may_be_of_another_major_unless_the_call_or_the_library_cannot_cross() {
    assert_limits(&[
        ("v13_3::runtime::cudaMalloc", ["12.0", "12.0"]),
        ("v13_3::nvrtc::LIBRARY.load()", ["12.0", "12.0"]),
        ("v13_3::runtime::cudaGraphAddDependencies", ["13.0", "13.0"]),
        ("v13_3::cublas::cublasSgemm", ["12.0", "12.0"]),
        ("v13_3::cublas::cublasGemmGroupedBatchedEx", ["12.0", "12.5"]),
        ("v13_3::nccl::ncclAllReduce", ["12.0", "12.0"]),
        ("v13_3::nvrtc::LIBRARY.load_major(13)", ["13.0", "13.0"]),
        ("ctk_core::Blas::new(&stream)", ["12.0", "12.0"]),
        ("v13_3::cupti::cuptiGetVersion", ["13.0", "13.0"]),
    ]);
}

#[test]
fn a_library_that_uses_only_the_drivers_types_needs_no_driver() {
    let [driver, toolkit] = limits(&report(&[("src/main.rs", "v13_3::nvtx::nvtxRangePushA")], ""));
    assert_eq!(driver, "none");
    assert_ne!(toolkit, "none");
}

#[test]
fn in_cudarc_and_in_extern_blocks_a_name_is_a_symbol() {
    assert_limits(&[
        ("sys::cuEventElapsedTime_v2", ["12.8", "none"]),
        ("use cudarc::driver::sys::{cuMemAlloc_v2, cuEventElapsedTime};", ["3.2", "none"]),
        ("extern \"C\" { fn cuMemAdvise(); }", ["8.0", "none"]),
        ("extern \"C\" { fn nvFatbinCreate(); }", ["none", "12.4"]),
        ("cudarc::cublas::sys::cublasSgemm_v2", ["<=12.0", "<=12.0"]),
    ]);
    run_on("cuMemPrefetchAsync", "min-version src --ctk 13.0").prints("driver: CUDA 12.2\n");
}

#[test]
fn values_count_but_not_types_statuses_counters_or_new_names_for_old_numbers() {
    let old =
        "CUgreenCtx CUDA_ERROR_FABRIC_NOT_READY CU_DEVICE_ATTRIBUTE_MAX CU_MEM_LOCATION_TYPE_NONE";
    assert_limits(&[
        (old, ["<=12.0", "none"]),
        ("CU_MEM_LOCATION_TYPE_HOST_NUMA", ["12.2", "none"]),
    ]);
}

#[test]
fn a_value_is_as_old_as_its_number() {
    assert_limits(&[
        // The name is of 12.8, and both 12.9 and 13.0 renumbered it.
        ("v12_9::nvml::NVML_FI_PWR_SMOOTHING_ENABLED", ["12.9", "none"]),
        ("v13_0::nvml::NVML_FI_PWR_SMOOTHING_ENABLED", ["13.0", "none"]),
    ]);
}

#[test]
fn a_versioned_struct_needs_the_release_of_the_version_that_is_sent() {
    assert_limits(&[
        ("v13_3::nvml::checked::nvmlDeviceGetGpuFabricInfoV", ["13.0", "none"]),
        ("v12_9::nvml::checked::nvmlDeviceGetGpuFabricInfoV", ["12.4", "none"]),
        (
            "use v13_3::nvml::*; nvmlDeviceGetGpuFabricInfoV(&mut Info::versioned())",
            ["13.0", "none"],
        ),
        ("v13_3::nvml::{nvmlDeviceGetGpuFabricInfoV, nvmlGpuFabricInfo_v2}", ["12.4", "none"]),
    ]);
}

#[test]
fn a_field_needs_the_release_that_added_it() {
    for (code, expected) in [
        ("params.host.syncMode = 1;", "13.2"),
        ("CUDA_HOST_NODE_PARAMS_v2 { syncMode: 1, ..Default::default() }", "13.2"),
        ("CUDA_HOST_NODE_PARAMS_v2 { fn_, userData, syncMode }", "13.2"),
        ("impl Quick for Params { fn set(&mut self) { self.syncMode = 1 } }", "13.2"),
        ("params.host.userData = data; let syncMode = 1;", "12.3"),
        ("struct Own { syncMode: u8 } Own { syncMode: self.syncMode }", "12.3"),
    ] {
        let code = format!("use v13_3::driver::*; cuGraphAddNode(); {code}");
        assert_limits(&[(&code, [expected, "none"])]);
    }
}

#[test]
fn only_a_path_names_a_module() {
    assert_limits(&[
        ("let v12_7 = Version::v12_7; v13_3::driver::cuMemAdvise", ["12.2", "none"]),
        ("let v12_9 = Version::v12_9; cuMemAdvise()", ["12.2", "none"]),
        ("use ours::{v12_9 as cuda, Error}; cuda::driver::cuMemAdvise", ["8.0", "none"]),
        ("v12_9::driver::cuMemAdvise; suite!(v13_3);", ["12.2", "none"]),
        ("v12_9::driver::cuMemAdvise; tokio::runtime::Runtime::new();", ["8.0", "none"]),
    ]);
}

const PROGRAM: &str = r#"use ctk_bindings::v12_9::{driver, nccl, nvrtc};
// cuLogsCurrent
fn main() {
    check!(driver::cuGreenCtxCreate(), "cuLogsCurrent");
    driver::cuMulticastCreate(nccl::ncclAllReduce, nvrtc::nvrtcGetPCHCreateStatus);
    if driver::symbols::cuMemcpyBatchAsync.is_available() { driver::cuMemcpyBatchAsync() }
}"#;

#[test]
fn the_text_gives_each_limit_with_the_names_that_set_it() {
    assert_has(
        &run_on(PROGRAM, "min-version .").output(),
        &[
            "driver: CUDA 12.4\n    cuGreenCtxCreate  src/main.rs:4  driver function\n  Without that name: 12.1.\n",
            "toolkit: CUDA 12.8\n    nvrtcGetPCHCreateStatus  src/main.rs:5  nvrtc function\n",
            "    cuMemcpyBatchAsync, from 12.8\n",
            "independent of CUDA: nccl\n",
        ],
    );
    let vague =
        run_on("cudarc::nvrtc::sys::{cuptiGetVersion, nvrtcGetPCHCreateStatus}", "min-version .")
            .output();
    assert_has(
        &vague,
        &["toolkit: CUDA 12.9 or earlier\n", "for cupti.", "At least 12.8", "nvrtcGetPCH"],
    );
}

#[test]
fn json_has_the_promised_keys() {
    let report = report(&[("src/main.rs", PROGRAM)], "");
    let name = json!({
        "name": "cuGreenCtxCreate", "file": "src/main.rs", "line": 4,
        "library": "driver", "kind": "function", "release": "12.4", "or_earlier": false,
    });
    assert_eq!(report["driver"]["set_by"], json!([name]));
    assert_eq!(report["driver"]["others"][0]["name"], "cuMulticastCreate");
    assert_eq!(
        json!([report["format"], report["optional"][0]["name"], report["not_judged"]]),
        json!([1, "cuMemcpyBatchAsync", ["nccl"]])
    );
}

#[test]
fn what_cannot_be_judged_names_the_next_step() {
    run_on("\nv13_99::driver::cuInit", "min-version .")
        .refuses("src/main.rs:2 names v13_99: there is no snapshot");
    run_on("", "min-version . --ctk 11.8").refuses("one of 12.0.1");
    run_on("", "min-version nowhere").refuses("does not exist");
    run_on("use k8s::v1_30;", "min-version .")
        .says("uses no declaration")
        .prints("driver: no limit");
}

#[test]
fn ctk_core_still_has_the_module_that_it_is_taken_for() {
    let source = fs::read_to_string(root().join("core/src/lib.rs")).unwrap();
    assert!(source.contains(&format!("pub use ctk_bindings::{} as sys;", CORE_SYS.module())));
}
