//! Looks in the diffs of committed releases for changes known from reading NVIDIA's headers.

use serde_json::{Value, json};

struct Step(Vec<Value>);

fn step(releases: &str) -> Step {
    Step(super::run(&format!("diff {releases} --format json")).changes())
}

impl Step {
    /// The one change to `name` or `Parent.name`.
    #[track_caller]
    fn of(&self, path: &str) -> &Value {
        let (parent, name) = path.split_once('.').map_or((None, path), |(a, b)| (Some(a), b));
        let is_it =
            |it: &&Value| it["name"] == name && parent.is_none_or(|name| it["parent"] == name);
        let found: Vec<_> = self.0.iter().filter(is_it).collect();
        assert_eq!(found.len(), 1, "{path}: {found:#?}");
        found[0]
    }

    #[track_caller]
    fn changed(&self, path: &str, severity: &str, property: &str, old: Value, new: Value) {
        let (change, detail) =
            (self.of(path), json!({"property": property, "old": old, "new": new}));
        assert_eq!(change["severity"], severity, "{change:#}");
        assert!(change["details"].as_array().unwrap().contains(&detail), "{change:#}");
    }

    fn new_codes(&self, status: &str) -> Vec<&Value> {
        let added = self.0.iter().filter(|it| it["parent"] == status && it["change"] == "added");
        let explained =
            |it: &&Value| assert!(it["severity"] == "additive" && it["explanation"].is_string());
        added.inspect(explained).map(|it| &it["new"]).collect()
    }

    fn count_abi(&self, library: &str, kind: &str) -> usize {
        let counts =
            |it: &&Value| it["library"] == library && it["kind"] == kind && it["severity"] == "abi";
        self.0.iter().filter(counts).count()
    }
}

#[test]
fn from_12_9_to_13_0() {
    let step = step("12.9.1 13.0.2");
    assert_eq!(step.new_codes("CUresult"), [36]);
    step.changed(
        "cuCtxCreate",
        "source",
        "symbol",
        json!("cuCtxCreate_v2"),
        json!("cuCtxCreate_v4"),
    );
    assert_eq!(step.count_abi("runtime", "function"), 11);
    assert_eq!(step.count_abi("driver", "function"), 0);
    assert_eq!(step.of("cudaMemAdvise")["severity"], "abi");
    step.changed("cudaDeviceProp", "abi", "size", json!(1032), json!(1008));
    assert_eq!(
        step.of("cudaDeviceProp")["reaches"],
        json!(["cudaChooseDevice", "cudaGetDeviceProperties"])
    );
    assert!(step.of("nvmlGpuFabricInfoV_t")["harmless"].is_string());
    step.changed("CUtensorMap", "abi", "align", json!(64), json!(128));
    assert_eq!(step.count_abi("nvml", "constant"), 23);
    step.changed("NVML_FI_PWR_SMOOTHING_ENABLED", "abi", "value", json!(256), json!(251));
    assert_eq!(step.count_abi("nvjitlink", "enumerator"), 6);
    step.changed(
        "NVJITLINK_ERROR_NULL_INPUT",
        "abi",
        "form",
        json!("constant"),
        json!("enumerator"),
    );
    step.changed("NVJITLINK_ERROR_NULL_INPUT", "abi", "value", json!(3), json!(10));
    step.changed("CUDA_VERSION", "additive", "value", json!(12090), json!(13000));
    step.changed("CU_DEVICE_ATTRIBUTE_MAX", "additive", "value", json!(144), json!(148));
}

