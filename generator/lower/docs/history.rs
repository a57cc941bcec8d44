//! The releases known before a module's in, the first to have each type and constant out.

use std::collections::{BTreeSet, HashMap};

use crate::lower::{Input, Module};
use crate::model::Line;

/// What the earlier releases of one library declare.
#[derive(Default)]
struct Earlier<'a> {
    oldest: Option<Line>,
    first: HashMap<&'a str, Line>,
}

pub struct History<'a> {
    line: Line,
    libraries: HashMap<String, Earlier<'a>>,
}

impl<'a> History<'a> {
    pub fn before(input: &Input<'a>, module: &Module) -> Self {
        let sources: BTreeSet<&String> = module.own().map(|(_, it)| &it.source.0).collect();
        let earlier =
            |library: &String| (library.clone(), Earlier::new(input, library, module.line));
        Self { line: module.line, libraries: sources.into_iter().map(earlier).collect() }
    }

    /// Whether a release before `line` is known, so that what it lacks is known to be new.
    pub fn reaches_before(&self, library: &str, line: Line) -> bool {
        self.libraries.get(library).and_then(|it| it.oldest).is_some_and(|oldest| oldest < line)
    }

    /// The release that added a type or constant, unless the oldest one known has it.
    pub fn added(&self, library: &str, name: &str) -> Option<Line> {
        let first = self.libraries.get(library)?.first.get(name).copied().unwrap_or(self.line);
        self.reaches_before(library, first).then_some(first)
    }
}

impl<'a> Earlier<'a> {
    fn new(input: &Input<'a>, library: &str, before: Line) -> Self {
        let mut earlier = Self::default();
        for api in input.toolkits.iter().filter_map(|toolkit| toolkit.api(library)) {
            if api.release.line() < before {
                earlier.note(api.release.line(), api.items.keys().map(String::as_str));
            }
        }
        for ((release, name), text) in &input.history.texts {
            let line = release.line();
            let is_rendered = input.toolkits.iter().any(|toolkit| toolkit.release.line() == line);
            if name == library && line < before && !is_rendered {
                earlier.note(line, text.lines().filter_map(declared_name));
            }
        }
        earlier
    }

    fn note(&mut self, line: Line, names: impl Iterator<Item = &'a str>) {
        self.oldest = Some(self.oldest.map_or(line, |oldest| oldest.min(line)));
        for name in names {
            self.first.entry(name).and_modify(|first| *first = line.min(*first)).or_insert(line);
        }
    }
}

/// The type or constant that a snapshot's line declares. Reading a whole snapshot costs far more.
fn declared_name(line: &str) -> Option<&str> {
    let (_, rest) =
        line.split_once(' ').filter(|(kind, _)| !matches!(*kind, "function" | "note"))?;
    let end =
        rest.bytes().position(|byte| matches!(byte, b' ' | b':' | b'.')).unwrap_or(rest.len());
    let is_member = rest[end..].starts_with('.') || rest[end..].starts_with("::");
    (!is_member).then_some(&rest[..end])
}
