//! Finds the Rust paths in a file, such as `v13_3::driver::cuInit`. A `use` with braces gives one
//! path for each name in them.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::Tokens;
use crate::model::MinorRelease;

pub struct RustPath {
    /// The last segment may be `*`.
    pub segments: Vec<String>,
    pub line: usize,
    /// Whether the path is part of a `use` declaration.
    pub is_import: bool,
}

/// The release that a module name such as `v13_3` refers to.
pub fn module_release(name: &str) -> Option<MinorRelease> {
    let (major, minor) = name.strip_prefix('v')?.split_once('_')?;
    Some(MinorRelease { major: major.parse().ok()?, minor: minor.parse().ok()? })
}

/// The tokens of the `use` declaration that starts at `at`, after the keyword.
pub fn import_at(tokens: &Tokens, at: usize) -> Option<Range<usize>> {
    // `use<'a>` is a bound of an `impl Trait` type.
    if tokens.word(at) != "use" || tokens.word(at + 1) == "<" {
        return None;
    }
    Some(at + 1..tokens.siblings(at).find(|&next| tokens.word(next) == ";")?)
}

/// A lone identifier is a path only in a `use` declaration.
pub fn find(tokens: &Tokens) -> Vec<RustPath> {
    let segment = |at| tokens.identifier(at).or((tokens.word(at) == "*").then_some("*"));
    // The path before each opening brace of a `use` declaration, by the index of the brace.
    let mut prefixes: HashMap<usize, Vec<String>> = HashMap::new();
    let (mut paths, mut import, mut next) = (Vec::new(), 0..0, 0);
    for start in tokens.indices() {
        import = import_at(tokens, start).unwrap_or(import);
        let is_import = import.contains(&start);
        let is_alias = is_import && [tokens.word(start), tokens.before(start, 1)].contains(&"as");
        let prefix = tokens.parent(start).and_then(|brace| prefixes.get(&brace));
        let is_path = is_import || prefix.is_some() || tokens.word(start + 1) == "::";
        let Some(first) = segment(start).filter(|_| start >= next && is_path && !is_alias) else {
            continue;
        };
        let mut segments = prefix.cloned().unwrap_or_default();
        segments.push(first.to_owned());
        next = start + 1;
        while let Some(name) = segment(next + 1).filter(|_| tokens.word(next) == "::") {
            segments.push(name.to_owned());
            next += 2;
        }
        if tokens.starts_with(next, &["::", "{"]) {
            prefixes.insert(next + 1, segments);
        } else {
            paths.push(RustPath { segments, line: tokens.line(next - 1), is_import });
        }
    }
    paths
}
