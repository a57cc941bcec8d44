//! Splits one block's text into runs of plain text, code, names and links.

use std::borrow::Cow;

use super::command::{self, Tag};
use super::text::{byte_set, is_word, looks_like_code, until, word};

pub enum InlineSpan<'a> {
    Text(Cow<'a, str>),
    Code(Cow<'a, str>),
    /// The contents of `<code>` or `<tt>`, which may contain more markup.
    CodeTag(&'a str),
    /// The contents of `<sup>`, which may contain more markup.
    Superscript(&'a str),
    /// Text that the comment marks as a name, such as `parent::member` or `function()`.
    Name(&'a str),
    /// An unmarked word that looks like an identifier.
    Candidate(&'a str),
    /// A link to the name `target`. The label may contain more markup.
    Reference {
        target: &'a str,
        label: &'a str,
    },
    Hyperlink {
        url: &'a str,
        label: &'a str,
    },
    /// Emphasis: the Markdown delimiter to use, and text that may contain more markup.
    Styled(&'static str, &'a str),
    Break,
}

/// A span, and the text after it.
type ParsedSpan<'a> = Option<(InlineSpan<'a>, &'a str)>;

fn text(text: &str) -> InlineSpan<'_> {
    InlineSpan::Text(Cow::Borrowed(text))
}

pub fn for_each<'a>(source: &'a str, mut visit: impl FnMut(InlineSpan<'a>)) {
    let bytes = source.as_bytes();
    let (mut done, mut at) = (0, 0);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| MAY_OPEN[usize::from(byte)]) {
        at += skipped;
        let (mut start, mut next) = (at, at + 1);
        let found = match bytes[at] {
            b'\\' | b'@' => command(source, at),
            b'<' => tag(&source[at..]),
            b'&' => entity(&source[at..]),
            b'`' => backticks(&source[at..]),
            b'*' => strong(&source[at..]),
            b'%' => placeholder(&source[at..]),
            b'/' if source[..at].ends_with(' ') => {
                source[at..].strip_prefix("/ref ").and_then(reference)
            }
            b':' if source[..at].ends_with("http") || source[..at].ends_with("https") => {
                next += source[next..].find([' ', '<', '\\']).unwrap_or(source.len() - next);
                None
            }
            b':' if !source[at..].starts_with("::") => None,
            b':' if at == done || !command::follows_word(source, at) => name(&source[at..]),
            b'#' | b'/' if command::follows_word(source, at) => None,
            b'#' => name(&source[at + 1..]).filter(|_| looks_like_code(word(&source[at + 1..]))),
            b'/' => None,
            b'A'..=b'Z' if !command::follows_word(source, at) => None,
            _ => {
                start -= bytes[done..at].iter().rev().take_while(|&&byte| is_word(byte)).count();
                next = next.max(start + word(&source[start..]).len());
                candidate(&source[start..])
            }
        };
        at = next;
        if let Some((span, after)) = found {
            let before = &source[done..start];
            let is_trademark =
                matches!(&span, InlineSpan::Text(sign) if sign == "\u{2122}" || sign == "\u{ae}");
            visit(text(if is_trademark { before.trim_ascii_end() } else { before }));
            visit(span);
            done = source.len() - after.len();
            at = done;
        }
    }
    visit(text(&source[done..]));
}

/// The bytes at which a span other than plain text can be detected.
static MAY_OPEN: [bool; 256] = byte_set(b"\\@<&`*%/:#_ABCDEFGHIJKLMNOPQRSTUVWXYZ");

fn command(source: &str, at: usize) -> ParsedSpan<'_> {
    let rest = &source[at + 1..];
    let Some(command) = command::name_at(source, at) else {
        let escapable = |c| "\\@&$#<>%\".|/*_".contains(c);
        return (source.as_bytes()[at] == b'\\' && rest.starts_with(escapable))
            .then(|| (text(&rest[..1]), &rest[1..]));
    };
    let after = &rest[command.len()..];
    if command.len() == 1 && source[..at].ends_with(['\'', '"']) && after.starts_with(['\'', '"']) {
        return None;
    }
    let nothing = Some((text(""), after));
    match command {
        "p" | "c" | "a" => {
            let (argument, rest) = argument(after);
            match argument {
                "" => nothing,
                _ if argument.starts_with("::") => nothing,
                _ if command == "c" && word(argument) == argument => {
                    Some((InlineSpan::Name(argument), rest))
                }
                _ => Some((InlineSpan::Code(unescaped(argument)), rest)),
            }
        }
        "b" | "e" | "em" => {
            let (argument, rest) = argument(after);
            Some((InlineSpan::Styled(if command == "b" { "**" } else { "*" }, argument), rest))
        }
        "n" => Some((InlineSpan::Break, after)),
        "ref" | "subpage" => reference(after).or(nothing),
        "link" => link(after).or(nothing),
        "anchor" => Some((text(""), argument(after).1)),
        "f" if after.starts_with(['$', '[']) => {
            let close = if after.starts_with('$') { "\\f$" } else { "\\f]" };
            until(&after[1..], close)
                .map(|(formula, rest)| (InlineSpan::Code(formula.into()), rest))
                .or(nothing)
        }
        _ if command.starts_with("end") => nothing,
        _ if command::follows_word(source, at) || source[..at].ends_with(':') => None,
        // A custom Doxygen alias. Its expansion is not in the header, so show its name as words.
        _ => {
            let words = command.strip_prefix("link_").unwrap_or(command);
            Some((InlineSpan::Text(words.replace('_', " ").into()), after))
        }
    }
}

/// The word that a command applies to, without the punctuation of the sentence around it.
fn argument(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let bytes = text.as_bytes();
    let (mut end, mut depth) = (0, 0);
    while end < bytes.len() {
        match bytes[end..] {
            [b' ', ..] | [b'<', b'/', ..] | [b'<', b'b', b'r', ..] => break,
            [b'\\' | b'@', next, ..] if next.is_ascii_alphabetic() => break,
            [b')' | b']' | b'}' | b',' | b';', ..] if depth == 0 => break,
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth -= 1,
            _ => {}
        }
        end += 1;
    }
    let argument = text[..end].trim_end_matches(['.', ',', ':', '!', '?', '(', '/']);
    let argument = argument.strip_suffix("'s").unwrap_or(argument);
    // If the word is all punctuation, that is the argument, as in `\c ...`.
    text.split_at(if argument.is_empty() { end } else { argument.len() })
}

fn unescaped(code: &str) -> Cow<'_, str> {
    if !code.contains(['\\', '&']) {
        return code.into();
    }
    let escapes = [("\\<", "<"), ("\\>", ">"), ("\\#", "#"), ("\\%", "%"), ("\\&", "&")];
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    let pairs = escapes.iter().chain(&entities);
    pairs.fold(code.to_owned(), |code, (from, to)| code.replace(from, to)).into()
}

/// Splits off a name such as `a`, `::a::b` or `#a()`, without its leading `::` or `#`.
fn path(text: &str) -> Option<(&str, &str)> {
    let marks = text.bytes().take(3).take_while(|byte| matches!(byte, b':' | b'#')).count();
    let text = text[marks..].trim_ascii_start();
    if !text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        return None;
    }
    let mut end = word(text).len();
    while let Some(member) = text[end..].strip_prefix("::").map(word).filter(|m| !m.is_empty()) {
        end += 2 + member.len();
    }
    Some(text.split_at(if text[end..].starts_with("()") { end + 2 } else { end }))
}

