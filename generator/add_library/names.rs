//! Guesses what a C declaration is for from the words in its name.

/// Whether the name contains one of these lower-case words, ignoring case.
pub fn mentions(name: &str, words: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}
