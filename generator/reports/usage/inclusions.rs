//! Finds the other files that a Rust file includes, by `mod`, `include!` and `include_bytes!`.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wildmatch::WildMatch;

use super::cargo;
use super::tokens::Tokens;

pub struct Inclusion {
    /// The paths that the included file may have. A part that is known only during `cargo build` is
    /// written as `$NAME`.
    pub candidates: Vec<PathBuf>,
    pub line: usize,
    pub kind: InclusionKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InclusionKind {
    Code,
    /// Code in a macro's arguments or definition, which may never be compiled in this place.
    PossibleCode,
    /// The file of `include_str!` or `include_bytes!`.
    Data,
}

pub fn find(tokens: &Tokens, file: &Path) -> Vec<Inclusion> {
    let mut inclusions = Vec::new();
    for at in tokens.indices() {
        let mut add = |kind, candidates| {
            inclusions.push(Inclusion { candidates, line: tokens.line(at), kind });
        };
        let is_included = tokens.word(at + 1) == "!" && tokens.end(at + 2) > at + 4;
        let is_quoted = || tokens.macros_around(at).any(|name| name.contains("quote"));
        match tokens.word(at) {
            "mod" if tokens.identifier(at + 1).is_some() && tokens.word(at + 2) == ";" => {
                let is_outside_macros = tokens.macros_around(at).next().is_none();
                let kind = if is_outside_macros {
                    InclusionKind::Code
                } else {
                    InclusionKind::PossibleCode
                };
                module(tokens, at, file, kind, add);
            }
            "include" if is_included && !is_quoted() => {
                let path = included(tokens, at + 2, file);
                match matching_files(&path) {
                    Some(files) => add(InclusionKind::PossibleCode, files),
                    None => add(InclusionKind::Code, vec![path]),
                }
            }
            "include_str" | "include_bytes" if is_included && !is_quoted() => {
                add(InclusionKind::Data, vec![included(tokens, at + 2, file)]);
            }
            _ => {}
        }
    }
    inclusions
}

/// Adds the files of the declaration `mod name;` at `at`.
fn module(
    tokens: &Tokens,
    at: usize,
    file: &Path,
    kind: InclusionKind,
    mut add: impl FnMut(InclusionKind, Vec<PathBuf>),
) {
    let folder = file.parent().unwrap_or(file);
    let inline = tokens.parents(at).filter(|&open| tokens.before(open, 2) == "mod");
    let inline = Vec::from_iter(inline.map(|open| {
        path_attributes(tokens, open - 2).first().copied().unwrap_or(tokens.before(open, 1))
    }));
    let nested = PathBuf::from_iter(inline.iter().rev());
    // A module's file is next to a crate root or a `mod.rs`, but in a subfolder for any other
    // parent. A file does not show whether it is a crate root, so both places are tried.
    let bases = [folder.join(&nested), file.with_extension("").join(&nested)];
    let paths = path_attributes(tokens, at);
    for path in &paths {
        let bases = if inline.is_empty() { &bases[..1] } else { &bases };
        add(kind, bases.iter().map(|base| base.join(path)).collect());
    }
    let name = tokens.word(at + 1);
    let usual = bases
        .iter()
        .flat_map(|base| [base.join(format!("{name}.rs")), base.join(name).join("mod.rs")]);
    // If the path attribute is under `cfg_attr`, other configurations still use the default path.
    add(if paths.is_empty() { kind } else { InclusionKind::PossibleCode }, usual.collect());
}

/// The values of `#[path = "..."]` on the module at `at`, inside `cfg_attr` too.
fn path_attributes(tokens: &Tokens, at: usize) -> Vec<&str> {
    let is_same_item = |&earlier: &usize| !["{", "}", ";"].contains(&tokens.word(earlier));
    let start = (0..at).rev().take_while(is_same_item);
    let paths = start.filter(|&earlier| tokens.starts_with(earlier, &["path", "="]));
    paths.filter_map(|earlier| tokens.string(earlier + 2)).collect()
}

/// The files that match a path with `*` in it. Returns `None` if the path has no `*`, or if it
/// contains a `$NAME` that is known only during `cargo build`.
fn matching_files(pattern: &Path) -> Option<Vec<PathBuf>> {
    let text = pattern.to_str().filter(|text| text.contains('*') && !text.contains('$'))?;
    let folder = pattern.ancestors().find(|part| !part.to_string_lossy().contains('*'))?;
    let start = Path::new(".").join(folder);
    let pattern = WildMatch::new(&Path::new(".").join(text).to_string_lossy());
    let entries = WalkDir::new(start).follow_links(true).sort_by_file_name().into_iter().flatten();
    let paths = entries.map(|entry| entry.into_path());
    Some(paths.filter(|path| pattern.matches(&path.to_string_lossy())).collect())
}

/// The path in the brackets that open at `open`: a string, or a `concat!` of strings and `env!`.
fn included(tokens: &Tokens, open: usize, file: &Path) -> PathBuf {
    let mut path = String::new();
    for at in open + 1..tokens.end(open) {
        let is_variable = ["env", "option_env"].contains(&tokens.before(at, 3));
        match (tokens.string(at), tokens.identifier(at)) {
            (Some("CARGO_MANIFEST_DIR"), _) if is_variable => {
                let manifest = cargo::manifests_above(file).into_iter().next();
                let package = manifest.as_deref().and_then(Path::parent);
                path += &package.unwrap_or(Path::new("$CARGO_MANIFEST_DIR")).to_string_lossy();
            }
            (Some(name), _) if is_variable => path += &format!("${name}"),
            (Some(text), _) => path += text,
            (_, Some("concat" | "env" | "option_env" | "stringify" | "std" | "core")) => {}
            // A macro variable after a known prefix may match any file name.
            (_, Some(_)) if tokens.before(at, 1) == "$" && !path.is_empty() => path.push('*'),
            (_, Some(name)) => path += &format!("${name}"),
            _ => {}
        }
    }
    if path.starts_with('$') { path.into() } else { file.with_file_name("").join(path) }
}
