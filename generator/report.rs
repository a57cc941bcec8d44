//! What the reports of `diff` and `explain` share: templates and data in, text for a reader out.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indexmap::IndexSet;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

/// Prose is wrapped to this many columns, whatever the terminal, so that output can be compared.
const WIDTH: usize = 100;

pub fn render(template: &str, data: &impl Serialize) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.add_filter("paint", paint);
    environment.add_filter("wrap", wrap);
    environment.add_filter("pad", |text: &str, width: usize| pad(text, width) + text);
    environment.add_filter("fill", |text: &str, width: usize| text.to_owned() + &pad(text, width));
    let text = environment.render_str(template, minijinja::value::Serde(data))?;
    Ok(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

/// The text on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}

fn paint(text: &str, role: &str) -> String {
    let style = match role {
        "added" => AnsiColor::Green.on_default(),
        "removed" => AnsiColor::Red.on_default(),
        "changed" | "renamed" => AnsiColor::Yellow.on_default(),
        "abi" => AnsiColor::Red.on_default().bold(),
        "source" => AnsiColor::Yellow.on_default().bold(),
        _ => Style::new().bold(),
    };
    format!("{style}{text}{style:#}")
}

fn pad(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.chars().count()))
}

/// Breaks text that starts at column `indent` into lines that all start there.
fn wrap(text: &str, indent: usize) -> String {
    let (mut wrapped, mut column) = (String::new(), indent);
    for word in printable(text).split_whitespace() {
        let length = word.chars().count();
        if column > indent && column + 1 + length > WIDTH {
            wrapped.extend(["\n", &pad("", indent)]);
            column = indent;
        } else if column > indent {
            wrapped.push(' ');
            column += 1;
        }
        wrapped.push_str(word);
        column += length;
    }
    wrapped
}

/// Up to five of `names` that `typed` may have meant, best first. Case and `_` do not count.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed: String = folded(typed).chars().take(WIDTH).collect();
    let score = |name: &str| {
        let name = folded(name);
        // People leave out the prefix that a library's names share.
        let ends = name.char_indices().rev().take(typed.len() + 2).map(|(at, _)| &name[at..]);
        let likeness = |end| strsim::normalized_damerau_levenshtein(&typed, end);
        let part = if typed.len() > 2 && name.contains(&typed) { 0.8 } else { 0.0 };
        ends.skip(typed.len().saturating_sub(3)).chain([&*name]).map(likeness).fold(part, f64::max)
    };
    let mut scored: Vec<_> = names.into_iter().map(|name| (score(name), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = scored.first().map_or(0.0, |(best, _)| (best - 0.1).max(0.7));
    let close = scored.into_iter().take_while(|(score, _)| *score >= least);
    close.map(|(_, name)| name).collect::<IndexSet<_>>().into_iter().take(5).collect()
}

/// A name's letters and digits in lower case, so that `SOME_NAME` and `someName` are equal.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
