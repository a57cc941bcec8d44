//! Tests `codegen diff --format notes` and `--kind status`.

use ctk_testkit::assert_has;
use ctk_testkit::stages::PROJECT;

use super::run;

#[test]
fn notes_tell_what_breaks_then_new_codes_then_new_functions_by_group() {
    let notes = run("diff 13.3 13.4 --format notes").output();
    assert_has(
        &notes,
        &[
            "## Changes from 13.3.0 to 13.4.1\n",
            "### Breaking (abi)",
            "- cufile: `CUfileStatsLevel1_t`, size 512 -> 624\n",
            "### Breaking (source)",
            "- driver: `CUmemPoolProps` gains `gpuDirectRDMACapable`\n",
            "### New status codes",
            "- driver: `CUDA_ERROR_FABRIC_NOT_READY` (919). The GPU fabric",
            "### New functions",
            "- driver: `cuGraphAddNode_v3`, `cuGraphNodeSetParams_v2` in CUDA_GRAPH\n",
            "- cufile: `cuFileReadv`, `cuFileWritev`\n",
        ],
    );
    // The other targets had it in 13.4.
    let later = run("diff 13.4 13.5 --lib nvml --format notes").output();
    let line = later.lines().find(|it| it.contains("nvmlDeviceGetAdaptiveTgpModeInfo_v1"));
    assert!(line.is_some_and(|it| it.ends_with("(windows-aarch64 only)")), "{later}");
    let none = run("diff 13.3 13.3 --format notes").output();
    assert_eq!(none, "## Changes from 13.3.0 to 13.3.0\n\nNo changes.\n");
}

/// Every library leaves the least room for each.
#[test]
fn the_notes_of_the_farthest_releases_fit_on_a_screen() {
    let all = PROJECT.manifest.committed().unwrap().libraries.join(",");
    for sides in ["12.9 13.5", "13.5 12.9"] {
        let notes = run(&format!("diff {sides} --lib {all} --format notes")).output();
        assert!((50..60).contains(&notes.lines().count()), "{notes}");
        assert!(notes.lines().all(|line| line.len() < 300 || !line.starts_with('-')), "{notes}");
    }
}

#[test]
fn kind_status_keeps_the_status_tables_alone() {
    let changes = |filter| run(&format!("diff 12.9 13.4 --format json {filter}")).changes();
    let driver = changes("--lib driver --kind status");
    assert!(!driver.is_empty() && driver == changes("--lib driver --enum CUresult"));
    let mut parents =
        Vec::from_iter(changes("--kind STATUS").into_iter().map(|it| it["parent"].clone()));
    parents.dedup();
    for status in ["CUresult", "cudaError_t", "nvrtcResult", "nvmlReturn_t", "CUfileOpError"] {
        assert!(parents.contains(&status.into()), "{status}: {parents:?}");
    }
    let both = changes("--lib driver --kind status,function");
    assert_eq!(both.len(), driver.len() + changes("--lib driver --kind function").len());
}
