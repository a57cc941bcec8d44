//! Compares the symbols of a release module's functions with those of one other release.

use super::abi::AbiCheck;
use super::counterparts::{Exports, items_by_name};
use crate::model::{Function, Item};

/// A symbol that has changed in the other release, or for which that release has a fallback symbol.
#[derive(Clone, Copy)]
pub struct Mismatch<'a> {
    pub function: &'a str,
    pub symbol: &'a str,
    /// Whether the symbol has another signature or meaning in the other library.
    pub is_changed: bool,
    /// The function's symbol in the other release, if its signature and struct layouts are
    /// compatible.
    pub fallback: Option<&'a str>,
}

/// `has_stable_abi` is false when a toolkit library is compared across major releases. If it is
/// true, the library is meant to keep its symbols' meaning: it may recognise a struct by its size
/// or version field, and a symbol that the headers no longer declare still works as it did.
pub fn mismatches(mut check: AbiCheck<'_>, has_stable_abi: bool) -> Vec<Mismatch<'_>> {
    let mut exports = Exports::of(check.callee);
    let callee_is_older = check.callee.api.release < check.caller.api.release;
    let mut found = Vec::new();
    for (name, own, other_item) in items_by_name(check.caller, check.callee) {
        let Item::Function(own) = own else { continue };
        let same_name =
            if let Some(Item::Function(function)) = other_item { Some(function) } else { None };
        for (symbol, is_per_thread) in own.symbols().zip([false, true]) {
            let exporter = exports.find(symbol, other_item);
            let is_changed = match exporter {
                Some(other) if has_stable_abi => {
                    !check.signatures_match(&own.signature, &other.signature)
                }
                Some(other) => !check.layouts_match(&own.signature, &other.signature),
                // CUDA 13 may give a function the plain symbol that it had in CUDA 11, where CUDA 12
                // declares only `_v2`. A CUDA 12 library still exports the plain symbol, with CUDA 11's
                // signature.
                None => !has_stable_abi && callee_is_older && same_name.is_some(),
            };
            let is_linked = exporter.is_some_and(|other| other.wraps.is_none());
            let fallback = same_name.filter(|_| is_changed || !is_linked).and_then(|other| {
                let linked = linked_symbol(other, is_per_thread).filter(|&name| name != symbol)?;
                check.layouts_match(&own.signature, &other.signature).then_some(linked)
            });
            if is_changed || fallback.is_some() {
                found.push(Mismatch { function: name, symbol, is_changed, fallback });
            }
        }
    }
    found
}

/// A per-thread call never falls back to the ordinary symbol, which would treat the null stream as
/// the legacy default stream.
fn linked_symbol(function: &Function, is_per_thread: bool) -> Option<&str> {
    match is_per_thread {
        true => function.per_thread_symbol.as_deref(),
        false => function.wraps.as_deref().or(Some(&function.symbol)),
    }
}
