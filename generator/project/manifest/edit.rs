//! Adds releases and libraries to a manifest's text, preserving its comments, order and line ends.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, Value};

use super::Version;
use crate::common::files::BOM;
use crate::model::Release;

/// Adds each release to `releases`, replacing any other patch of the same minor release.
pub fn with_releases(text: &str, releases: &[Release]) -> Result<String> {
    let mut document = parse_document(text)?;
    let list = document.entry("releases").or_insert(toml_edit::value(Array::new()));
    let list = list.as_array_mut().context("`releases` is not a list")?;
    let before = list.to_string();
    for &release in releases {
        put_release(list, release);
    }
    if list.to_string() == before {
        return Ok(text.to_owned());
    }
    Ok(with_encoding_of(text, &document.to_string()))
}

/// Appends the `tables` of a new library and its component, and records the component's
/// `overrides`. If the manifest lists `default_libraries`, the library is added there too; without
/// that list, a project's own libraries are defaults anyway.
pub fn with_library(
    text: &str,
    name: &str,
    tables: &str,
    overrides: &[(Release, &Version)],
) -> Result<String> {
    let mut document = parse_document(text)?;
    if let Some(list) = document.get_mut("default_libraries").and_then(Item::as_array_mut) {
        insert(list, list.len(), name);
    }
    for (release, version) in overrides {
        let mut table = Table::new();
        table.set_implicit(true);
        let all = document.entry("overrides").or_insert(table.clone().into());
        let all = all.as_table_like_mut().context("`overrides` is not a table")?;
        all.entry(&release.to_string()).or_insert(table.into())[name] = version.to_string().into();
    }
    Ok(with_encoding_of(
        text,
        &format!("{}\n\n{tables}", document.to_string().trim_end_matches('\n')),
    ))
}

fn parse_document(text: &str) -> Result<DocumentMut> {
    Ok(text.trim_start_matches(BOM).replace("\r\n", "\n").parse()?)
}

/// Gives the `edited` text the byte order mark and the line ends of the `original`.
fn with_encoding_of(original: &str, edited: &str) -> String {
    let bom = &original[..original.len() - original.trim_start_matches(BOM).len()];
    let line_end = if original.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{bom}{}", edited.replace('\n', line_end))
}

fn put_release(list: &mut Array, release: Release) {
    let listed: Vec<Option<Release>> =
        list.iter().map(|value| value.as_str()?.parse().ok()).collect();
    if listed.contains(&Some(release)) {
        return;
    }
    let minor = Some(release.minor_release());
    if let Some(index) = listed.iter().position(|other| other.map(Release::minor_release) == minor)
    {
        list.replace(index, release.to_string());
    } else {
        let older = listed.iter().rposition(|other| *other < Some(release));
        insert(list, older.map_or(0, |index| index + 1), &release.to_string());
    }
}

/// Inserts an array element without moving any comment. `toml_edit` stores a trailing comment as
/// the prefix of the next element, so that prefix is split between the new element and the next.
fn insert(list: &mut Array, index: usize, entry: &str) {
    let text = |raw: Option<&toml_edit::RawString>| raw?.as_str().map(str::to_owned);
    let prefix = |value: &Value| text(value.decor().prefix()).unwrap_or_default();
    let indent = list.iter().find_map(|value| Some(prefix(value).rsplit_once('\n')?.1.to_owned()));

    let following = match list.get(index) {
        Some(next) => prefix(next),
        None => {
            let comma = list.trailing_comma();
            let suffix = list.iter_mut().last().filter(|_| !comma).and_then(|last| {
                let suffix = text(last.decor().suffix());
                last.decor_mut().set_suffix("");
                suffix
            });
            suffix.unwrap_or_default() + list.trailing().as_str().unwrap_or_default()
        }
    };
    let (before, after) = match following.find('\n') {
        Some(end) => {
            let indent = indent.as_deref().unwrap_or("    ");
            (format!("{}\n{indent}", &following[..end]), &following[end..])
        }
        None if index == list.len() => (" ".repeat(index.min(1)), following.as_str()),
        None => (following.clone(), " "),
    };
    match list.get_mut(index) {
        Some(next) => next.decor_mut().set_prefix(after),
        None => list.set_trailing(after),
    }
    list.insert_formatted(index, Value::from(entry).decorated(before, ""));
}
