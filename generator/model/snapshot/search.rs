//! Searches all snapshots of a library for some names, and parses as few of them as it can.

use anyhow::{Context, Result};
use memchr::{memchr, memchr2};

use super::envelope::Envelope;
use super::read::{self, Keep};
use super::scan::Bytes;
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
    envelope.verify().is_err()
        || (!skips_base && may_name(envelope.base_facts, &is_wanted))
        || may_name(envelope.facts, &is_wanted)
}

/// An item's name follows the first word of a line, an enumerator follows `::`, and a tag or a
/// symbol follows `=`.
fn may_name(facts: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    static NAME: Bytes = Bytes::all_except(b" (:.=\"\r\n");
    let bytes = facts.as_bytes();
    let name_at = |start: usize| {
        let start = if start < bytes.len() && bytes[start] == b'"' { start + 1 } else { start };
        let end = NAME.end(bytes, start);
        (&facts[start..end], end)
    };
    let (mut at, mut item) = (0, "");
    while at < bytes.len() {
        let keyword = NAME.end(bytes, at);
        let has_name = keyword < bytes.len() && bytes[keyword] == b' ';
        if !has_name || matches!(&bytes[at..keyword], b"note" | b"since" | b"import") {
            let Some(length) = memchr(b'\n', &bytes[keyword..]) else { break };
            at = keyword + length + 1;
            continue;
        }
        let (name, end) = name_at(keyword + 1);
        // The lines of an item are adjacent.
        if name != item && is_wanted(name) {
            return true;
        }
        (item, at) = (name, end);
        loop {
            let (name, end) = match &bytes[at..] {
                [b':', b':', ..] => name_at(at + 2),
                [b'=', b' ' | b'0'..=b'9', ..] => ("", at + 1),
                [b'=', ..] => name_at(at + 1),
                [] | [b'\n', ..] => break,
                _ => ("", at),
            };
            if !name.is_empty() && is_wanted(name) {
                return true;
            }
            at = memchr2(b'=', b'\n', &bytes[end..]).map_or(bytes.len(), |length| end + length);
        }
        at += 1;
    }
    false
}
