//! Library names in, their annotations out: the project's entries over the embedded ones.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use toml::{Table, Value};

use super::{AnnotationSet, Annotations};
use crate::{document, embedded};

const FORMAT: u32 = 1;

/// `folder` is a project's `annotations/`, which need not exist.
pub fn load(folder: Option<&Path>, libraries: &[&str]) -> Result<AnnotationSet> {
    let loaded: Vec<_> = libraries
        .par_iter()
        .map(|&library| Ok((library.to_owned(), load_one(folder, library)?)))
        .collect();
    // Collected in order, so that the same error is reported on every run.
    loaded.into_iter().collect()
}

fn load_one(folder: Option<&Path>, library: &str) -> Result<Annotations> {
    let file = format!("{library}.toml");
    let built_in =
        embedded::ANNOTATIONS.iter().find(|(name, _)| *name == library).map(|(_, text)| *text);
    let built_in_name = format!("the built-in {file}");
    let path = folder.map(|folder| folder.join(&file));
    let Some((path, text)) =
        path.as_ref().zip(path.as_deref().map(document::read).transpose()?.flatten())
    else {
        return built_in.map_or(Ok(Annotations::default()), |text| {
            document::parse(&built_in_name, text, FORMAT)
        });
    };

    // Read alone first, so that an error has the user's line number.
    let name = path.display().to_string();
    let own = document::parse(&name, &text, FORMAT)?;
    let Some(built_in) = built_in.filter(|built_in| !document::same_text(&text, built_in)) else {
        return Ok(own);
    };
    let mut merged: Table = document::parse(&built_in_name, built_in, FORMAT)?;
    for (key, value) in document::parse::<Table>(&name, &text, FORMAT)? {
        match (merged.get_mut(&key), value) {
            // An entry is replaced whole: half of one function's roles would be a guess.
            (Some(Value::Table(entries)), Value::Table(own)) => entries.extend(own),
            (_, value) => drop(merged.insert(key, value)),
        }
    }
    document::parse(&name, &merged.to_string(), FORMAT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projects_file_adds_to_the_built_in_one() {
        let folder = tempfile::tempdir().unwrap();
        let text = "format = 1\n[codes]\nNEW = { explanation = 'New.' }\n\
                    NVRTC_ERROR_COMPILATION = { explanation = 'Mine.' }\n";
        std::fs::write(folder.path().join("nvrtc.toml"), text).unwrap();
        let (built_in, merged) =
            (load_one(None, "nvrtc").unwrap(), load_one(Some(folder.path()), "nvrtc").unwrap());
        assert_eq!(merged.codes.len(), built_in.codes.len() + 1);
        let replaced = &merged.codes["NVRTC_ERROR_COMPILATION"];
        assert_eq!((replaced.explanation.as_str(), &replaced.hint), ("Mine.", &None));
        assert_eq!(merged.status_type(), Some("nvrtcResult"));
        assert_eq!(format!("{:?}", merged.roles), format!("{:?}", built_in.roles));
    }
}
