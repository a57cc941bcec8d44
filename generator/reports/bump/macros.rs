//! Tells what a crate's own macros give a type, so that it does not matter whether a trait or a
//! method is derived, written out, or comes from one macro or another.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::Item;

use super::items::{self, Says, Statement};
use super::{Counters, Sources};

/// By name, what the arms of each macro say.
pub struct Macros(HashMap<String, Vec<Statement>>);

impl Macros {
    pub fn are_in(text: &str) -> bool {
        text.contains("macro_rules!")
    }

    pub fn of(sources: &Sources) -> Self {
        let texts = sources.values().filter(|text| Self::are_in(text));
        let items = texts.filter_map(|text| syn::parse_file(text).ok()).flat_map(|it| it.items);
        let macros = items.filter_map(|item| {
            let Item::Macro(item) = item else { return None };
            Some((item.ident?.to_string(), arms(item.mac.tokens)))
        });
        Self(macros.collect())
    }

    /// The facts that a call adds, with those of the macros that it calls in turn.
    pub fn given_by<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let (mut pending, mut seen, mut given) = (vec![name], HashSet::new(), Vec::new());
        while let Some(name) = pending.pop() {
            for statement in self.0.get(name).filter(|_| seen.insert(name)).into_iter().flatten() {
                if let Says::Adds { facts, through } = &statement.says {
                    given.extend(facts.iter().map(String::as_str));
                    pending.extend(through.as_deref());
                }
            }
        }
        given
    }
}

/// An arm that is no list of items without its arguments, as one for an expression, says nothing.
fn arms(rules: TokenStream) -> Vec<Statement> {
    let groups = rules.into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    });
    let files = groups.skip(1).step_by(2).filter_map(|body| syn::parse2(plain(body)).ok());
    files.flat_map(|file| items::statements(&file, &Counters::new())).collect()
}

/// With `name` for `$name`, and without what repeats.
fn plain(body: TokenStream) -> TokenStream {
    let is = |token: &TokenTree, signs: &str| matches!(token, TokenTree::Punct(it) if signs.contains(it.as_char()));
    let (mut tokens, mut kept) = (body.into_iter().peekable(), TokenStream::new());
    while let Some(token) = tokens.next() {
        if is(&token, "$") {
            if tokens.next_if(|it| matches!(it, TokenTree::Group(_))).is_some() {
                tokens.find(|it| is(it, "*+?"));
            }
        } else if let TokenTree::Group(group) = token {
            kept.extend([TokenTree::from(Group::new(group.delimiter(), plain(group.stream())))]);
        } else {
            kept.extend([token]);
        }
    }
    kept
}
