//! Translates the constants that the loaded library numbers differently from the release module,
//! such as `v13_3`, that makes the call.
//!
//! A renumbered id changes no signature, so the library would accept it and return the wrong data.

use std::mem::MaybeUninit;

use super::forward::Status;
use super::rule::{Effect, Reported};
use super::{Error, LAYOUT_MISMATCH, Symbol, builds};

const UNKNOWN_NUMBERING: &str = "an id has different numbers in different releases, and the \
    loaded library does not report its own; initialise the library first";

/// Builds a rule's table of ids. A constant without an arrow does not exist in the library versions
/// that the rule covers.
macro_rules! numbering {
    ($set:literal, $build_function:literal $(, $id:ident = $in_module:literal $(-> $in_library:literal)?)*) => {
        &crate::support::Numbering {
            set: $set,
            build_function: $build_function,
            ids: &[$(crate::support::Id { in_module: $in_module, in_library: numbering!($id $($in_library)?) }),*],
        }
    };
    ($id:ident $in_library:literal) => {
        Ok($in_library)
    };
    ($id:ident) => {
        Err(concat!(
            "the loaded library does not have `", stringify!($id), "`, and may take its number for \
             something else; leave it out, or update the library"
        ))
    };
}

/// Shadows an argument of a raw function with one that has the library's numbers. Returns from the
/// function if the library lacks one of the ids.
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

/// Checks the ids in a `checked` wrapper, so that its error names an id that the library lacks. The
/// raw function can only return a status.
macro_rules! known_ids {
    ($name:ident, $set:literal, $each:expr, $field:ident) => {
        for value in $each {
            renumber!($name, symbols::$name.translate($set, value.$field));
        }
    };
}

/// A return type that can say that the function refused to call the library.
pub(crate) trait Refusal {
    fn refusal(function: &'static Symbol, why: &'static str) -> Self;
}

impl<S: Status> Refusal for S {
    fn refusal(_: &'static Symbol, _: &'static str) -> Self {
        S::from_loader_code(LAYOUT_MISMATCH)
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
    /// Converts the release module's number for a constant of `set` to the loaded library's number.
    pub(crate) fn translate<N: Number>(&'static self, set: &str, id: N) -> Result<N, &'static str> {
        let Ok(in_module) = id.try_into() else { return Ok(id) };
        match self.number_in_library(set, in_module) {
            Some(in_library) => {
                N::try_from(in_library?).map_err(|_| "an id does not fit its field")
            }
            None => Ok(id),
        }
    }

    /// Returns `None` if the number needs no change. The first rule that covers the library's
    /// version decides.
    fn number_in_library(
        &'static self,
        set: &str,
        number: i64,
    ) -> Option<Result<i64, &'static str>> {
        let rules = self.rules.iter().filter_map(|rule| match rule.effect {
            Effect::Renumbered(numbering) if numbering.set == set => {
                let id = numbering.ids.iter().find(|id| id.in_module == number);
                Some((rule, numbering.build_function, id))
            }
            _ => None,
        });
        // Most ids were never renumbered, and for those the library is not asked for its version.
        rules.clone().find_map(|(_, _, id)| id)?;
        // If the library does not load, the call itself will report that.
        let loaded = self.library.get()?;
        for (rule, build_function, id) in rules {
            let reported = match build_function {
                "" => Reported::by(self.library),
                _ => match builds::build_number(loaded, build_function) {
                    Some(build) => Reported::Version([build.major, build.minor, build.patch, 0]),
                    None => Reported::ReleaseMissing,
                },
            };
            match reported {
                Reported::Version(version) if rule.covers(version) => return Some(id?.in_library),
                Reported::Version(_) | Reported::Unversioned => {}
                Reported::ReleaseMissing => return Some(Err(UNKNOWN_NUMBERING)),
            }
        }
        None
    }
}

/// An array of structs with the library's ids. If any id had to change, the array is a copy, and
/// dropping it writes the library's results back to the caller's array, with the caller's ids.
pub(crate) struct Renumbered<T, N: Number> {
    /// What to pass to the library.
    pub pointer: *mut T,
    original: *mut T,
    /// The caller may have left every field but the id uninitialised, as C code does.
    copy: Vec<MaybeUninit<T>>,
    id_of: fn(*mut T) -> *mut N,
    writes: bool,
}

impl<T: Copy, N: Number> Renumbered<T, N> {
    /// Until the result is dropped, `records` must be null or valid for reads of `count` structs,
    /// and for writes if `writes` is set. `id_of` must return the address of a field.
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
                let in_module = id_of(original.add(index)).read_unaligned();
                let in_library = function.translate(set, in_module)?;
                if in_library != in_module {
                    if copy.is_empty() {
                        copy.extend_from_slice(std::slice::from_raw_parts(records.cast(), count));
                    }
                    id_of(copy[index].as_mut_ptr()).write_unaligned(in_library);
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
            // SAFETY: the caller of `new` guarantees that `original` is writable for the copy's
            // length.
            unsafe {
                let record = self.original.add(index);
                let in_module = (self.id_of)(record).read_unaligned();
                record.copy_from_nonoverlapping(answer.as_ptr(), 1);
                (self.id_of)(record).write_unaligned(in_module);
            }
        }
    }
}
