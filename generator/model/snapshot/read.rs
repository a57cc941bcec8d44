//! Reads the facts of a snapshot.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::REMOVED;
use super::cursor::Cursor;
use super::envelope::{Damaged, Envelope, damage_at, targets};
use super::fact::{Detail, Fact, apply, read_fact};
use crate::model::*;

/// The notes are a good part of a snapshot, and only the documentation of their release needs them.
#[derive(Clone, Copy, PartialEq)]
pub enum Notes {
    Read,
    Skip,
}

/// The model in a snapshot that holds its own facts.
pub fn read(text: &str) -> Result<Api> {
    checked(&Envelope::open(text)?, Notes::Read)
}

/// Also notices most cuts in a file of format 1, since types are declared after the functions.
pub fn whole(envelope: Envelope, notes: Notes) -> Result<Api> {
    let api = checked(&envelope, notes)?;
    let items = api.items.values().flat_map(|it| it.values()).filter(|_| envelope.format == 1);
    if let Some(name) = items.flat_map(Item::references).find(|it| !api.items.contains_key(*it)) {
        bail!(Damaged(format!("is cut off, as it does not declare {name:?}")));
    }
    Ok(api)
}

/// The checksum comes after the file's own lines, because one that is no fact makes the better message.
fn checked(envelope: &Envelope, notes: Notes) -> Result<Api> {
    let whole = envelope.verify();
    let is_wanted = |line: &&str| notes == Notes::Read || !line.starts_with("note ");
    let mut base = envelope.api.clone();
    if let Some(kept) = envelope.base_model.filter(|_| whole.is_ok()) {
        // A line without targets holds on those of the snapshot that is being read.
        let model = match kept.take().filter(|it| it.targets == base.targets) {
            Some(model) => model,
            None => items(envelope, envelope.base_facts.lines().filter(is_wanted), base.clone())?,
        };
        base.items.clone_from(&model.items);
        kept.set(Some(model));
    }
    let api = items(envelope, envelope.facts.lines().filter(is_wanted), base)?;
    whole.map(|()| api)
}

/// `api`, changed as the lines say.
pub fn items<'a>(
    envelope: &Envelope,
    lines: impl Iterator<Item = &'a str>,
    mut api: Api,
) -> Result<Api> {
    let mut items = Stated { targets: api.targets, by_name: IndexMap::default() };
    let mut removed = FxHashSet::default();
    for (index, mut line) in lines.map(Cursor::new).enumerate().filter(|(_, line)| !line.is_done())
    {
        let read = match envelope.based_on.is_some() && line.eat(REMOVED) {
            true => line.name().map(|name| _ = removed.insert(name)),
            false => items.read_line(line),
        };
        read.map_err(damage_at(envelope.head_lines + index + 1))?;
    }
    let finish =
        |(name, variants): (Cow<str>, Vec<_>)| (name.into(), PerTarget::from_iter(variants).into());
    api.items.retain(|name, _| !removed.contains(name));
    api.items.extend(items.by_name.into_iter().map(finish));
    Ok(api)
}

/// What the lines so far have said.
struct Stated<'a> {
    targets: TargetSet,
    by_name: IndexMap<Cow<'a, str>, Vec<(TargetSet, Item)>, FxBuildHasher>,
}

impl<'a> Stated<'a> {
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
