//! Status enums in, the rows of their explanation tables out, in the words that `--text` asks for.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{EnumKind, Input, Module, Shape};
use crate::doxygen;
use crate::manifest::Text;
use crate::model::{Item, Line, Toolkit};

#[derive(Clone, Serialize)]
pub struct CodeRow {
    pub value: i64,
    pub name: String,
    pub explanation: Option<String>,
    pub hint: Option<String>,
}

/// One library's codes over all releases.
#[derive(Serialize)]
pub struct StatusPage {
    pub library: String,
    pub title: String,
    pub type_name: String,
    /// Each with the releases that have it, unless all do.
    pub rows: Vec<(CodeRow, Option<String>)>,
}

/// The newest comment is used, as it describes the newest driver.
fn row(input: &Input, toolkits: &[Toolkit], library: &str, name: &str, value: i128) -> CodeRow {
    let own = input.annotations_of(library).codes.get(name);
    let comments = toolkits
        .iter()
        .rev()
        .filter(|_| input.text == Text::Header)
        .filter_map(|toolkit| toolkit.comment(library, name));
    let from_header = comments.map(doxygen::prose).find(|text| !text.is_empty());
    CodeRow {
        value: value as i64,
        name: name.to_owned(),
        explanation: from_header.or_else(|| Some(own?.explanation.clone())),
        hint: own.and_then(|code| code.hint.clone()),
    }
}

/// Gives the module's status enum its table, sorted by value. Of two names for one value, the
/// first comes first.
pub fn fill(input: &Input, major: &[Toolkit], module: &mut Module) {
    let is_status = |shape: &Shape| matches!(shape, Shape::Enum { kind: EnumKind::Status, .. });
    for definition in module.definitions.values_mut() {
        if definition.origin == module.line && definition.shapes.values().any(is_status) {
            let rows = definition.values.iter().filter_map(|code| {
                Some(row(input, major, &module.library, &code.name, *code.value.first()?))
            });
            definition.codes = rows.collect();
            definition.codes.sort_by_key(|code| code.value);
        }
    }
}

pub fn pages(input: &Input) -> Vec<StatusPage> {
    input.libraries().filter_map(|library| page(input, library)).collect()
}

fn page(input: &Input, library: &str) -> Option<StatusPage> {
    let type_name = input.annotations_of(library).status_type()?;
    let counters = &input.annotations_of(library).counters;
    let apis: Vec<_> = input.toolkits.iter().filter_map(|toolkit| toolkit.api(library)).collect();
    let mut lines: BTreeMap<(i128, &str), Vec<Line>> = BTreeMap::new();
    for api in &apis {
        for item in api.items.get(type_name).into_iter().flat_map(|variants| variants.values()) {
            let Item::Enum(enumeration) = item else { continue };
            for code in
                enumeration.enumerators.iter().filter(|code| !counters.contains_key(&code.name))
            {
                let lines = lines.entry((code.value, &code.name)).or_default();
                lines.push(api.release.line());
                lines.dedup();
            }
        }
    }
    let (oldest, newest) = (apis.first()?.release.line(), apis.last()?.release.line());
    let releases = |lines: &[Line]| match (*lines.first()?, *lines.last()?) {
        (first, last) if first == oldest && last == newest => None,
        (first, last) if last == newest => Some(format!("from {first}")),
        (first, last) if first == last => Some(format!("{first} only")),
        (first, last) => Some(format!("{first} to {last}")),
    };
    let rows = lines.iter().map(|(&(value, name), lines)| {
        (row(input, input.toolkits, library, name, value), releases(lines))
    });
    Some(StatusPage {
        library: library.to_owned(),
        title: input.title(library).to_owned(),
        type_name: type_name.to_owned(),
        rows: rows.collect(),
    })
}

pub fn warnings(pages: &[StatusPage]) -> Vec<String> {
    let unexplained = |page: &StatusPage| {
        if page.rows.is_empty() {
            return Some(format!(
                "{0} has no enum `{1}`; correct `status.type` in annotations/{0}.toml",
                page.library, page.type_name
            ));
        }
        let names: Vec<&str> = page
            .rows
            .iter()
            .filter(|(row, _)| row.explanation.is_none())
            .map(|(row, _)| row.name.as_str())
            .collect();
        (!names.is_empty()).then(|| {
            format!(
                "no explanation yet for {}; add [codes.NAME] to annotations/{}.toml",
                names.join(", "),
                page.library
            )
        })
    };
    pages.iter().filter_map(unexplained).collect()
}
