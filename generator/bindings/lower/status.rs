//! Builds the table of explanations for each status enum, from the annotations or, with `--text
//! header`, from the headers' comments.

use std::collections::BTreeSet;

use super::{CodeRow, Definition, EnumKind, Flavor, Input, Module, RustEnum, StatusPage};
use crate::common::progress;
use crate::doxygen;
use crate::model::{History, Release, Toolkit};
use crate::project::manifest::DocSource;

/// The table row of one status code. The header comment is taken from the newest release that has
/// one, as it describes the newest driver.
fn row(input: &Input, toolkits: &[Toolkit], library: &str, name: &str, value: i128) -> CodeRow {
    let own = input.annotations_of(library).codes.get(name);
    let quoted = if input.doc_source == DocSource::Header { toolkits } else { &[] };
    let comments = quoted.iter().rev().filter_map(|toolkit| toolkit.comment(library, name));
    let from_header = comments.map(doxygen::prose).find(|text| !text.is_empty());
    CodeRow {
        value: value as i64,
        name: name.to_owned(),
        explanation: from_header.or_else(|| Some(own?.explanation.clone())),
        hint: own.and_then(|code| code.hint.clone()),
    }
}

/// Fills in the table of the module's status enum, sorted by value. Two names for one value keep
/// their order.
pub fn fill(input: &Input, major: &[Toolkit], module: &mut Module) {
    let own =
        module.definitions.values_mut().filter(|definition| definition.origin == module.release);
    for RustEnum { kind, values, .. } in own.flat_map(Definition::enums_mut) {
        if let EnumKind::Status(table) = kind {
            table.extend(values.iter().filter_map(|code| {
                Some(row(input, major, &module.library, &code.name, *code.value.first()?))
            }));
            table.sort_by_key(|code| code.value);
        }
    }
}

pub fn pages(input: &Input) -> Vec<StatusPage> {
    let rendered = History::new(input.toolkits);
    input.libraries().filter_map(|library| page(input, &rendered, library)).collect()
}

fn page(input: &Input, rendered: &History, library: &str) -> Option<StatusPage> {
    let annotations = input.annotations_of(library);
    let type_name = annotations.status_type()?;
    let mut codes = rendered.enumerators(library, type_name);
    codes.retain(|(name, _), _| !annotations.counters.contains_key(*name));
    codes.sort_by_cached_key(|&(name, value), _| (value, name));
    let span = |releases: &[Release]| {
        Some((releases.first()?.minor_release(), releases.last()?.minor_release()))
    };
    let (oldest, newest) = span(&Vec::from_iter(rendered.of(library).map(|(_, api)| api.release)))?;
    let only = |releases: &[Release]| match span(releases)? {
        (first, last) if first == oldest && last == newest => None,
        (first, last) if last == newest => Some(format!("from {first}")),
        (first, last) if first == last => Some(format!("{first} only")),
        (first, last) => Some(format!("{first} to {last}")),
    };
    let rows = codes.iter().map(|(&(name, value), releases)| {
        (row(input, input.toolkits, library, name, value), only(releases))
    });
    Some(StatusPage {
        library: library.to_owned(),
        title: input.title(library).to_owned(),
        type_name: type_name.to_owned(),
        rows: rows.collect(),
    })
}

/// Warns of status codes with no explanation. A hint is optional, but an empty hint is a
/// placeholder and gets a warning too.
pub fn warnings(input: &Input, pages: &[StatusPage]) -> Vec<String> {
    let could_quote = input.flavor == Flavor::Standalone && input.doc_source == DocSource::Own;
    let mut warnings = Vec::new();
    for StatusPage { library, rows, .. } in pages {
        let rows = || rows.iter().map(|(row, _)| row);
        let is_unexplained = |row: &&CodeRow| row.explanation.as_deref().is_none_or(str::is_empty);
        let names = BTreeSet::from_iter(rows().filter(is_unexplained).map(|row| &row.name));
        if !names.is_empty() && could_quote {
            warnings.push(format!(
                "codegen has no explanation for these status codes of {library}, so \
                 `explanation()` gives `None` for them: {}. `--text header` takes explanations \
                 from the headers' comments, which you may not republish",
                progress::list(&names),
            ));
        } else if !names.is_empty() {
            let entry = |name| format!("\n[codes.{name}]\nexplanation = \"\"\nhint = \"\"");
            warnings.push(format!(
                "no explanation yet for {}. Paste this into annotations/{library}.toml, and say \
                 what each code means and what to do about it:{}",
                progress::list(&names),
                String::from_iter(names.iter().map(entry))
            ));
        }
        let unhinted = rows().filter(|row| row.hint.as_deref() == Some("") && !is_unexplained(row));
        let names = progress::list(unhinted.map(|row| &row.name));
        warnings.extend((!names.is_empty()).then(|| {
            format!("no hint yet for {names}; write it in annotations/{library}.toml, or delete its line")
        }));
    }
    warnings
}
