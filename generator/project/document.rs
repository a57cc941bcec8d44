//! Reads the TOML files that people edit, with errors that name the line.

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::common::files::{BOM, same_text};
use crate::common::suggest;

/// Reads a TOML file that must say `format = <format>`. Errors start with `name` and the line.
pub fn parse<T: DeserializeOwned>(name: &str, text: &str, format: u32) -> Result<T> {
    let text = text.trim_start_matches(BOM);
    let table = toml::de::DeTable::parse(text).map_err(|error| located(name, text, &error))?;
    // Checked first, since a newer format's keys would otherwise be reported as misspelt.
    let stated = table.get_ref().get("format").map(|value| &text[value.span()]);
    match stated.map(str::parse::<u32>) {
        Some(Ok(stated)) if stated == format => {}
        Some(Ok(stated)) if stated > format => bail!(
            "{name} has format {stated}, and this codegen reads format {format}; update codegen"
        ),
        Some(_) => bail!("{name} has an unknown format; write `format = {format}`"),
        None => {}
    }
    let has_format = stated.is_some();
    let value = T::deserialize(toml::de::Deserializer::from(table));
    let value = value.map_err(|error| located(name, text, &error))?;
    ensure!(has_format, "{name} does not state its format; begin it with `format = {format}`");
    Ok(value)
}

/// Whether a table of the project's replaces the built-in one whole, given its depth, ours and theirs.
type Replaces<'a> = &'a dyn Fn(usize, &Table, &Table) -> bool;

/// Reads a project's file over the built-in one. Tables are merged, unless `replaces` says no.
pub fn parse_over<T: DeserializeOwned>(
    name: &str,
    text: &str,
    built_in: &str,
    format: u32,
    replaces: Replaces,
) -> Result<T> {
    // Read alone first, so that an error has the user's line number.
    let own = parse(name, text, format)?;
    if same_text(text, built_in) {
        return Ok(own);
    }
    let mut merged: Table = parse("a built-in file", built_in, format)?;
    overlay(&mut merged, parse(name, text, format)?, 0, replaces);
    parse(name, &merged.to_string(), format)
}

fn overlay(base: &mut Table, top: Table, depth: usize, replaces: Replaces) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(top)) if !replaces(depth, base, &top) => {
                overlay(base, top, depth + 1, replaces);
            }
            // It goes after the built-in ones, as any table of the project's own does.
            (_, value) => {
                base.remove(&key);
                base.insert(key, value);
            }
        }
    }
}

fn located(name: &str, text: &str, error: &toml::de::Error) -> anyhow::Error {
    if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return anyhow!("{name}:{}: a merge conflict is unresolved; keep one side", index + 1);
    }
    let message = unknown_key(error.message()).unwrap_or_else(|| error.message().to_owned());
    let Some(before) = error.span().and_then(|span| text.get(..span.start)) else {
        return anyhow!("{name}: {message}");
    };
    let index = before.matches('\n').count();
    let line = text.lines().nth(index).unwrap_or_default().trim_start_matches([' ', '\t']);
    let line: String = line.chars().take(100).map(visible).collect();
    anyhow!("{name}:{}: {message}\n    {line}", index + 1)
}

/// The fault is often a character that cannot be seen, such as a no-break space.
fn visible(c: char) -> String {
    let hidden = (c.is_control() || c.is_whitespace()) && !matches!(c, ' ' | '\t');
    if hidden { c.escape_default().to_string() } else { c.to_string() }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`" with a suggestion.
fn unknown_key(message: &str) -> Option<String> {
    let rest = message.strip_prefix("unknown ")?;
    let what = if rest.starts_with("field") { "key" } else { "value" };
    let mut quoted = rest.split('`').skip(1).step_by(2);
    let name = quoted.next()?;
    Some(suggest::unknown(what, name, quoted))
}