fn name(text: &str) -> ParsedSpan<'_> {
    path(text).map(|(path, after)| (InlineSpan::Name(path), after))
}

fn candidate(text: &str) -> ParsedSpan<'_> {
    let (path, after) = path(text).filter(|_| !word(text).is_empty())?;
    if path.ends_with(')') || path.contains(':') {
        return Some((InlineSpan::Name(path), after));
    }
    looks_like_code(path).then_some((InlineSpan::Candidate(path), after))
}

/// Reads `target`, `target "label"` or `target(types) "label"`.
fn reference(text: &str) -> ParsedSpan<'_> {
    let (target, after) = path(text.trim_ascii_start())?;
    let signature = after.strip_prefix('(').and_then(|rest| until(rest, ")"));
    let quoted = signature.map_or(after, |(_, rest)| rest).strip_prefix(" \"");
    Some(match quoted.and_then(|rest| until(rest, "\"")) {
        Some((label, after)) => (InlineSpan::Reference { target, label }, after),
        None => (InlineSpan::Name(target), after),
    })
}

fn link(text: &str) -> ParsedSpan<'_> {
    let (target, rest) = path(text.trim_ascii_start())?;
    let (label, after) = until(rest, "\\endlink").or_else(|| until(rest, "@endlink"))?;
    Some(match label.trim_ascii() {
        "" => (InlineSpan::Name(target), after),
        label => (InlineSpan::Reference { target, label }, after),
    })
}

