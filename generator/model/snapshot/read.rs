//! Reads a snapshot.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;

use super::cursor::Cursor;
use super::fact::{Detail, Fact, apply, read_fact};
use super::{FORMAT, MAGIC};
use crate::model::*;

/// The largest snapshot that is read. Real ones are under 1 MiB.
pub const MAX_BYTES: usize = 64 << 20;

/// The format, the library, the release and the targets.
const HEADER_LINES: usize = 4;

const REMEDY: &str = "restore the file from version control, or delete it and run `codegen --all`";

pub fn read(text: &str) -> Result<Api> {
    ensure!(
        text.len() <= MAX_BYTES,
        "the snapshot is larger than the limit of {} MiB; {REMEDY}",
        MAX_BYTES >> 20
    );
    if let Some(start) = conflict_marker(text) {
        bail!(
            "line {}: a merge conflict marker; take either side, then run `codegen --all`",
            text[..start].matches('\n').count() + 1
        );
    }
    let text = text.trim_start_matches('\u{feff}');
    let mut lines = text.lines().map(Cursor::new);
    let at = |line: usize| move |error| anyhow!("line {line}: {error:#}; {REMEDY}");
    let mut next = || lines.next().unwrap_or(Cursor::new(""));

    let format: u64 = header(next(), MAGIC, |line| line.number("")).map_err(at(1))?;
    ensure!(
        format == u64::from(FORMAT),
        "line 1: the snapshot has format {format}, and this codegen reads format {FORMAT}; \
         install a newer codegen"
    );
    let library = header(next(), "library", Cursor::name).map_err(at(2))?.into_owned();
    let release = |line: &mut Cursor| line.token("a release", |token| token.parse().ok());
    let release = header(next(), "release", release).map_err(at(3))?;
    let targets = header(next(), "targets", |line| targets(line, TargetSet::ALL)).map_err(at(4))?;

    let mut items = Items { targets, by_name: IndexMap::new() };
    for (index, line) in lines.enumerate().filter(|(_, line)| !line.is_done()) {
        items.read_line(line).map_err(at(HEADER_LINES + index + 1))?;
    }
    let finish =
        |(name, variants): (Cow<str>, Vec<_>)| (name.into(), variants.into_iter().collect());
    Ok(Api { library, release, targets, items: items.by_name.into_iter().map(finish).collect() })
}

/// Like [`read`], but it may pass over all items other than the enum `name`.
pub fn read_enum(text: &str, name: &str) -> Result<Api> {
    let prefix = format!("enum {name}");
    let is_own =
        |line: &&str| line.strip_prefix(&prefix).is_some_and(|rest| rest.starts_with([' ', ':']));
    let start = memchr::memmem::find(text.as_bytes(), format!("\n{prefix} ").as_bytes());
    let part = start.filter(|_| conflict_marker(text).is_none()).and_then(|start| {
        let own = text[start + 1..].split_inclusive('\n').take_while(is_own);
        read(&String::from_iter(text.split_inclusive('\n').take(HEADER_LINES).chain(own))).ok()
    });
    // A full read finds what is wrong, and on which line.
    part.map_or_else(|| read(text), Ok)
}

/// Where the first line that git left in a conflict starts.
fn conflict_marker(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'<', b'|', bytes).find(|&at| {
        let marker = bytes[at..].starts_with(b"<<<<<<<") || bytes[at..].starts_with(b"|||||||");
        marker && (at == 0 || bytes[at - 1] == b'\n')
    })
}

fn header<'a, T>(
    mut line: Cursor<'a>,
    label: &str,
    read: impl Fn(&mut Cursor<'a>) -> Result<T>,
) -> Result<T> {
    line.expect(label)?;
    let value = read(&mut line)?;
    line.end().map(|()| value)
}

/// The rest of the line as some of `all`.
fn targets(line: &mut Cursor, all: TargetSet) -> Result<TargetSet> {
    let mut set = TargetSet::NONE;
    while !line.is_done() {
        let more = line.token("a target of this snapshot", |token| {
            let named = match token {
                "linux" => TargetSet::LINUX,
                "windows" => TargetSet::WINDOWS,
                _ => token.parse::<Target>().ok()?.into(),
            };
            Some(named & all).filter(|named| !named.is_empty())
        })?;
        set = set | more;
    }
    Ok(set)
}

struct Items<'a> {
    targets: TargetSet,
    by_name: IndexMap<Cow<'a, str>, Vec<(TargetSet, Item)>>,
}

impl<'a> Items<'a> {
    fn read_line(&mut self, mut line: Cursor<'a>) -> Result<()> {
        let (name, fact) = read_fact(&mut line)?;
        let on = if line.eat("@ ") { targets(&mut line, self.targets)? } else { self.targets };
        line.end()?;

        let variants = self.by_name.entry(name).or_default();
        let declared = variants.iter().fold(TargetSet::NONE, |set, (held, _)| set | *held);
        match fact {
            Fact::Item(item) => {
                ensure!((declared & on).is_empty(), "an earlier line declares the same name");
                ensure!(!on.is_empty(), "the snapshot names no target");
                variants.reserve_exact(1);
                variants.push((on, item));
                Ok(())
            }
            Fact::Detail(detail) => {
                let added = (on - declared).is_empty().then(|| add(variants, on, detail)).flatten();
                added.context("no earlier line declares the item that this one belongs to")
            }
        }
    }
}

/// Gives `detail` to the variants on `targets`, splitting any that reach beyond them.
fn add(variants: &mut Vec<(TargetSet, Item)>, targets: TargetSet, detail: Detail) -> Option<()> {
    for index in 0..variants.len() {
        let (inside, outside) = (variants[index].0 & targets, variants[index].0 - targets);
        if inside.is_empty() {
            continue;
        }
        if !outside.is_empty() {
            variants[index].0 = inside;
            variants.push((outside, variants[index].1.clone()));
        }
        if inside == targets {
            return apply(&mut variants[index].1, detail);
        }
        apply(&mut variants[index].1, detail.clone())?;
    }
    Some(())
}
