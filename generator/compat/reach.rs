//! The loader's rule: what a name of one release may call in a library of another.

use super::Fit;
use super::counterparts::Exports;
use crate::model::{Function, Item};

/// What holds for one symbol of a function, where that is more than "call it if it is exported".
#[derive(Debug, PartialEq)]
pub struct Reach<'a> {
    pub function: &'a str,
    pub symbol: &'a str,
    /// Whether the symbol is something else in that library.
    pub is_changed: bool,
    /// What that release's headers link for the name, if it is another symbol and does the same.
    pub instead: Option<&'a str>,
}

/// Whether a library keeps the meaning of its symbols between the two releases.
#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    /// It does, apart from mistakes. A struct may then be read by its size or version, and a symbol
    /// that the headers no longer declare is still what it was.
    Compatible,
    /// It is a toolkit's library of another major release.
    None,
}

impl<'a> Fit<'a> {
    pub fn reaches(&mut self, promise: Promise) -> Vec<Reach<'a>> {
        let mut exports = Exports::of(self.theirs);
        let is_older = self.theirs.api.release < self.ours.api.release;
        let mut found = Vec::new();
        for (name, ours, theirs) in self.ours.namesakes(self.theirs) {
            let Item::Function(ours) = ours else { continue };
            let namesake = if let Some(Item::Function(it)) = theirs { Some(it) } else { None };
            for (symbol, is_per_thread) in ours.symbols().zip([false, true]) {
                let declared = exports.find(symbol, theirs);
                let is_changed = match (declared, promise) {
                    (Some(it), Promise::Compatible) => {
                        !self.has_signature(&ours.signature, &it.signature)
                    }
                    (Some(it), Promise::None) => !self.is_same(&ours.signature, &it.signature),
                    (None, Promise::Compatible) => false,
                    // A major takes up the plain symbol again, which the one before kept for a
                    // still older signature, and does not declare.
                    (None, Promise::None) => is_older && namesake.is_some(),
                };
                let is_linked = declared.is_some_and(|it| it.wraps.is_none());
                let instead = namesake.filter(|_| is_changed || !is_linked).and_then(|theirs| {
                    let linked = linked(theirs, is_per_thread).filter(|it| *it != symbol)?;
                    self.is_same(&ours.signature, &theirs.signature).then_some(linked)
                });
                if is_changed || instead.is_some() {
                    found.push(Reach { function: name, symbol, is_changed, instead });
                }
            }
        }
        found
    }
}

/// A release without a per-thread symbol would take the null stream for the legacy one.
fn linked(function: &Function, is_per_thread: bool) -> Option<&str> {
    match is_per_thread {
        true => function.per_thread_symbol.as_deref(),
        false => function.wraps.as_deref().or(Some(&function.symbol)),
    }
}
