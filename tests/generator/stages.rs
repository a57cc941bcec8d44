//! The stages of the generator keep apart: each may import only what lies below it.

use std::collections::BTreeSet;
use std::fs;

use ctk_testkit::{files, root};

/// Each folder or file of `generator/`, after all that it may import.
const MAY_IMPORT: &[(&str, &[&str])] = &[
    ("common", &[]),
    ("doxygen", &[]),
    ("model", &["common"]),
    ("project", &["common", "model"]),
    ("fetch", &["common", "model", "project"]),
    ("parse", &["common", "doxygen", "model", "project"]),
    ("lower", &["common", "doxygen", "model", "project"]),
    // It reads the types of a finished `lower::Crate`, and never sees the project.
    ("render", &["common", "doxygen", "model", "lower"]),
    ("compile", &["common", "model"]),
    ("output", &["common"]),
    ("reports", &["common", "doxygen", "model", "project"]),
    (
        "pipeline",
        &[
            "common", "model", "project", "fetch", "parse", "lower", "render", "compile", "output",
            "reports",
        ],
    ),
    // It tries headers, and then a whole entry, to see what they give.
    ("infer", &["common", "model", "project", "fetch", "parse", "pipeline"]),
    // It resolves and pins releases, and tells the user what was written.
    ("cli", &["common", "model", "project", "fetch", "output", "reports", "pipeline", "infer"]),
];

/// The paths inside `quote!` are those of the generated crate.
fn without_quotes(code: &str) -> String {
    let mut parts = code.split("quote!");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |kept, part| {
        let mut depth = 0;
        let closes = |c: char| {
            depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
            depth == 0 && ")}".contains(c)
        };
        kept + part.split_once(closes).map_or("", |(_, rest)| rest)
    })
}

/// What a file of `stage` does that it may not.
fn faults(stage: &str, depth: usize, source: &str) -> BTreeSet<String> {
    let Some((_, allowed)) = MAY_IMPORT.iter().find(|(name, _)| *name == stage) else {
        return [format!("`{stage}` is no stage")].into();
    };
    let code = source.lines().take_while(|line| *line != "#[cfg(test)]");
    let code = Vec::from_iter(code.filter(|line| !line.trim().starts_with("//"))).join("\n");
    let code = without_quotes(&code).replace(&"super::".repeat(depth), "crate::");
    let paths = code.split("crate::").skip(1);
    let first = paths.map(|path| path.split(|c: char| !c.is_alphanumeric()).next().unwrap());
    let imported = first.filter(|name| *name != stage && !allowed.contains(name));
    let mut faults: BTreeSet<_> = imported.map(|name| format!("imports `crate::{name}`")).collect();
    if stage != "pipeline" {
        let entries = ["lower::lower", "lower::Input", "output::write", "output::check"];
        faults.extend(
            entries.into_iter().filter(|it| code.contains(it)).map(|it| format!("uses `{it}`")),
        );
    }
    faults
}

#[test]
fn no_two_stages_may_import_each_other() {
    for (index, (stage, allowed)) in MAY_IMPORT.iter().enumerate() {
        for name in *allowed {
            assert!(MAY_IMPORT[..index].iter().any(|(below, _)| below == name), "{stage}: {name}");
        }
    }
}

#[test]
fn each_stage_imports_only_what_it_may() {
    let generator = root().join("generator");
    let mut stages = BTreeSet::new();
    for file in files(&generator) {
        let path = file.strip_prefix(&generator).unwrap().with_extension("");
        let stage = path.iter().next().unwrap().to_str().unwrap();
        if !["build", "lib", "main"].contains(&stage) {
            let depth = path.iter().filter(|part| *part != "mod").count();
            let faults = faults(stage, depth, &fs::read_to_string(&file).unwrap());
            assert!(faults.is_empty(), "{}: {faults:?}", file.display());
            stages.insert(stage.to_owned());
        }
    }
    assert_eq!(stages.len(), MAY_IMPORT.len());
}

#[test]
fn a_forbidden_import_is_seen_however_it_is_written() {
    for source in [
        "use crate::parse::Job;",
        "use crate::{model, parse};",
        "quote!(crate::ffi::f(#x)); crate::parse::all(jobs)",
        "use super::super::project;",
        "let lowered = lower::lower(input);",
    ] {
        assert_eq!(faults("render", 2, source).len(), 1, "{source}");
    }
}
