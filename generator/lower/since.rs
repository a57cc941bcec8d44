//! The first release that has each symbol, among those rendered and those committed.

use std::collections::HashMap;

use memchr::memmem;
use rayon::prelude::*;

use super::Input;
use crate::model::{Item, Line};

pub struct FirstReleases<'a>(HashMap<&'a str, HashMap<&'a str, Line>>);

impl<'a> FirstReleases<'a> {
    pub fn new(input: &Input<'a>) -> Self {
        let libraries: Vec<&str> = input.libraries().collect();
        Self(
            libraries
                .into_par_iter()
                .map(|library| (library, of_library(input, library)))
                .collect(),
        )
    }

    pub fn of(&self, library: &str, symbol: &str) -> Option<Line> {
        self.0.get(library)?.get(symbol).copied()
    }
}

fn of_library<'a>(input: &Input<'a>, library: &str) -> HashMap<&'a str, Line> {
    let mut first: HashMap<&str, Line> = HashMap::new();
    let mut note = |symbol: &'a str, line: Line| {
        first.entry(symbol).and_modify(|known| *known = line.min(*known)).or_insert(line);
    };
    for api in input.toolkits.iter().filter_map(|toolkit| toolkit.api(library)) {
        for item in api.items.values().flat_map(|variants| variants.values()) {
            if let Item::Function(function) = item {
                [&function.symbol]
                    .into_iter()
                    .chain(&function.per_thread_symbol)
                    .for_each(|symbol| note(symbol, api.release.line()));
            }
        }
    }
    // Only older snapshots can tell more, and searching them is far cheaper than reading them.
    let is_rendered =
        |line: Line| input.toolkits.iter().any(|toolkit| toolkit.release.line() == line);
    let newest = input.toolkits.last().map(|toolkit| toolkit.release.line());
    for ((release, name), text) in &input.history.texts {
        if name != library || is_rendered(release.line()) || Some(release.line()) > newest {
            continue;
        }
        for key in [" symbol=", " per-thread="] {
            for at in memmem::find_iter(text.as_bytes(), key) {
                note(
                    text[at + key.len()..].split_whitespace().next().unwrap_or_default(),
                    release.line(),
                );
            }
        }
    }
    first
}
