//! Converts a snapshot of format 1 to the present format. No other code knows format 1.
//!
//! Format 1 has the same facts, but no `inputs` line and no checksum.

use std::borrow::Cow;

use anyhow::{Result, bail};

use super::envelope::{Damaged, Envelope, FORMAT, MAGIC};
use super::read::{Keep, apply_lines};
use super::write::write;
use crate::common::files::BOM;
use crate::model::Item;

/// Converts a snapshot of format 1, and returns any other text unchanged.
pub fn to_present_format(text: Cow<'_, str>) -> Result<Cow<'_, str>> {
    let (first_line, rest) = text.trim_start_matches(BOM).split_once('\n').unwrap_or_default();
    if first_line.strip_prefix(MAGIC).map(str::trim) != Some("1") {
        return Ok(text);
    }
    let relabelled = format!("{MAGIC} {FORMAT}\n{rest}");
    let envelope = Envelope::open(&relabelled)?;
    let api = apply_lines(&envelope, envelope.facts, Keep::Everything, envelope.api.clone())?;
    // Types come after the functions that use them, so a truncated file usually lacks a type.
    let mut used = api.all().flat_map(Item::references);
    if let Some(name) = used.find(|it| !api.items.contains_key(*it)) {
        bail!(Damaged(format!("is cut off, as it does not declare {name:?}")));
    }
    Ok(write(&api).into())
}
