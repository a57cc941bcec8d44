//! Spells out the functions that a family's key names, such as `get{Min,Max}{,_64}`.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail, ensure};

use crate::common::suggest;

/// `[families]`: the alternatives that `$name` stands for.
pub type Lists = BTreeMap<String, Vec<String>>;

/// Braces multiply, so that a short key could fill the memory.
const MAX_MEMBERS: usize = 100_000;

/// Sorted, and each once.
pub(super) fn members(key: &str, lists: &Lists) -> Result<Vec<String>> {
    // For each open brace: the names before it, and its finished alternatives.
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
            (',' | '$', None) => bail!("`{first}` belongs between braces"),
            ('}', None) => bail!("a `}}` has no `{{`"),
            ('*' | '?' | '[', _) => {
                bail!("a family has no wildcard; list its members between braces, as in `{{a,b}}`")
            }
            _ if is_word(first) => names.iter_mut().for_each(|name| name.push(first)),
            _ => bail!("{first:?} cannot be part of a function's name"),
        }
        names.iter_mut().for_each(|name| name.push_str(word));
    }
    ensure!(open.is_empty(), "a `{{` has no `}}`");
    names.sort_unstable();
    names.dedup();
    Ok(names)
}

fn list<'a>(name: &str, lists: &'a Lists) -> Result<&'a [String]> {
    ensure!(!lists.is_empty(), "there is no list `{name}`; define it under [families]");
    let unknown = || anyhow!(suggest::unknown("list", name, lists.keys().map(String::as_str)));
    let list = lists.get(name).ok_or_else(unknown)?;
    ensure!(!list.is_empty(), "the list `{name}` of [families] is empty");
    if let Some(part) = list.iter().find(|part| !part.chars().all(is_word)) {
        bail!("{part:?} in the list `{name}` of [families] cannot be part of a function's name");
    }
    Ok(list)
}

fn product(starts: &[String], ends: &[String]) -> Result<Vec<String>> {
    ensure!(
        starts.len().saturating_mul(ends.len()) <= MAX_MEMBERS,
        "it names more than {MAX_MEMBERS} functions; split it"
    );
    Ok(starts
        .iter()
        .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
        .collect())
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
