//! Reads the facts of a snapshot.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::cursor::Cursor;
use super::envelope::{Envelope, damage_at, targets};
use super::fact::{Detail, Fact, apply, read_fact};
use super::scan::{Bytes, lines};
use super::syntax::REMOVED;
use crate::model::*;

/// Which lines to parse. Skipping the others saves most of the time.
#[derive(Clone, Copy)]
pub enum Keep<'a> {
    Everything,
    /// Every line except the `note` lines, which are needed only to write documentation.
    Declarations,
    /// Only the lines about one item. The name must be quoted as it is in a snapshot.
    Item(&'a str),
}

impl Keep<'_> {
    fn keeps(self, line: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Declarations => !matches!(line.as_bytes(), [b'n', b'o', b't', b'e', b' ', ..]),
            Self::Item(name) => {
                static KEYWORD: Bytes = Bytes::all_except(b" ");
                let line = line.as_bytes();
                let rest = line.get(KEYWORD.end(line, 0) + 1..).unwrap_or_default();
                let rest = rest.strip_prefix(name.as_bytes());
                matches!(rest, Some([] | [b' ' | b':' | b'.' | b'(' | b'\r', ..]))
            }
        }
    }
}

/// Parses the snapshot, and adds the unchanged items from the snapshot that it is based on.
pub fn model(envelope: &Envelope, keep: Keep) -> Result<Api> {
    let verified = envelope.verify();
    let mut base = envelope.api.clone();
    if let Some(cache) = envelope.base_model.filter(|_| verified.is_ok()) {
        // A line without `@ targets` applies to all targets of the snapshot being read, so the
        // cached base can be reused only if its targets are the same.
        let model = match cache.take().filter(|cached| cached.targets == base.targets) {
            Some(model) => model,
            None => apply_lines(envelope, envelope.base_facts, keep, base.clone())?,
        };
        base.items.clone_from(&model.items);
        cache.set(Some(model));
    }
    let api = apply_lines(envelope, envelope.facts, keep, base)?;
    // A wrong checksum is reported last, because the error for a broken line is more precise.
    verified.map(|()| api)
}

/// Adds the items of `facts` to `api`, and removes those that `facts` removes.
pub fn apply_lines(envelope: &Envelope, facts: &str, keep: Keep, mut api: Api) -> Result<Api> {
    let mut items = ItemsSoFar { targets: api.targets, by_name: IndexMap::default() };
    for (index, line) in lines(facts).enumerate() {
        if !keep.keeps(line) {
            continue;
        }
        let mut line = Cursor::new(line);
        let read = match envelope.based_on.is_some() && line.eat(REMOVED) {
            true => line.name().map(|name| api.items.remove(&name)),
            false if line.is_done() => continue,
            false => items.read_line(line),
        };
        read.map_err(damage_at(envelope.head_lines + index + 1))?;
    }
    let finish =
        |(name, variants): (Cow<str>, Vec<_>)| (name.into(), PerTarget::from_iter(variants).into());
    api.items.extend(items.by_name.into_iter().map(finish));
    Ok(api)
}

/// The items read so far, each with its definitions for different targets.
struct ItemsSoFar<'a> {
    targets: TargetSet,
    by_name: IndexMap<Cow<'a, str>, Vec<(TargetSet, Item)>, FxBuildHasher>,
}

impl<'a> ItemsSoFar<'a> {
    fn read_line(&mut self, mut line: Cursor<'a>) -> Result<()> {
        let (name, fact) = read_fact(&mut line)?;
        let on = if line.eat("@ ") { targets(&mut line, self.targets)? } else { self.targets };
        line.end()?;

        // Most lines are about the same item as the line before, which saves hashing the name.
        let variants = match self.by_name.last_mut() {
            Some((last, variants)) if *last == name => variants,
            _ => self.by_name.entry(name).or_default(),
        };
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

/// Adds `detail` to the item's definitions on `targets`. A definition that other targets share is
/// split in two first.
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
