//! Judges the converter's output for any input, with the Markdown parser that rustdoc uses.
//!
//! The property tests and the fuzzer share this file.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::doxygen;

const PATH: &str = "crate::linked";

fn link(name: &str) -> Option<String> {
    name.starts_with("lib").then(|| PATH.to_owned())
}

pub fn everything(input: &str) {
    markdown(&doxygen::markdown(input, &link));
    prose(&doxygen::prose(input));
    escape(input);
    let mentions = doxygen::mentions(input);
    for name in mentions.returns.iter().chain(&mentions.related) {
        assert!(!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    }
}

fn events(markdown: &str) -> Vec<(Event<'_>, std::ops::Range<usize>)> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let broken = |_| panic!("a broken link in {markdown:?}");
    Parser::new_with_broken_link_callback(markdown, options, Some(broken))
        .into_offset_iter()
        .collect()
}

fn is_refused(c: char) -> bool {
    (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn markdown(text: &str) {
    assert!(!text.contains(is_refused), "{text:?}");
    assert_eq!(text, text.trim(), "blanks at an end");
    let (mut in_code, mut in_link, mut links) = (false, false, 0);
    // The column at which each open list item's text starts.
    let mut items = Vec::new();
    let column = |at: usize| at - text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    for (event, range) in events(text) {
        let source = &text[range.clone()];
        let fine = match &event {
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code = true;
                matches!(kind, CodeBlockKind::Fenced(info) if ["c", "text"].contains(&&**info))
                    && source.lines().count() > 2
                    && source.lines().last().is_some_and(|last| last.trim().starts_with("```"))
            }
            Event::End(TagEnd::CodeBlock) => std::mem::take(&mut in_code),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                (in_link, links) = (true, links + usize::from(&**dest_url == PATH));
                matches!(link_type, LinkType::Inline | LinkType::Autolink)
                    && (&**dest_url == PATH || dest_url.starts_with("http"))
            }
            Event::End(TagEnd::Link) => std::mem::take(&mut in_link),
            Event::Start(Tag::Item) => {
                let marker = source.trim_start().find(' ').map_or(0, |space| space + 1);
                items.push(column(range.end - source.trim_start().len()) + marker);
                marker > 0
            }
            Event::End(TagEnd::Item) => items.pop().is_some(),
            // Clippy wants a continued line exactly under the text above it.
            Event::HardBreak => {
                let below = &text[range.start..].split_once('\n').expect("a break").1;
                below.len() - below.trim_start().len() == items.last().copied().unwrap_or(0)
            }
            Event::Text(words) => {
                in_code || in_link || !(words.contains("http://") || words.contains("https://"))
            }
            Event::InlineHtml(html) => &**html == "<br>",
            Event::Start(Tag::Image { .. } | Tag::BlockQuote(_) | Tag::Strikethrough)
            | Event::Start(Tag::HtmlBlock | Tag::FootnoteDefinition(_))
            | Event::SoftBreak
            | Event::Rule
            | Event::FootnoteReference(_)
            | Event::TaskListMarker(_) => false,
            _ => true,
        };
        assert!(fine, "{event:?} at {source:?} in {text:?}");
    }
    assert_eq!(links, text.matches(PATH).count(), "a link did not form in {text:?}");
}

fn prose(text: &str) {
    assert!(!text.contains(is_refused) && !text.contains('\n'), "{text:?}");
    assert!(!text.contains("::") && !text.contains("  ") && text == text.trim(), "{text:?}");
}

/// Escaped text reads back as itself, alone and in a table's cell.
fn escape(input: &str) {
    let escaped = doxygen::escape(input);
    markdown(&escaped);
    let table = format!("| h |\n| - |\n| {escaped} |");
    for (document, head) in [(&escaped, ""), (&table, "h")] {
        let mut shown = String::new();
        for (event, _) in events(document) {
            match event {
                Event::Text(text) => shown.push_str(&text),
                Event::Start(Tag::Paragraph | Tag::Link { .. }) | Event::End(_) => {}
                Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell)
                    if !head.is_empty() => {}
                other => panic!("{other:?} in {document:?}"),
            }
        }
        let visible = |text: &str| text.replace(|c: char| !c.is_ascii_graphic(), "");
        assert_eq!(visible(&shown), head.to_owned() + &visible(input), "{document:?}");
    }
}
