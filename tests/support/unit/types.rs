//! What the macros give to enums, flags, structs and statuses.

// A type gets every method, and the tests use some.
#![allow(dead_code)]

use std::fmt;

use super::CODES;
use crate::{Error, ErrorKind, support};

#[derive(PartialEq)]
struct Mode(i32);
impl_enum!(Mode { INVALID = -1, ON = 1, ALSO_ON = 1, });

#[derive(PartialEq)]
struct Access(i32);
impl_flags!(Access { INVALID = -1, A = 1, B = 2, AB = 3, D = 8, });

#[derive(PartialEq)]
pub(super) struct Outcome(pub i32);
impl_status!(Outcome { BARE = -1, BUSY = 7, });

#[test]
fn an_enum_prints_its_first_name_or_its_number() {
    assert_eq!(format!("{:?}", [Mode::ALSO_ON, Mode(-1), Mode(47)]), "[ON, INVALID, Mode(47)]");
}

#[test]
fn flags_print_their_parts() {
    assert_eq!(
        format!("{:?}", [3, 9, 0x43, 0x40, 0, -1].map(Access)),
        "[AB, A | D, A | B | 0x40, Access(0x40), Access(0), INVALID]"
    );
}

#[test]
fn flags_combine() {
    let mut access = Access::A | Access::D;
    assert!(access.contains(Access::D) && !access.contains(Access::AB));
    access &= Access::AB;
    assert_eq!(access, Access::A);
}

#[test]
fn a_struct_prints_as_a_derived_one_does() {
    macro_rules! both {
        ($($field:ident),+) => {{
            let derived = {
                #[derive(Debug, Default)]
                struct Wide { $($field: u8),+ }
                format!("{:#?}", Wide { b: 2, j: 10, ..Wide::default() })
            };
            struct Wide { $($field: u8),+ }
            impl_struct!(Wide: $($field),+);
            assert_eq!(format!("{:#?}", Wide { b: 2, j: 10, ..Wide::default() }), derived);
        }};
    }
    both!(a, b, j);
    both!(a, b, c, d, e, f, g, h, i, j);
}

#[test]
fn a_status_knows_the_librarys_codes_and_the_loaders() {
    assert!(Outcome(0).result().is_ok());
    assert_eq!(Outcome::BUSY.to_string(), "BUSY (7): It is busy.");
    assert_eq!(format!("{:?}", [Outcome::BARE, Outcome(9)]), "[BARE, Outcome(9)]");
    for (status, kind) in [
        (Outcome::BUSY, ErrorKind::Status),
        (Outcome::LIBRARY_NOT_LOADED, ErrorKind::LibraryNotLoaded),
        (Outcome::SYMBOL_NOT_FOUND, ErrorKind::SymbolNotFound),
        (Outcome::LAYOUT_MISMATCH, ErrorKind::LayoutMismatch),
    ] {
        let error = status.result().unwrap_err();
        assert_eq!((error.kind(), error.name()), (kind, status.name()));
    }
}
