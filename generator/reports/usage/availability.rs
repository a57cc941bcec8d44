//! Finds the code that runs only if `symbols::NAME.is_available()` is true.
//!
//! Only `if f.is_available() { ... }`, where `&&` may add conditions, and
//! `if !f.is_available() { return ...; }` are recognised. Any other use of the function counts as
//! unguarded.

use std::ops::Range;

use super::tokens::Tokens;

const AVAILABILITY_CALL: [&str; 4] = [".", "is_available", "(", ")"];

/// Whether `.is_available()` follows the identifier at `at`.
pub fn is_availability_check(tokens: &Tokens, at: usize) -> bool {
    tokens.starts_with(at + 1, &AVAILABILITY_CALL)
}

/// For the `if` at `at`, returns each function whose availability it checks, with the tokens that
/// run only if that function is available.
pub fn guarded_by(tokens: &Tokens, at: usize) -> Vec<(&str, Range<usize>)> {
    let condition =
        Vec::from_iter(tokens.siblings(at + 1).take_while(|&next| tokens.word(next) != "{"));
    let block = condition.last().map_or(at + 1, |&last| tokens.end(last));
    if condition.iter().any(|&next| tokens.word(next) == "|") {
        return Vec::new();
    }
    // After `if !f.is_available() { return ...; }`, the rest of the enclosing block is guarded.
    if let [first, rest @ ..] = &condition[..]
        && tokens.word(*first) == "!"
        && let Some(function) = checked_function(tokens, rest)
    {
        let returns = |next| {
            tokens.word(next) == "return" && ["{", "}", ";"].contains(&tokens.before(next, 1))
        };
        let returns_early =
            tokens.before(at, 1) != "else" && tokens.siblings(block + 1).any(returns);
        let rest = tokens.parent(at).map(|open| (function, tokens.end(block)..tokens.end(open)));
        return Vec::from_iter(rest.filter(|_| returns_early));
    }
    let terms = condition.split(|&next| tokens.word(next) == "&");
    terms
        .filter_map(|term| Some((checked_function(tokens, term)?, block..tokens.end(block))))
        .collect()
}

/// Returns the function's name if the whole term is `path::to::function.is_available()`.
fn checked_function<'a>(tokens: &'a Tokens, term: &[usize]) -> Option<&'a str> {
    let [path @ .., function, _dot, _method, _arguments] = term else { return None };
    let is_path = path.iter().all(|&at| tokens.word(at) == "::" || tokens.word(at + 1) == "::");
    tokens.identifier(*function).filter(|_| is_path && is_availability_check(tokens, *function))
}
