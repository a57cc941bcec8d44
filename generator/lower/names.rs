//! Turns C names into Rust identifiers.

use std::borrow::Cow;

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "Self", "_", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// What generated modules define or rely on beside the headers' items.
#[rustfmt::skip]
const TAKEN: &[&str] = &[
    "CODES", "CStr", "Default", "Err", "Error", "From", "LIBRARY", "None", "Ok", "Option", "Result",
    "Send", "Some", "String", "Symbol", "Sync", "Vec", "checked", "core", "fmt",
    "new_symbol", "per_thread", "ptr", "raw", "support", "symbols",
];

/// A field, an enumerator or a parameter: a keyword gets a trailing underscore.
pub fn member(name: &str) -> Cow<'_, str> {
    escape(name, KEYWORDS.binary_search(&name).is_ok())
}

/// A name in a module.
pub fn item(name: &str) -> Cow<'_, str> {
    escape(name, KEYWORDS.binary_search(&name).is_ok() || TAKEN.binary_search(&name).is_ok())
}

/// Like [`member`], with more underscores until `is_taken` lets it be.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = member(name).into_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

fn escape(name: &str, reserved: bool) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit());
    if reserved {
        format!("{name}_").into()
    } else if starts_well && name.chars().all(is_plain) {
        name.into()
    } else {
        // C compilers also take `$` and other scripts.
        let spelled = name
            .chars()
            .map(|c| if is_plain(c) { c.to_string() } else { format!("_u{:x}_", u32::from(c)) });
        format!("{}{}", if starts_well { "" } else { "_0" }, spelled.collect::<String>()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_are_sorted_for_binary_search() {
        assert!(KEYWORDS.is_sorted() && TAKEN.is_sorted());
    }

    #[test]
    fn every_name_becomes_an_identifier() {
        assert_eq!(member("type"), "type_");
        assert_eq!(member("ptr"), "ptr");
        assert_eq!(item("Result"), "Result_");
        assert_eq!(item("a$b"), "a_u24_b");
        assert_eq!(unique("in", |name| name == "in_"), "in__");
    }
}
