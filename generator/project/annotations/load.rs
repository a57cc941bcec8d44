//! Loads each library's annotations. A project's entries override the built-in ones.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use memchr::memmem;
use rayon::prelude::*;
use toml::Table;

use super::{AnnotationSet, Annotations};
use crate::common::{embedded, files};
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
    let loaded: Vec<_> = libraries
        .par_iter()
        .map(|&library| Ok((library.to_owned(), load_one(folder, library, own, unread)?)))
        .collect();
    // Errors are collected in order, so that every run reports the same one.
    loaded.into_iter().collect()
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
            document::parse_over(&name, own, built_in, FORMAT, &|depth, _, _| depth > 0)
        }
        (Some(own), None) => document::parse(&name, own, FORMAT),
        (_, Some(text)) => {
            document::parse(&format!("the built-in {file}"), &without(text, unread), FORMAT)
        }
        (None, None) => Ok(Annotations::default()),
    }?;
    let own = built_in.map(|built_in| own_keys(own.as_deref().unwrap_or(built_in), built_in));
    Ok(Annotations { own: own.transpose()?, ..annotations })
}

/// Removes the `unread` tables from the text of a built-in file. In those files, a line that starts
/// with `[` is always a table heading.
fn without(text: &str, unread: &[&str]) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_tables_out_of_a_built_in_file_leaves_the_others_whole() {
        let unread = ["roles", "summaries", "codes"];
        for (file, text) in embedded::texts(&embedded::ANNOTATIONS) {
            let mut expected: Table = text.parse().unwrap();
            expected.retain(|table, _| !unread.contains(&table));
            assert_eq!(without(text, &unread).parse::<Table>().unwrap(), expected, "{file}");
        }
    }

    #[test]
    fn a_projects_file_adds_to_the_built_in_one() {
        let folder = tempfile::tempdir().unwrap();
        let text = "format = 1\n[codes]\nNEW = { explanation = 'New.' }\n\
                    NVRTC_ERROR_COMPILATION = { explanation = 'Mine.' }\n";
        std::fs::write(folder.path().join("nvrtc.toml"), text).unwrap();
        let (built_in, merged) = (
            load_one(None, "nvrtc", &[], &[]).unwrap(),
            load_one(Some(folder.path()), "nvrtc", &[], &[]).unwrap(),
        );
        assert_eq!(merged.codes.len(), built_in.codes.len() + 1);
        let replaced = &merged.codes["NVRTC_ERROR_COMPILATION"];
        assert_eq!((replaced.explanation.as_str(), &replaced.hint), ("Mine.", &None));
        assert_eq!(merged.status_type(), Some("nvrtcResult"));
        assert_eq!(format!("{:?}", merged.roles), format!("{:?}", built_in.roles));
    }
}
