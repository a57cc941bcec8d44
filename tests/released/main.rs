//! Holds the project to what it has released: the API of generated crates, of `ctk-core` and of
//! launchers, the command line, and the files that users store.

#![cfg(unix)]

mod api;
mod commands;
mod file_list;
mod formats;
mod json;
mod programs;
mod project;
mod second_project;
mod spoiled_api;

use std::path::{Path, PathBuf};

fn here(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

#[track_caller]
fn assert_kept(broken: &[String]) {
    let first = broken[..broken.len().min(40)].join("\n");
    assert!(broken.is_empty(), "{} released things are broken:\n{first}", broken.len());
}

/// Requires a report for each of the parts, and no other.
#[track_caller]
fn assert_reports(broken: &[String], parts: &[&str]) {
    for part in parts {
        assert!(broken.iter().any(|it| it.contains(part)), "`{part}` is not in {broken:#?}");
    }
    for report in broken {
        assert!(parts.iter().any(|part| report.contains(part)), "not expected: {report}");
    }
}