/// Reads an HTML tag. An unknown or unclosed tag stays text, since `<name>` is usually a
/// placeholder.
fn tag(source: &str) -> ParsedSpan<'_> {
    let tag = Tag::parse(source).filter(|tag| !tag.closes)?;
    if tag.is(&["br"]) {
        return Some((InlineSpan::Break, tag.after));
    }
    let (inner, after) = until(tag.after, &format!("</{}>", tag.name))?;
    let span = match tag.name.to_ascii_lowercase().as_str() {
        "b" | "strong" => InlineSpan::Styled("**", inner),
        "i" | "em" => InlineSpan::Styled("*", inner),
        "small" | "span" | "u" | "center" | "sub" => InlineSpan::Styled("", inner),
        "sup" => InlineSpan::Superscript(inner),
        "tt" | "c" | "code" => InlineSpan::CodeTag(inner),
        "a" => InlineSpan::Hyperlink { url: tag.attribute("href")?, label: inner },
        _ => return None,
    };
    Some((span, after))
}

fn entity(source: &str) -> ParsedSpan<'_> {
    let name = word(&source[1..]);
    let after = source[1 + name.len()..].strip_prefix(';')?;
    let sign = match name {
        "lt" => "<",
        "gt" => ">",
        "amp" => "&",
        "quot" => "\"",
        "apos" => "'",
        "nbsp" => " ",
        "tm" | "trade" => "\u{2122}",
        "reg" => "\u{ae}",
        "copy" => "\u{a9}",
        "times" => "\u{d7}",
        "plusmn" => "\u{b1}",
        "le" => "\u{2264}",
        "ge" => "\u{2265}",
        "ndash" => "\u{2013}",
        "mdash" => "\u{2014}",
        _ => return None,
    };
    Some((text(sign), after))
}

/// Reads a code span, or a reStructuredText link: `` `label <url>`__ ``.
fn backticks(source: &str) -> ParsedSpan<'_> {
    let (mark, rest) = source.split_at(source.bytes().take_while(|&byte| byte == b'`').count());
    let Some((code, after)) = until(rest, mark).filter(|_| mark.len() < 3) else {
        return Some((text(mark), rest));
    };
    let link = code.strip_suffix('>').and_then(|link| link.rsplit_once(" <"));
    Some(match (link, after.strip_prefix("__")) {
        (Some((label, url)), Some(after)) => (InlineSpan::Hyperlink { url, label }, after),
        _ => (InlineSpan::Code(code.into()), after),
    })
}

/// Reads Markdown's `**words**`, but not C such as `char **a, **b`.
fn strong(source: &str) -> ParsedSpan<'_> {
    let (inner, after) = until(source.strip_prefix("**")?, "**")?;
    let tight = inner.starts_with(char::is_alphabetic) && !inner.ends_with([' ', '(', '*']);
    (tight && word(after).is_empty()).then_some((InlineSpan::Styled("**", inner), after))
}

/// Turns `%SOME_UPPER_CASE_WORDS%` into a sentence. It is a placeholder that the vendor's build did
/// not replace.
fn placeholder(source: &str) -> ParsedSpan<'_> {
    let name = word(&source[1..]);
    let after = source[1 + name.len()..].strip_prefix('%')?;
    let (first, rest) = name.split_once('_')?;
    let is_upper_case = !first.is_empty() && !name.contains(|c: char| c.is_ascii_lowercase());
    if !is_upper_case || !(after.is_empty() || after.starts_with(' ')) || !rest.contains('_') {
        return None;
    }
    let kept = if first.contains(|c: char| c.is_ascii_digit()) { first.len() } else { 1 };
    let sentence = format!("{}{}.", &name[..kept], name[kept..].to_ascii_lowercase());
    Some((InlineSpan::Text(sentence.replace('_', " ").into()), after))
}
