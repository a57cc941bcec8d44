//! Tests the formats, filters, exit status and errors of `codegen diff`, on committed releases.

use std::fs;
use std::process::Stdio;

use ctk_codegen::model::snapshot;
use ctk_testkit::finish;
use serde_json::{Value, json};

use super::{command, run, run_in};

#[test]
fn the_text_has_a_summary_then_breaks_then_aligned_tables() {
    let text = run("diff 13.3.0 13.4.1 --lib cuda,cufile").output();
    assert!(text.starts_with("13.3.0 -> 13.4.1: "), "{text}");
    let places = ["Breaking (abi)", "Breaking (source)", "\nEnums", "Other additive"];
    assert!(places.map(|heading| text.find(heading).unwrap()).is_sorted());
    assert!(text.contains("\n    +  47  CUDA_ERROR_MULTICAST_RESOURCE_FULL      "), "{text}");
    assert!(text.contains("\n    + 227  CUDA_ERROR_INSUFFICIENT_LOADER_VERSION  "), "{text}");
    assert!(text.contains("Not compared: only 13.4.1 has driver on windows-aarch64"), "{text}");
    assert_eq!(run("diff v13.3.0 13.3").output(), "13.3.0 -> 13.3.0: no changes\n");
}

#[test]
fn json_has_the_promised_keys() {
    let text = run("diff 13.3 13.4.1.0 --enum CUresult --format json").output();
    let document: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        json!([document["format"], document["from"], document["to"]]),
        json!([1, "13.3.0", "13.4.1"])
    );
    let mut last = document["changes"].as_array().unwrap().last().unwrap().clone();
    assert!(last.as_object_mut().unwrap().remove("explanation").is_some());
    let expected = json!({
        "library": "driver", "kind": "enumerator", "name": "CUDA_ERROR_FABRIC_NOT_READY",
        "parent": "CUresult", "change": "added", "severity": "additive", "old": null, "new": 919,
    });
    assert_eq!(last, expected);
    let widest = run("diff 13.3 13.4 --lib nvml --format json").changes();
    assert!(widest.iter().any(|change| change["new"] == u64::MAX));
}

#[test]
fn filters_keep_what_they_name() {
    for (filter, key, value) in [
        ("--lib cuFile", "library", json!("cufile")),
        ("--kind function", "kind", json!("function")),
        ("--enum cudaError", "parent", json!("cudaError_t")),
        ("--enum curesult", "parent", json!("CUresult")),
        ("--target x86_64-pc-windows-msvc", "targets", json!(null)),
    ] {
        let changes = run(&format!("diff 12.9.1 13.4.1 --format json {filter}")).changes();
        assert!(!changes.is_empty() && changes.iter().all(|it| it[key] == value), "{filter}");
    }
}

#[test]
fn fail_on_follows_the_worst_change_shown() {
    for (filter, source, abi) in
        [("--lib nvml", 1, 1), ("--lib runtime", 1, 0), ("--enum CUresult", 0, 0)]
    {
        let status =
            |gate| run(&format!("diff 13.2.2 13.3.0 {filter}{gate}")).status.code().unwrap();
        assert_eq!(["", " --fail-on source", " --fail-on abi"].map(status), [0, source, abi]);
    }
}

#[test]
fn colour_is_for_terminals_and_obeys_no_color() {
    let folder = tempfile::tempdir().unwrap();
    let is_coloured = |variables: &[&str]| {
        let mut command = command(folder.path());
        command.args(["diff", "13.3", "13.4", "--lib", "cufile"]);
        finish(command.envs(variables.iter().map(|name| (name, "1")))).output().contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path());
    command.args(["diff", "12.9", "13.5", "--format", "json", "--fail-on", "abi"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn bad_arguments_name_the_next_step() {
    run("diff 13.3 nowhere").refuses("neither a release such as 13.3.0 nor a folder");
    run("diff 13.3 13.4 --enum CUresul").refuses("did you mean CUresult");
    run("diff 13.3 13.4 --lib drivr").refuses("did you mean `driver`");
    run("diff 13.3 13.4 --kind macro").refuses("enumerator");
    run("diff 13.3 13.4 --target aarch64-pc-windows-msvc").refuses("no library in common");
    run_in(tempfile::tempdir().unwrap().path(), "diff 13.3 13.3.99").refuses("--offline");
    run("diff 13.3 .").refuses("contains no toolkit headers");
}

#[test]
fn a_projects_own_snapshots_are_read_however_they_were_saved() {
    let project = tempfile::tempdir().unwrap();
    let (root, folder) = (project.path(), project.path().join("generated/api/13.3.0"));
    fs::write(root.join("headers-manifest.toml"), include_str!("../../../headers-manifest.toml"))
        .unwrap();
    fs::create_dir_all(&folder).unwrap();
    let real = include_str!("../../../generated/api/13.3.0/nvrtc.txt");
    let save = |text: String| fs::write(folder.join("nvrtc.txt"), text).unwrap();
    let diff = "diff 13.2 13.3 --lib nvrtc";

    let mut api = snapshot::read(real).unwrap();
    api.items.extend([("EXTRA".into(), api.items["nvrtcVersion"].clone())]);
    save(format!("\u{feff}{}", snapshot::write(&api)).replace('\n', "\r\n"));
    assert!(run_in(root, diff).output().contains("EXTRA"));
    for (text, message) in [
        (real.replacen("\n\n", "\n<<<<<<< HEAD\n", 1), "nvrtc.txt: line 6: a merge conflict"),
        (real.replace("snapshot 2", "snapshot 9"), "install a newer codegen"),
    ] {
        save(text);
        run_in(root, diff).refuses(message);
        run_in(root, "explain 1").refuses(message);
    }
}
