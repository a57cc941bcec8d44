//! Expands a `[roles]` key that covers a family of functions, such as `get{Min,Max}{,_64}`, into
//! the function names.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail, ensure};

use crate::common::suggest;

/// The `[families]` table: the alternatives that each `$name` in a key expands to.
pub type Lists = BTreeMap<String, Vec<String>>;

/// Each pair of braces multiplies the number of names, so a short key could exhaust memory.
const MAX_MEMBERS: usize = 100_000;

/// Returns the names sorted and without duplicates.
pub(super) fn members(key: &str, lists: &Lists) -> Result<Vec<String>> {
    // For each open brace: the prefixes before it, and the alternatives completed so far.
    let mut open: Vec<(Vec<String>, Vec<String>)> = Vec::new();
    let (mut names, mut rest) = (vec![String::new()], key);
    while let Some(first) = rest.chars().next() {
        let word;
        (word, rest) = split_word(&rest[first.len_utf8()..]);
        match (first, open.last_mut()) {
            ('{', _) => open.push((std::mem::replace(&mut names, vec![String::new()]), Vec::new())),
            (',', Some((_, done))) => {
                done.append(&mut names);
                names.push(String::new());
            }
            ('}', Some((before, done))) => {
                done.append(&mut names);
                names = product(before, done)?;
                open.pop();
            }
            ('$', Some(_)) => {
                names = product(&names, list(word, lists)?)?;
                continue;
            }
            (' ', Some(_)) => {}
            (',' | '$', None) => bail!("`{first}` is allowed only between braces"),
            ('}', None) => bail!("a `}}` has no matching `{{`"),
            ('*' | '?' | '[', _) => {
                bail!(
                    "a family cannot use wildcards; list its members between braces, as in \
                     `{{a,b}}`"
                )
            }
            _ if is_word(first) => names.iter_mut().for_each(|name| name.push(first)),
            _ => bail!("{first:?} cannot be part of a function's name"),
        }
        names.iter_mut().for_each(|name| name.push_str(word));
    }
    ensure!(open.is_empty(), "a `{{` has no matching `}}`");
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

fn list<'a>(name: &str, lists: &'a Lists) -> Result<&'a [String]> {
    ensure!(!lists.is_empty(), "there is no list `{name}`; define it under [families]");
    let unknown = || anyhow!(suggest::unknown("list", name, lists.keys().map(String::as_str)));
    let list = lists.get(name).ok_or_else(unknown)?;
    ensure!(!list.is_empty(), "the list `{name}` of [families] is empty; add a name to it");
    if let Some(part) = list.iter().find(|part| !part.chars().all(is_word)) {
        bail!("{part:?} in the list `{name}` of [families] cannot be part of a function's name");
    }
    Ok(list)
}

fn product(starts: &[String], ends: &[String]) -> Result<Vec<String>> {
    ensure!(
        starts.len().saturating_mul(ends.len()) <= MAX_MEMBERS,
        "the name pattern expands to more than {MAX_MEMBERS} functions; split it into several \
         entries"
    );
    let names = starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
    Ok(names.collect())
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
