//! Reads the TOML files that users edit, with errors that give the line number.

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::common::files::BOM;
use crate::common::suggest;

/// Parses a TOML file that must contain `format = <format>`. Errors start with `name` and the line.
pub fn parse<T: DeserializeOwned>(name: &str, text: &str, format: u32) -> Result<T> {
    let text = text.trim_start_matches(BOM);
    let table = syntax(name, text)?;
    // Check the format first, or a newer format's keys would be reported as misspelt.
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
    let value = T::deserialize(Deserializer::from(table));
    let value = value.map_err(|error| located(name, text, &error))?;
    ensure!(has_format, "{name} does not state its format; begin it with `format = {format}`");
    Ok(value)
}

/// The tables and values of a TOML file, whatever they mean.
pub fn syntax<'a>(name: &str, text: &'a str) -> Result<Spanned<DeTable<'a>>> {
    let text = text.trim_start_matches(BOM);
    DeTable::parse(text).map_err(|error| located(name, text, &error))
}

/// Decides whether a project's table replaces the built-in one whole. The arguments are the nesting
/// depth, the built-in table and the project's table.
type Replaces<'a> = &'a dyn Fn(usize, &DeTable, &DeTable) -> bool;

/// Parses a project's file alone, and then on top of the built-in one. Tables that both have are
/// merged, except where `replaces` returns true.
pub fn parse_over<T: DeserializeOwned>(
    name: &str,
    text: &str,
    built_in: &str,
    format: u32,
    replaces: Replaces,
) -> Result<Layered<T>> {
    // The file alone comes first, so that an error has the line number in that file.
    let own = parse(name, text, format)?;
    let mut merged = syntax("a built-in file", built_in)?;
    overlay(merged.get_mut(), syntax(name, text)?.into_inner(), 0, replaces);
    let merged = T::deserialize(Deserializer::from(merged));
    Ok(Layered { own, merged: merged.map_err(|error| anyhow!("{name}: {}", error.message()))? })
}

pub struct Layered<T> {
    /// The project's file alone.
    pub own: T,
    /// The project's file on top of the built-in one.
    pub merged: T,
}

fn overlay<'a>(base: &mut DeTable<'a>, top: DeTable<'a>, depth: usize, replaces: Replaces) {
    for (key, mut value) in top {
        match (base.get_mut(&key).map(Spanned::get_mut), value.get_mut()) {
            (Some(DeValue::Table(base)), DeValue::Table(top)) if !replaces(depth, base, top) => {
                overlay(base, std::mem::take(top), depth + 1, replaces);
            }
            // Remove and reinsert, so that the replacement sorts after the built-in entries like
            // the project's other tables.
            _ => {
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

/// Escapes invisible characters such as a no-break space, which are often the cause of the error.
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
