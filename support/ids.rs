//! Translates the constants that the loaded library numbers otherwise than the module does.
//!
//! Such an id changes no signature, so the library would accept it and answer for something else.

// Which are used depends on the libraries and the features.
#![allow(unused_macros)]

use std::mem::MaybeUninit;

use super::forward::Status;
use super::rule::{Effect, Standing, place, standing};
use super::{Error, LAYOUT_MISMATCH, Symbol, builds};

/// How some libraries differ from the module in one set of constants.
pub(crate) struct Numbering {
    /// The pattern that the names of the set match.
    pub set: &'static str,
    /// If it is not empty, the rule's places are the build versions that this function reports.
    pub told_by: &'static str,
    pub ids: &'static [Id],
}

pub(crate) struct Id {
    pub ours: i64,
    /// The library's number for it, or why it has none.
    pub theirs: Result<i64, &'static str>,
}

const UNKNOWN_NUMBERING: &str = "an id has different numbers in different releases, and the \
    loaded library does not report its own; initialise the library first";

/// The table of a rule. A constant without an arrow is one that those libraries lack.
macro_rules! numbering {
    ($set:literal, $told_by:literal $(, $id:ident = $ours:literal $(-> $theirs:literal)?)*) => {
        &crate::support::Numbering {
            set: $set,
            told_by: $told_by,
            ids: &[$(crate::support::Id { ours: $ours, theirs: numbering!($id $($theirs)?) }),*],
        }
    };
    ($id:ident $theirs:literal) => {
        Ok($theirs)
    };
    ($id:ident) => {
        Err(concat!(
            "the loaded library does not have `", stringify!($id), "`, and may take its number for \
             something else; leave it out, or update the library"
        ))
    };
}

/// Rebinds an argument of a raw function to one with the library's numbers. Returns from the
/// function if an id has no number there.
macro_rules! renumber {
    ($name:ident, $set:literal, $records:ident[$count:expr].$field:ident, writes = $writes:literal) => {
        let value = unsafe {
            crate::support::Renumbered::new(
                (&symbols::$name, $set),
                ($records, crate::checked::to_length($count)),
                |value| &raw mut (*value).$field,
                $writes,
            )
        };
        let value = renumber!($name, value);
        let $records = value.pointer;
    };
    ($name:ident, $set:literal, $record:ident.$field:ident) => {
        let mut $record = $record;
        $record.$field = renumber!($name, symbols::$name.translate($set, $record.$field));
    };
    ($name:ident, $result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return crate::support::Refusal::refusal(&symbols::$name, error),
        }
    };
}

/// Makes a checked function name the id that its raw function would refuse with a bare status.
macro_rules! known_ids {
    ($name:ident, $set:literal, $each:expr, $field:ident) => {
        for value in $each {
            renumber!($name, symbols::$name.translate($set, value.$field));
        }
    };
}

/// What a function returns when it does not make its call.
pub(crate) trait Refusal {
    fn refusal(function: &'static Symbol, why: &'static str) -> Self;
}

impl<S: Status> Refusal for S {
    fn refusal(_: &'static Symbol, _: &'static str) -> Self {
        S::unreached(LAYOUT_MISMATCH)
    }
}

impl<T> Refusal for Result<T, Error> {
    fn refusal(function: &'static Symbol, why: &'static str) -> Self {
        Err(Error::invalid_argument(function, why))
    }
}

/// The integer type of an id.
pub(crate) trait Number: Copy + PartialEq + TryInto<i64> + TryFrom<i64> {}

impl<N: Copy + PartialEq + TryInto<i64> + TryFrom<i64>> Number for N {}

impl Symbol {
    /// The loaded library's number for the constant of `set` that has this one in the module.
    pub(crate) fn translate<N: Number>(&'static self, set: &str, id: N) -> Result<N, &'static str> {
        let Ok(ours) = id.try_into() else { return Ok(id) };
        match self.counterpart(set, ours) {
            Some(theirs) => N::try_from(theirs?).map_err(|_| "an id does not fit its field"),
            None => Ok(id),
        }
    }

    /// `None` if the number needs no change. The first rule that covers the library decides.
    fn counterpart(&'static self, set: &str, ours: i64) -> Option<Result<i64, &'static str>> {
        let rules = self.rules.iter().filter_map(|rule| match rule.effect {
            Effect::Renumbered(numbering) if numbering.set == set => {
                Some((rule, numbering.told_by, numbering.ids.iter().find(|id| id.ours == ours)))
            }
            _ => None,
        });
        // Most ids have never moved, and the library is asked nothing for those.
        rules.clone().find_map(|(_, _, id)| id)?;
        // The call itself reports a library that does not load.
        let loaded = self.library.get()?;
        for (rule, told_by, id) in rules {
            let found = match told_by {
                "" => standing(self.library),
                _ => builds::version(loaded, told_by)
                    .map_or(Standing::Untold, |build| Standing::At(place(&build))),
            };
            match found {
                Standing::At(found) if rule.covers(found) => return Some(id?.theirs),
                Standing::At(_) | Standing::Anywhere => {}
                Standing::Untold => return Some(Err(UNKNOWN_NUMBERING)),
            }
        }
        None
    }
}

/// An array of structs as the library must see it. If an id had to change, that is a copy, and
/// dropping it gives the caller the library's answers under the caller's own ids.
pub(crate) struct Renumbered<T, N: Number> {
    /// What to pass to the library.
    pub pointer: *mut T,
    original: *mut T,
    /// A C caller may have set nothing but the ids.
    copy: Vec<MaybeUninit<T>>,
    id_of: fn(*mut T) -> *mut N,
    writes: bool,
}

impl<T: Copy, N: Number> Renumbered<T, N> {
    /// Until the result is dropped, `records` must be null or valid for reads of `count` structs,
    /// and for writes if `writes` is set. `id_of` must give the address of a field.
    pub(crate) unsafe fn new(
        (function, set): (&'static Symbol, &str),
        (records, count): (*const T, usize),
        id_of: fn(*mut T) -> *mut N,
        writes: bool,
    ) -> Result<Self, &'static str> {
        let (original, mut copy) = (records.cast_mut(), Vec::<MaybeUninit<T>>::new());
        for index in 0..if records.is_null() { 0 } else { count } {
            // SAFETY: the index is within the caller's array, and so within a copy of it.
            unsafe {
                let ours = id_of(original.add(index)).read_unaligned();
                let theirs = function.translate(set, ours)?;
                if theirs != ours {
                    if copy.is_empty() {
                        copy.extend_from_slice(std::slice::from_raw_parts(records.cast(), count));
                    }
                    id_of(copy[index].as_mut_ptr()).write_unaligned(theirs);
                }
            }
        }
        let pointer = if copy.is_empty() { original } else { copy.as_mut_ptr().cast() };
        Ok(Self { pointer, original, copy, id_of, writes })
    }
}

impl<T, N: Number> Drop for Renumbered<T, N> {
    fn drop(&mut self) {
        if !self.writes {
            return;
        }
        for (index, answer) in self.copy.iter().enumerate() {
            // SAFETY: the caller of `new` promised an array of the copy's length to write to.
            unsafe {
                let record = self.original.add(index);
                let ours = (self.id_of)(record).read_unaligned();
                record.copy_from_nonoverlapping(answer.as_ptr(), 1);
                (self.id_of)(record).write_unaligned(ours);
            }
        }
    }
}
