//! Tests `codegen diff --accept`, and the format that writes its file.

use std::fs;

use ctk_testkit::Said;

use super::{run, run_in};

const STEP: &str = "diff 13.1 13.2 --lib nvml --kind enumerator";

/// As format 1 was first written. It must match for ever.
const FORMAT_1: &str = "\
ctk-codegen accepted 1
# 13.1.1 -> 13.2.2
source driver enum CUgraphChildGraphNodeOwnership: type u32 -> i32
source driver record CUDA_HOST_NODE_PARAMS_v2: size 16 -> 24
source driver field CUDA_HOST_NODE_PARAMS_v2.syncMode: added; type c_uint; offset 16
source driver field CUmemLocation.id: within none -> union
abi nvml enumerator NVML_GPM_METRIC_MAX: value 210 -> 333
abi nvml record nvmlGpmMetricsGet_t: size 8424 -> 13344
abi nvml field nvmlGpmMetricsGet_t.metrics: type [nvmlGpmMetric_t; 210] -> [nvmlGpmMetric_t; 333]
";

fn with_file(text: &str, line: &str) -> Said {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ok.txt"), text).unwrap();
    run_in(folder.path(), &format!("{line} --accept ok.txt"))
}

fn gate(text: &str, step: &str) -> Said {
    with_file(text, &format!("{step} --fail-on source"))
}

#[test]
fn format_1_is_written_and_read_however_it_was_saved() {
    let step = "diff 13.1 13.2 --lib driver,nvml";
    assert_eq!(run(&format!("{step} --format accept")).output(), FORMAT_1);
    let saved = format!("\u{feff}# Ours.\n\n{FORMAT_1}").replace('\n', " \r\n");
    gate(&saved, step).exited(0).prints("additive), 7 accepted").prints("210 -> 333 (accepted)");
    gate(&FORMAT_1.replace('\n', "\r"), step).exited(0).prints("additive), 7 accepted");
    let changes = with_file(FORMAT_1, &format!("{step} --format json")).changes();
    assert!(changes.iter().all(|it| (it["accepted"] == true) == (it["severity"] != "additive")));
}

#[test]
fn what_a_run_writes_opens_its_gate_and_each_line_is_needed() {
    let step = "diff 12.9 13.5 --lib driver,runtime,nvjitlink,nvml";
    let file = run(&format!("{step} --format accept")).output();
    for part in [": removed\n", ": was ", " @ windows-x86_64: ", "signature ("] {
        assert!(file.contains(part), "{part}");
    }
    gate(&file, step).exited(0);

    let lines = || file.lines().enumerate();
    let half = |rest| -> String {
        lines().filter(|(at, _)| *at < 2 || at % 2 == rest).flat_map(|it| [it.1, "\n"]).collect()
    };
    let lacking = gate(&half(0), &format!("{step} --format accept")).exited(1).stdout;
    assert_eq!(lacking, half(1));
    gate(&(half(0) + &lacking), step).exited(0);
    gate(&(half(0).trim_end().to_owned() + &lacking), step).exited(0);
}

#[test]
fn an_entry_stops_matching_when_the_change_is_another() {
    gate(FORMAT_1, STEP).exited(0);
    gate(FORMAT_1, &STEP.replace("13.2", "13.3")).exited(0);
    let later = gate(FORMAT_1, &STEP.replace("13.2", "13.4")).exited(1).prints("210 -> 477\n");
    later.says("ok.txt:7 accepts a different change to nvml enumerator NVML_GPM_METRIC_MAX");
    gate(&FORMAT_1.replace("abi ", "source "), STEP).exited(1).says("--format accept");

    let on_windows = FORMAT_1.replace("_MAX:", "_MAX @ windows-x86_64:");
    gate(&on_windows, STEP).exited(1);
    gate(&on_windows, &format!("{STEP} --target windows-x86_64")).exited(0);
}

#[test]
fn a_bad_file_names_its_line_and_the_next_step() {
    gate("", STEP).exited(1);
    run(&format!("{STEP} --accept ok.txt")).refuses("--format accept");
    for (text, message) in [
        ("NVML_GPM_METRIC_MAX", "ok.txt:1: the file must begin with `ctk-codegen accepted 1`"),
        ("ctk-codegen accepted 2", "update codegen"),
        ("ctk-codegen accepted 1\n\nNVML_GPM_METRIC_MAX", "ok.txt:3: expected `SEVERITY"),
        ("ctk-codegen accepted 1\n<<<<<<< HEAD", "ok.txt:2: a merge conflict"),
        ("ctk-codegen accepted 1\nabi a b c @ moon: removed", "unknown target `moon`"),
    ] {
        gate(text, STEP).refuses(message);
    }
}
