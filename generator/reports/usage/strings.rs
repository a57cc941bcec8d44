//! Finds the names that code uses from inside string literals.

use super::tokens::Tokens;

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The variables that a format string captures: `NAME` in `{NAME}`, `{NAME:?}` and `{:NAME$}`.
pub fn captures(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let unescaped = text.split("{{").flat_map(|piece| piece.split('{').skip(1));
    for (placeholder, _) in unescaped.filter_map(|rest| rest.split_once('}')) {
        let (argument, format) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let counts = format.split_inclusive('$').filter_map(|part| {
            let name = part.strip_suffix('$')?.rsplit(|c| !is_identifier_character(c)).next()?;
            Some(name.trim_start_matches('0'))
        });
        names.extend([argument.trim_end()].into_iter().chain(counts));
    }
    names.retain(|name| !name.is_empty() && name.chars().all(is_identifier_character));
    names
}

/// The symbol that the string at `at` names, if the string looks like an argument for the linker,
/// `dlsym` or libloading. Any other string is more likely a label in a message.
pub fn symbol(tokens: &Tokens, at: usize) -> Option<&str> {
    let text = tokens.string(at)?;
    let name = text.trim_end_matches('\0');
    let is_for_lookup = name != text
        || tokens.is_byte_string(at)
        || matches!(
            [4, 3, 2, 1].map(|distance| tokens.before(at, distance)),
            [_, _, "link_name", "="] | ["CString", "::", "new", "("] | [_, _, "get" | ">", "("]
        );
    (is_for_lookup && !name.is_empty() && name.chars().all(is_identifier_character)).then_some(name)
}
