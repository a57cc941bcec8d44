//! Prints a launcher file. The outputs for `ctk-core` and `cudarc` differ only in their templates.

use std::fmt::Write;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::lower::Launchers;
use super::model::Images;
use crate::rust::templates::Templates;

const WIDTH: usize = 100;

#[derive(Serialize)]
struct Image {
    name: String,
    literal: String,
}

/// The static assertions that are appended to the user's source.
pub fn checks(launchers: &Launchers) -> Result<String> {
    let has_types = !launchers.types.is_empty();
    let has_values = has_types || !launchers.constants.is_empty();
    let context = context! { checks => Serde(&launchers.checks), has_types, has_values };
    Templates::new(String::new())?.render("kernels/checks.cu", context)
}

/// Renders the launcher file. `flavor` is `core` or `cudarc`, and selects the template.
pub fn rust(launchers: &Launchers, flavor: &str, images: Option<&Images>) -> Result<String> {
    let mut templates = Templates::new(String::new())?;
    templates.0.add_filter("doc", doc);
    templates.0.add_filter("raw", raw);
    templates.0.add_filter("list_", list);
    templates.0.add_filter("tuple_", tuple);

    let cubins = images.iter().flat_map(|it| &it.cubins);
    let architectures = Vec::from_iter(cubins.clone().map(|(it, _)| it.to_string())).join(", ");
    let embedded = cubins.rev().map(|(it, bytes)| (it.to_string().to_uppercase(), &bytes[..]));
    let embedded = embedded.chain(images.map(|it| ("PTX".to_owned(), it.ptx.as_bytes())));
    let images = Vec::from_iter(embedded.map(|(name, it)| Image { name, literal: bytes(it) }));
    let context = context! {
        checks => checks(launchers)?,
        images => Serde(&images),
        architectures,
        ..Value::from(Serde(launchers))
    };
    templates.render(&format!("kernels/{flavor}.rs"), context)
}

fn doc(markdown: &str, indent: usize) -> String {
    let line = |text: &str| format!("{:indent$}/// {text}", "").trim_end().to_owned();
    Vec::from_iter(markdown.lines().map(line)).join("\n")
}

/// A Rust raw string literal, with enough `#`s that `text` cannot end it early.
fn raw(text: &str) -> String {
    let mut fence = "#".to_owned();
    while text.contains(&format!("\"{fence}")) {
        fence.push('#');
    }
    format!("r{fence}\"{text}\"{fence}")
}

/// A byte string literal, broken after each line feed and wherever a line would get too long.
fn bytes(bytes: &[u8]) -> String {
    let (mut text, mut column) = (String::from("b\"\\\n"), 0);
    for (index, &byte) in bytes.iter().enumerate() {
        let before = text.len();
        let _ = match byte {
            // A digit after `\0` would read as octal, and blanks at a line's start are dropped.
            0 if !bytes.get(index + 1).is_some_and(u8::is_ascii_digit) => write!(text, "\\0"),
            b' ' if column == 0 => write!(text, "\\x20"),
            _ => write!(text, "{}", byte.escape_ascii()),
        };
        column += text.len() - before;
        if column > WIDTH - 5 || byte == b'\n' {
            text += "\\\n";
            column = 0;
        }
    }
    text + "\""
}

/// A list in brackets: on one line if it fits, and otherwise with a line for each item.
fn list(items: Vec<String>, indent: usize, open: &str, close: &str) -> String {
    let margin = " ".repeat(indent);
    let line = format!("{margin}{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    let rows = String::from_iter(items.iter().map(|item| format!("{margin}    {item},\n")));
    format!("{margin}{open}\n{rows}{margin}{close}")
}

/// A statement that ends in a tuple. More than `most` items are grouped into nested tuples.
fn tuple(mut items: Vec<String>, indent: usize, open: &str, most: usize) -> String {
    while items.len() > most {
        items = items.chunks(most).map(|chunk| format!("({},)", chunk.join(", "))).collect();
    }
    match &items[..] {
        [only] => format!("{:indent$}{open}({only},);", ""),
        _ => list(items, indent, &format!("{open}("), ");"),
    }
}
