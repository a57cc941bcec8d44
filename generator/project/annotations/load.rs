//! Loads each library's annotations. A project's entries override the built-in ones.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use memchr::memmem;
use toml::Table;

use super::{AnnotationSet, Annotations};
use crate::common::{embedded, files, parallel};
use crate::project::document;

const FORMAT: u32 = 1;

/// Loads the annotations of `libraries` from `folder`, a project's `annotations/`, which need not
/// exist.
///
/// `own` lists the libraries that the project defines itself, for which a built-in file of the same
/// name is ignored. The `unread` tables may be left empty, to save the time of parsing them.
pub fn load(
    folder: Option<&Path>,
    libraries: &[&str],
    own: &[String],
    unread: &[&str],
) -> Result<AnnotationSet> {
    let loaded = parallel::try_map(libraries, |&library| {
        Ok((library.to_owned(), load_one(folder, library, own, unread)?))
    });
    Ok(AnnotationSet::from_iter(loaded?))
}

fn load_one(
    folder: Option<&Path>,
    library: &str,
    own: &[String],
    unread: &[&str],
) -> Result<Annotations> {
    let file = format!("{library}.toml");
    let built_in = embedded::text(&embedded::ANNOTATIONS, &file)
        .filter(|_| own.iter().all(|name| name != library));
    let path = folder.map(|folder| folder.join(&file));
    let own = path.as_deref().map(files::read).transpose()?.flatten();
    let name = path.unwrap_or_default().display().to_string();
    let annotations = match (&own, built_in) {
        // A project's entry in a table replaces the built-in entry for that key completely, since
        // mixing two sets of roles for one function could produce a wrong signature.
        (Some(own), Some(built_in)) if !files::same_text(own, built_in) => {
            let both = document::parse_over(&name, own, built_in, FORMAT, &|depth, _, _| depth > 0);
            both.map(|both| both.merged)
        }
        (Some(own), None) => document::parse(&name, own, FORMAT),
        (_, Some(text)) => {
            document::parse(&format!("the built-in {file}"), &without_tables(text, unread), FORMAT)
        }
        (None, None) => Ok(Annotations::default()),
    }?;
    let own = built_in.map(|built_in| own_keys(own.as_deref().unwrap_or(built_in), built_in));
    Ok(Annotations { own: own.transpose()?, ..annotations })
}

/// Removes the `unread` tables from the text of a built-in file. In those files, a line that starts
/// with `[` is always a table heading.
pub fn without_tables(text: &str, unread: &[&str]) -> String {
    let is_read = |table: &&str| !unread.contains(&table.split([']', '.']).next().unwrap_or(table));
    let headings = memmem::find_iter(text.as_bytes(), "\n[").chain([text.len()]);
    let tables = headings.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 2)..end]));
    Vec::from_iter(tables.filter(is_read)).join("\n[")
}

/// Lists, by table, the keys that the project added or changed. An entry that it copied unchanged
/// still counts as built in.
fn own_keys(own: &str, built_in: &str) -> Result<BTreeMap<String, Vec<String>>> {
    if files::same_text(own, built_in) {
        return Ok(BTreeMap::new());
    }
    let (own, built_in): (Table, Table) =
        (document::parse("", own, FORMAT)?, document::parse("", built_in, FORMAT)?);
    let tables = own.iter().filter_map(|(table, entries)| {
        let built_in_entry = |key: &str| built_in.get(table)?.get(key);
        let entries =
            entries.as_table()?.iter().filter(|(key, entry)| built_in_entry(key) != Some(entry));
        Some((table.clone(), entries.map(|(key, _)| key.clone()).collect()))
    });
    Ok(tables.collect())
}
