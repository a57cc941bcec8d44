//! Prints a launcher file. The outputs for `ctk-core` and `cudarc` differ only in their templates.

use std::fmt::Write;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::lower::Launchers;
use super::request::Request;
use crate::common::progress;
use crate::rust::templates::Templates;

const WIDTH: usize = 100;

pub fn rust(launchers: &Launchers, request: &Request) -> Result<String> {
    let mut templates = Templates::new(String::new())?;
    templates.0.add_filter("doc", doc);
    templates.0.add_filter("raw", raw);
    templates.0.add_filter("list_", list);
    templates.0.add_filter("tuple_", tuple);

    let literals = launchers
        .sources
        .iter()
        .map(|it| Vec::from_iter(it.images.iter().map(|it| bytes(&it.bytes))));
    let context = context! {
        image_literals => Serde(Vec::from_iter(literals)),
        architectures => progress::list(request.architectures),
        file_names => progress::list(launchers.sources.iter().map(|it| &it.files[0].name)),
        flavor => request.flavor,
        ..Value::from(Serde(launchers))
    };
    let template = if request.host_functions { "host_functions" } else { request.flavor };
    templates.render(&format!("kernels/{template}.rs"), context)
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

/// A list in brackets: on one line if it fits, and otherwise with the items on one, two or as many
/// lines as there are items.
fn list(items: Vec<String>, indent: usize, open: &str, close: &str) -> String {
    let margin = " ".repeat(indent);
    let line = format!("{margin}{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    let row = |items: &[String]| format!("{margin}    {},\n", items.join(", "));
    let (first, rest) = items.split_at(items.len().min(1));
    let packed = [vec![row(&items)], vec![row(first), row(rest)]];
    let fitting = packed
        .into_iter()
        .find(|rows| !rest.is_empty() && rows.iter().all(|it| it.len() <= WIDTH + 1));
    let rows = fitting.unwrap_or_else(|| items.chunks(1).map(row).collect()).concat();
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
