//! The generator's imports run one way, between its folders and between its files.

mod graph;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use ctk_testkit::{root, tree};
use graph::Graph;

/// Each part of `generator/`, after all that it may import. Every part may import `common` and `model`
/// if it is listed after them. A module belongs to the longest of these paths that it is under.
const MAY_IMPORT: &[(&str, &str)] = &[
    ("common", ""),
    ("doxygen", ""),
    ("model", ""),
    ("output", ""),
    ("project", ""),
    ("fetch", "project"),
    ("clang", ""),
    ("rust", "doxygen"),
    ("compat", "project"),
    ("reports", "doxygen output project rust compat"),
    ("bindings/parse", "doxygen project clang rust"),
    ("bindings/lower", "doxygen project rust compat"),
    // It prints a finished `lower::Crate`, and never sees the project.
    ("bindings/render", "doxygen rust compat bindings/lower"),
    (
        "bindings",
        "output project fetch clang compat reports bindings/parse bindings/lower bindings/render",
    ),
    ("kernels", "doxygen output project fetch clang rust"),
    // It tries headers, and then a whole manifest entry, to see what they bind.
    ("add_library", "project fetch clang bindings/parse bindings"),
    ("cli", "output project fetch compat reports bindings kernels add_library"),
];

fn part_of(module: &str) -> Option<usize> {
    let parts = MAY_IMPORT.iter().enumerate();
    let holding = parts.filter(|(_, (part, _))| Path::new(module).starts_with(part));
    holding.max_by_key(|(_, (part, _))| part.len()).map(|(index, _)| index)
}

fn forbidden(graph: &Graph) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    for (module, imports) in
        graph.iter().filter(|(name, _)| !["", "build", "main"].contains(&&***name))
    {
        let own = part_of(module).unwrap_or_else(|| panic!("{module} is in no listed part"));
        for import in imports {
            let other = part_of(import).unwrap();
            let mut allowed = MAY_IMPORT[own].1.split(' ').chain(["common", "model"]);
            if other > own || (other < own && !allowed.any(|part| part == MAY_IMPORT[other].0)) {
                faults.insert(format!("{module} imports {import}"));
            }
        }
    }
    faults
}

static GENERATOR: LazyLock<Graph> = LazyLock::new(|| graph_of("generator"));

fn graph_of(folder: &str) -> Graph {
    // A generated crate has `support` as a module, so its paths start with `crate::support`.
    let module = Path::new(if folder == "support" { folder } else { "" });
    let mut files = tree(&root().join(folder));
    files.retain(|path, _| path.extension().is_some_and(|it| it == "rs"));
    let sources = Vec::from_iter(files.into_iter().map(|(path, text)| (module.join(path), text)));
    graph::of(sources.iter().map(|(path, text)| (path.as_path(), text.as_str())))
}

#[test]
fn each_part_imports_only_what_it_may() {
    assert_eq!(forbidden(&GENERATOR), BTreeSet::new());
}

/// A small generator, whose renderer has this source.
fn with_renderer(source: &str) -> Graph {
    graph::of([
        (Path::new("lib.rs"), "mod bindings; mod project;"),
        (Path::new("project/mod.rs"), "mod lock; pub use lock::*;"),
        (Path::new("project/lock.rs"), "use super::Project; pub struct Lock;"),
        (Path::new("bindings/mod.rs"), "mod render;"),
        (Path::new("bindings/render.rs"), source),
    ])
}

#[test]
fn a_forbidden_import_is_seen_however_it_is_written() {
    for source in [
        "use crate::project::Lock;",
        "use crate::{bindings::render, project::lock};",
        "use super::super::project::lock::*;",
        "fn f() { quote!(crate::project::f(#x)); g(crate::project::Lock::new()) }",
    ] {
        let faults = forbidden(&with_renderer(source));
        assert_eq!(Vec::from_iter(faults), ["bindings/render imports project/lock"], "{source}");
    }
}

fn circles(graph: &Graph) -> Vec<String> {
    let pairs = graph.iter().flat_map(|(a, imports)| imports.iter().map(move |b| (a, b)));
    let mutual = pairs.filter(|(a, b)| a < b && graph[*b].contains(*a));
    mutual.map(|(a, b)| format!("{a} and {b}")).collect()
}

#[test]
fn no_two_files_import_each_other() {
    assert_eq!(circles(&GENERATOR), [""; 0]);
    assert_eq!(circles(&graph_of("support")), [""; 0]);
}

#[test]
fn a_circle_is_seen_through_a_re_export() {
    let graph = graph::of([
        (Path::new("lib.rs"), "mod a; mod b; pub use a::*; pub use b::B;"),
        (Path::new("a.rs"), "use super::B; pub struct A(B);"),
        (Path::new("b.rs"), "pub struct B(crate::A);"),
    ]);
    assert_eq!(circles(&graph), ["a and b"]);
}
