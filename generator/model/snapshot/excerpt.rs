//! Reads a few items of a snapshot and passes over the rest, which is far quicker than reading all.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use memchr::{memchr, memmem, memrchr};

use super::cursor::Cursor;
use super::envelope::Envelope;
use super::read::{self, Notes};
use super::write::word;
use crate::model::{Api, Item, PerTarget, Type};

/// Whether to read an enumerator, given its name and its value as they are written.
pub type Sieve<'a> = &'a dyn Fn(&str, &str) -> bool;

/// The items that have one of `names` as their own, or as an enumerator, a tag or a symbol, with
/// their [`parts`]. There may be others too.
pub fn excerpt(envelope: Envelope, names: &[&str], sieve: Sieve) -> Result<Api> {
    let part = envelope.verify().and_then(|()| some(&envelope, names, sieve)).ok();
    // A full read finds what is wrong, and on which line. Only that tells a cut in format 1.
    let part = part.filter(|api| envelope.format > 1 || !api.items.is_empty());
    part.map_or_else(|| read::whole(envelope, Notes::Skip), Ok)
}

/// Whether [`excerpt`] may find anything for a name that `is_wanted`. It parses no line, so it also
/// says yes to what the base has and this snapshot removes, and if the file is damaged.
pub fn may_declare(
    envelope: &Envelope,
    skips_base: bool,
    is_wanted: impl Fn(&str) -> bool,
) -> bool {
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

/// The items that complete the definition of `name`: what a typedef stands for, and a record's
/// inner types.
pub fn parts<'a>(name: &str, item: &'a Item) -> Vec<&'a str> {
    match item {
        Item::Typedef(Type::Named(target)) => vec![target],
        Item::Record(record) => {
            let is_inner = |it: &&str| {
                let field = it.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
                record.fields.iter().any(|it| Some(it.name.as_str()) == field)
            };
            item.references().into_iter().filter(is_inner).collect()
        }
        _ => Vec::new(),
    }
}

fn some(envelope: &Envelope, names: &[&str], sieve: Sieve) -> Result<Api> {
    let is_wanted = |line: &&str| {
        let enumerator = line.strip_prefix("enum ").and_then(|it| it.split_once(':'));
        let enumerator = enumerator.and_then(|(_, it)| it.strip_prefix(':')?.split_once('='));
        enumerator.is_none_or(|(name, rest)| sieve(name, rest.split(' ').nth(1).unwrap_or(rest)))
    };
    let texts = [envelope.base_facts, envelope.facts];
    let mut pending = BTreeSet::from_iter(names.iter().map(|it| it.to_string()));
    let (mut sought, mut lines) = (BTreeSet::new(), [BTreeMap::new(), BTreeMap::new()]);
    loop {
        while let Some(name) = pending.pop_first() {
            for (text, lines) in texts.into_iter().zip(&mut lines) {
                let owners = search(text, &word(&name), lines)?.into_iter();
                pending.extend(owners.filter(|it| *it != name && !sought.contains(it)));
            }
            sought.insert(name);
        }
        let api = lines.iter().try_fold(envelope.api.clone(), |api, lines| {
            read::items(envelope, lines.values().copied().filter(is_wanted), api)
        })?;
        for (name, variants) in &api.items {
            let all = PerTarget::values(variants).flat_map(|item| parts(name, item));
            pending.extend(all.filter(|it| !sought.contains(*it)).map(String::from));
        }
        if pending.is_empty() {
            return Ok(api);
        }
    }
}

/// Adds the lines of the item `name` to `lines`, by their offsets. Gives the items that have the
/// name within them.
fn search<'a>(
    text: &'a str,
    name: &str,
    lines: &mut BTreeMap<usize, &'a str>,
) -> Result<Vec<String>> {
    let (bytes, mut owners) = (text.as_bytes(), Vec::new());
    for at in memmem::find_iter(bytes, name) {
        if !matches!(
            bytes.get(at + name.len()),
            None | Some(b' ' | b'(' | b':' | b'.' | b'\r' | b'\n')
        ) {
            continue;
        }
        let line = || {
            let start = memrchr(b'\n', &bytes[..at]).map_or(0, |it| it + 1);
            (start, &text[start..memchr(b'\n', &bytes[at..]).map_or(text.len(), |it| at + it)])
        };
        match &bytes[..at] {
            [.., b'a'..=b'z', b' '] => {
                let (start, line) = line();
                if !text[start..at - 1].contains(' ') && !line.starts_with("note ") {
                    lines.insert(start, line);
                }
            }
            [.., b':', b':'] | [.., b'='] => {
                let mut line = Cursor::new(line().1);
                line.token("a word", Some)?;
                owners.push(line.name()?.into_owned());
            }
            _ => {}
        }
    }
    Ok(owners)
}
