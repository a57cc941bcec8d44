//! Finds the code that runs only if `symbols::NAME.is_available()` is true.
//!
//! Only two plain forms are recognized. Any other use of the function counts as unguarded.

use std::ops::Range;

use super::tokens::Tokens;

const QUESTION: [&str; 4] = [".", "is_available", "(", ")"];

/// Whether the identifier at `at` is a function that the code asks about.
pub fn is_asked_about(tokens: &Tokens, at: usize) -> bool {
    tokens.are(at + 1, &QUESTION)
}

/// For the `if` at `at`, each function that it asks about, with the tokens that run only if the
/// function is available.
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
        && let Some(function) = question(tokens, rest)
    {
        let returns = |next| {
            tokens.word(next) == "return" && ["{", "}", ";"].contains(&tokens.before(next, 1))
        };
        let leaves = tokens.before(at, 1) != "else" && tokens.siblings(block + 1).any(returns);
        let rest = tokens.parent(at).map(|open| (function, tokens.end(block)..tokens.end(open)));
        return Vec::from_iter(rest.filter(|_| leaves));
    }
    let terms = condition.split(|&next| tokens.word(next) == "&");
    terms.filter_map(|term| Some((question(tokens, term)?, block..tokens.end(block)))).collect()
}

/// The function, if the whole term is `path::to::function.is_available()`.
fn question<'a>(tokens: &'a Tokens, term: &[usize]) -> Option<&'a str> {
    let [path @ .., function, _dot, _method, _arguments] = term else { return None };
    let is_path = path.iter().all(|&at| tokens.word(at) == "::" || tokens.word(at + 1) == "::");
    tokens.identifier(*function).filter(|_| is_path && is_asked_about(tokens, *function))
}
