//! Inspects the text of a macro's body, before clang has expanded or compiled it.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::survey::MacroDefinition;

/// The identifiers in C source text.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let all = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    all.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// The macros whose expansion contains a brace, directly or through another macro.
pub fn with_braces(macros: &BTreeMap<String, MacroDefinition>) -> HashSet<&str> {
    let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
    for (name, definition) in macros {
        words(&definition.body).for_each(|word| users.entry(word).or_default().push(name));
    }
    let direct = macros.iter().filter(|(_, definition)| definition.body.contains('{'));
    let (mut queue, mut found) =
        (Vec::from_iter(direct.map(|(name, _)| name.as_str())), HashSet::new());
    while let Some(name) = queue.pop() {
        if found.insert(name) {
            queue.extend(users.get(name).into_iter().flatten());
        }
    }
    found
}

/// Whether the code's brackets and quotes are balanced, and it contains no pragma and none of the
/// `banned` characters.
pub fn is_closed(body: &str, banned: &[char]) -> bool {
    outside_quotes(body).is_some_and(|code| {
        let balanced =
            |[open, close]: [char; 2]| code.matches(open).count() == code.matches(close).count();
        !words(&code).any(|word| ["_Pragma", "__pragma"].contains(&word))
            && !code.contains(banned)
            && [['(', ')'], ['[', ']'], ['{', '}']].into_iter().all(balanced)
    })
}

/// The code without its string and character literals. `None` if a literal is not terminated.
pub fn outside_quotes(body: &str) -> Option<String> {
    let (mut code, mut rest) = (String::new(), body.chars());
    while let Some(next) = rest.next() {
        if !matches!(next, '"' | '\'') {
            code.push(next);
            continue;
        }
        loop {
            match rest.next()? {
                '\\' => drop(rest.next()),
                inner if inner == next => break,
                _ => {}
            }
        }
    }
    Some(code)
}
