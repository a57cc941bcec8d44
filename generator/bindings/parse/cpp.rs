//! Patches headers in memory, so that the C parser sees prototypes that they hide behind `#ifdef
//! __cplusplus`.
//!
//! Such a prototype has C linkage and is plain C, except that it names a C++ class. The manifest's
//! `cpp_types` gives each of those classes a C type of the same layout.

use std::fs;
use std::path::PathBuf;

use super::Job;

const GUARDS: [&str; 3] = ["#ifdef__cplusplus", "#ifdefined(__cplusplus)", "#if__cplusplus"];

/// The C typedefs that replace the C++ classes.
pub fn typedefs(job: &Job) -> String {
    let types = job.library.headers.cpp_types.iter();
    types.map(|(class, plain)| format!("typedef {plain} {class};\n")).collect()
}

/// The path and the patched text of each header that the manifest lists for the library.
pub fn patched_headers(job: &Job) -> Vec<(PathBuf, String)> {
    let headers = &job.library.headers;
    let classes: Vec<&str> = headers.cpp_types.keys().map(String::as_str).collect();
    let listed = headers.required.iter().chain(&headers.optional).chain(&headers.linux);
    let patch = |header: &String| {
        let path = job.find_header(header)?;
        let text = patched(&fs::read_to_string(&path).ok()?, &classes);
        Some((path, text))
    };
    listed.filter(|_| !classes.is_empty()).filter_map(patch).collect()
}

/// Replaces the `#ifdef __cplusplus` before a block of prototypes that use `classes` with `#if 1`.
/// Every byte keeps its offset, since comments are read from the file on disk.
pub fn patched(text: &str, classes: &[&str]) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let patch = |(at, line): (usize, &&str)| {
        let directive = line.split('/').next().unwrap_or_default().trim_end();
        let is_guard = GUARDS.contains(&&*directive.split_whitespace().collect::<String>());
        match is_guard && has_only_prototypes(&lines[at + 1..], classes) {
            true => format!("{:1$}{2}", "#if 1", directive.len(), &line[directive.len()..]),
            false => (*line).to_owned(),
        }
    };
    lines.iter().enumerate().map(patch).collect()
}

/// Whether the lines up to the `#endif` mention one of the C++ `classes`, and contain no braces and
/// no other directive.
fn has_only_prototypes(lines: &[&str], classes: &[&str]) -> bool {
    let Some(end) = lines.iter().position(|line| line.trim_start().starts_with('#')) else {
        return false;
    };
    let block = lines[..end].concat();
    let mut words = block.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    lines[end].trim_start_matches(['#', ' ', '\t']).starts_with("endif")
        && !block.contains(['{', '}'])
        && words.any(|word| classes.contains(&word))
}
