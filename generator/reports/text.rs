//! Renders the templates of the reports as text for a reader.

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;

use crate::common::embedded;

/// Prose is wrapped to this many columns, whatever the terminal, so that output can be compared.
const WIDTH: usize = 100;

pub fn render(name: &str, data: &impl Serialize) -> Result<String> {
    render_value(name, Serde(data).into())
}

fn render_value(name: &str, data: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.add_filter("paint", paint);
    environment.add_filter("printable", printable);
    environment.add_filter("wrap", wrap);
    environment.add_filter("pad", |text: &str, width: usize| pad(text, width) + text);
    environment.add_filter("fill", |text: &str, width: usize| text.to_owned() + &pad(text, width));
    let template = embedded::text(&embedded::TEMPLATES, &format!("reports/{name}.j2"));
    let template = template.with_context(|| {
        format!(
            "the built-in template {name} is missing; this is a bug in codegen, so please report it"
        )
    })?;
    let text = environment.render_str(template, data)?;
    Ok(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

/// Puts the text on one line, and replaces the control characters that a terminal would act on.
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
    let options = textwrap::Options::new(WIDTH - indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    let words = Vec::from_iter(printable(text).split_whitespace().map(str::to_owned)).join(" ");
    textwrap::wrap(&words, options).join(&format!("\n{}", pad("", indent)))
}
