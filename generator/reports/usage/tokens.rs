//! Flattens the tokens of a Rust file into one list, so that a token's neighbours are easy to look
//! up.

use proc_macro2::{Delimiter, LexError, Literal, Spacing, TokenStream, TokenTree};

/// Every method takes an index, and treats one outside the list as a token without text.
pub struct Tokens(Vec<Token>);

struct Token {
    kind: TokenKind,
    text: String,
    line: usize,
    /// The index of the opening bracket of the enclosing group.
    parent: Option<usize>,
    /// The index after this token, or after the whole group if it opens one.
    end: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum TokenKind {
    Identifier,
    /// A bracket, `::`, or any other single punctuation character.
    Punctuation,
    /// The token's text is the string's value. The value of a C string includes its final NUL.
    String,
    ByteString,
    OtherLiteral,
}

impl Tokens {
    /// Drops all comments, including doc comments.
    pub fn parse(source: &str) -> Result<Self, LexError> {
        let mut list: Vec<Token> = Vec::new();
        let mut open = vec![(source.parse::<TokenStream>()?.into_iter().peekable(), None, "")];
        while let Some((stream, parent, closer)) = open.last_mut() {
            let (parent, index) = (*parent, list.len());
            let mut push = |kind, text: String, line| {
                list.push(Token { kind, text, line, parent, end: index + 1 });
            };
            let Some(tree) = stream.next() else {
                push(TokenKind::Punctuation, (*closer).to_owned(), 0);
                parent.into_iter().for_each(|parent: usize| list[parent].end = index + 1);
                open.pop();
                continue;
            };
            let line = tree.span().start().line;
            match tree {
                TokenTree::Group(group) => {
                    let (opener, closer) = match group.delimiter() {
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                    };
                    let mut inner = group.stream();
                    drop(group);
                    if opener == "[" && is_doc_attribute(&inner) {
                        inner = TokenStream::new();
                    }
                    push(TokenKind::Punctuation, opener.to_owned(), line);
                    open.push((inner.into_iter().peekable(), Some(index), closer));
                }
                TokenTree::Ident(name) => {
                    let name = name.to_string();
                    push(
                        TokenKind::Identifier,
                        name.strip_prefix("r#").unwrap_or(&name).into(),
                        line,
                    );
                }
                TokenTree::Punct(first) => {
                    let mut text = first.to_string();
                    if text == ":" && first.spacing() == Spacing::Joint {
                        let second = stream.next_if(|next| is_punctuation(next, ':'));
                        text.extend(second.map(|_| ':'));
                    }
                    push(TokenKind::Punctuation, text, line);
                }
                TokenTree::Literal(literal) => {
                    let (kind, text) = literal_value(literal);
                    push(kind, text, line);
                }
            }
        }
        Ok(Self(list))
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    fn text_of(&self, at: usize, kinds: &[TokenKind]) -> Option<&str> {
        self.0.get(at).filter(|token| kinds.contains(&token.kind)).map(|token| &*token.text)
    }

    /// The text of an identifier, a keyword or punctuation. It is empty for a literal.
    pub fn word(&self, at: usize) -> &str {
        self.text_of(at, &[TokenKind::Identifier, TokenKind::Punctuation]).unwrap_or_default()
    }

    /// The [`Self::word`] that is `distance` tokens before `at`.
    pub fn before(&self, at: usize, distance: usize) -> &str {
        self.word(at.wrapping_sub(distance))
    }

    /// Whether the tokens from `at` onward start with these words.
    pub fn starts_with(&self, at: usize, words: &[&str]) -> bool {
        (at..).zip(words).all(|(at, word)| self.word(at) == *word)
    }

    /// An identifier or a keyword.
    pub fn identifier(&self, at: usize) -> Option<&str> {
        self.text_of(at, &[TokenKind::Identifier])
    }

    /// The value of a string literal of any kind.
    pub fn string(&self, at: usize) -> Option<&str> {
        self.text_of(at, &[TokenKind::String, TokenKind::ByteString])
    }

    pub fn is_byte_string(&self, at: usize) -> bool {
        self.text_of(at, &[TokenKind::ByteString]).is_some()
    }

    /// The value of a string, or the text of any other literal or an identifier.
    pub fn fragment(&self, at: usize) -> Option<&str> {
        self.text_of(at, &[TokenKind::Identifier, TokenKind::String, TokenKind::OtherLiteral])
    }

    pub fn line(&self, at: usize) -> usize {
        self.0.get(at).map_or(0, |token| token.line)
    }

    /// The index after this token, or after the whole group if it opens one.
    pub fn end(&self, at: usize) -> usize {
        self.0.get(at).map_or(self.0.len(), |token| token.end)
    }

    /// The index of the opening bracket of the group that contains the token.
    pub fn parent(&self, at: usize) -> Option<usize> {
        self.0.get(at)?.parent
    }

    /// The opening brackets of all groups around the token, innermost first.
    pub fn parents(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(at), |&inner| self.parent(inner))
    }

    /// The token at `from` and the later tokens in its group. A nested group is represented by its
    /// opening bracket.
    pub fn siblings(&self, from: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(from), |&at| Some(self.end(at)));
        // Only closing brackets and the end of the file have no line.
        all.take_while(|&at| self.line(at) > 0)
    }

    /// The names of the macros whose arguments or definitions contain the token, innermost first.
    pub fn macros_around(&self, at: usize) -> impl Iterator<Item = &str> {
        self.parents(at).filter_map(|open| match [3, 2, 1].map(|back| self.before(open, back)) {
            [name @ "macro_rules", "!", _] | [_, name, "!"] => Some(name),
            _ => None,
        })
    }
}

fn is_punctuation(tree: &TokenTree, character: char) -> bool {
    matches!(tree, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}

/// `proc_macro2` turns a doc comment into `#[doc = "..."]`.
fn is_doc_attribute(inside: &TokenStream) -> bool {
    let mut trees = inside.clone().into_iter();
    matches!(trees.next(), Some(TokenTree::Ident(name)) if name == "doc")
        && trees.next().is_some_and(|tree| is_punctuation(&tree, '='))
}

fn literal_value(literal: Literal) -> (TokenKind, String) {
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let text = literal.to_string();
    if !text.contains('"') {
        return (TokenKind::OtherLiteral, text);
    }
    match syn::Lit::new(literal) {
        syn::Lit::Str(string) => (TokenKind::String, string.value()),
        syn::Lit::CStr(string) => (TokenKind::String, lossy(string.value().as_bytes_with_nul())),
        syn::Lit::ByteStr(string) => (TokenKind::ByteString, lossy(&string.value())),
        _ => (TokenKind::OtherLiteral, text),
    }
}