#[test]
fn a_size_that_differs_by_platform_says_where() {
    let changes = step("12.9.1 13.0.2 --kind record").0;
    let changes = changes.iter().filter(|it| it["name"] == "cudaPointerAttributes");
    let sizes: Vec<_> = changes.map(|it| json!([it["new"]["size"], it["targets"]])).collect();
    let linux = json!([88, ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"]]);
    assert_eq!(sizes, [linux, json!([56, ["x86_64-pc-windows-msvc"]])]);
}

#[test]
fn from_13_0_to_13_1() {
    let step = step("13.0.2 13.1.1");
    assert_eq!([step.new_codes("CUresult"), step.new_codes("cudaError_t")], [[917], [917]]);
    let renamed = step.of("CUdevSmResourceSplitByCount_flags");
    assert_eq!([&renamed["change"], &renamed["severity"]], ["renamed", "source"]);
    assert_eq!(renamed["old_name"], "CUdevSmResourceSplit_flags");
    let mentions = step.0.iter().filter(|it| it.to_string().contains("Split_flags"));
    assert_eq!(mentions.count(), 1);
    step.changed("CUdevResource", "abi", "align", json!(4), json!(8));
}

#[test]
fn from_13_1_to_13_2() {
    let step = step("13.1.1 13.2.2");
    assert_eq!(step.new_codes("cudaError_t"), [10]);
    for field in ["CUmemLocation.id", "cudaKernelNodeParamsV2.func"] {
        step.changed(field, "source", "within", json!(null), json!("union"));
    }
    step.changed("nvmlGpmMetricsGet_t", "abi", "size", json!(8424), json!(13344));
    step.changed("CUgraphChildGraphNodeOwnership", "source", "type", json!("u32"), json!("i32"));
}

#[test]
fn from_13_2_to_13_3() {
    let step = step("13.2.2 13.3.0");
    assert_eq!([step.new_codes("CUresult"), step.new_codes("cudaError_t")], [[918], [918]]);
    step.changed("NVML_NVLINK_MAX_LINKS", "abi", "value", json!(18), json!(36));
}

#[test]
fn from_13_3_to_13_4() {
    let step = step("13.3.0 13.4.1");
    assert_eq!(step.new_codes("CUresult"), [47, 227, 919]);
    assert_eq!(step.new_codes("cudaError_t"), [227, 919]);
    step.changed("nvmlGpmMetricsGet_t", "abi", "size", json!(13344), json!(19104));
    for (level, size) in [(1, 512), (2, 1024), (3, 5000)] {
        let name = format!("CUfileStatsLevel{level}_t");
        step.changed(&name, "abi", "size", json!(size), json!(size + 112));
        assert_eq!(step.of(&name)["reaches"][0], format!("cuFileGetStatsL{level}"));
    }
    for name in ["CUDA_HOST_NODE_PARAMS_v2", "cudaHostNodeParamsV2"] {
        step.changed(name, "source", "size", json!(24), json!(32));
    }
    let note = "passed only inside CUgraphNodeParams, whose size held";
    assert_eq!(step.of("CUDA_HOST_NODE_PARAMS_v2")["note"], note);
    assert_eq!(step.0.iter().filter(|it| it["severity"] == "abi").count(), 12);
    for name in ["nvmlGpmMetricsGet_t", "nvmlGpmMetricsGet_t.metrics", "CU_LIMIT_MAX"] {
        assert!(step.of(name)["harmless"].is_string(), "{name}");
    }
    assert!(step.of("CUfileStatsLevel1_t")["harmless"].is_null());
    let carved = step.of("CUmemPoolProps.gpuDirectRDMACapable");
    assert_eq!([&carved["severity"], &carved["note"]], ["source", "from reserved space"]);
    assert_eq!(step.of("CUmemPoolProps.reserved")["severity"], "source");
}

#[test]
fn from_13_4_to_13_5() {
    let step = step("13.4.1 13.5.1");
    step.changed("CU_COREDUMP_LIGHTWEIGHT_FLAGS", "abi", "value", json!(47), json!(303));
    assert_eq!(step.of("nvmlClocksEventReasonAll")["targets"], json!(["aarch64-pc-windows-msvc"]));
}

#[test]
fn distant_releases_compare_in_either_order() {
    assert_eq!(step("12.9.1 13.3.0 --enum CUresult").new_codes("CUresult"), [36, 917, 918]);
    let (forth, back) = (step("12.9 13.5"), step("13.5 12.9"));
    assert_eq!(forth.0.len(), back.0.len());
    back.changed("cudaDeviceProp", "abi", "size", json!(1008), json!(1032));
    assert_eq!(back.of("CUDA_ERROR_FABRIC_NOT_READY")["change"], "removed");
}
