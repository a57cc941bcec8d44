//! Searches all snapshots of a library for some names, and parses as few of them as it can.

use anyhow::{Context, Result};

use super::envelope::Envelope;
use super::read::{self, Keep};
use super::store::Store;
use super::syntax::path;
use crate::model::Api;

impl Store {
    /// Whether `test` is true of the library's [`Self::declarations`] in any release. A snapshot is
    /// parsed only if a text search finds a name in it that `is_wanted` accepts.
    pub fn any_declarations(
        &self,
        library: &str,
        is_wanted: impl Fn(&str) -> bool,
        test: impl Fn(&Api) -> bool,
    ) -> Result<bool> {
        let (mut base, mut searched_base, mut is_found) = (None, None, false);
        // Every snapshot is opened even after a match, so that a missing base snapshot is always
        // reported.
        for (release, _) in self.files.keys().filter(|(_, held)| held == library) {
            let holds = self.open(*release, library, &mut base, |envelope| {
                if is_found {
                    return Ok(true);
                }
                // A base without a wanted name need not be searched again for each release.
                let skips_base = envelope.based_on.is_some() && envelope.based_on == searched_base;
                if !may_declare(&envelope, skips_base, &is_wanted) {
                    searched_base = envelope.based_on.or(Some(*release));
                    return Ok(false);
                }
                Ok(test(&read::model(&envelope, Keep::Declarations)?))
            })?;
            is_found = holds.with_context(|| {
                format!(
                    "generated/api/{} is based on a snapshot that is missing; restore that file, \
                     or run `codegen --all`",
                    path(*release, library)
                )
            })?;
        }
        Ok(is_found)
    }
}

/// Whether the snapshot may declare a name that `is_wanted`. No line is parsed, so the answer is also
/// yes for an item of the base that this snapshot removes, and for a damaged file.
fn may_declare(envelope: &Envelope, skips_base: bool, is_wanted: impl Fn(&str) -> bool) -> bool {
    let starts_wanted = |text: &str| {
        let text = text.trim_start_matches('"');
        let end = text.bytes().position(|it| b" (:.\"".contains(&it));
        is_wanted(&text[..end.unwrap_or(text.len())])
    };
    let base = if skips_base { "" } else { envelope.base_facts };
    let lines = base.lines().chain(envelope.facts.lines());
    let mut facts = lines.filter_map(|line| line.split_once(' '));
    envelope.verify().is_err()
        || facts.any(|(keyword, rest)| match keyword {
            "note" | "since" | "import" => false,
            "enum" if rest.contains("::") => rest.split("::").any(starts_wanted),
            // A tag or a symbol follows `=`.
            _ => rest.split('=').any(starts_wanted),
        })
}
