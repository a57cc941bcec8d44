//! What an `Error` reports, and what it costs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::types::Outcome;
use super::{ABSENT, CODES, FUNCTION, SPEC, assert_has};
use crate::support::{LIBRARY_NOT_LOADED, Library, Spec, Symbol};
use crate::{Error, ErrorKind, checked};

#[test]
fn an_error_names_the_function_the_status_and_the_hint() {
    let error = CODES.error(7).in_function(&FUNCTION);
    assert_eq!(error.to_string(), "run: BUSY (7): It is busy.");
    assert_eq!(format!("{error:?}"), "run: BUSY (7): It is busy.\nhint: Wait.");
    let facts = (error.kind(), error.code(), error.name(), error.function());
    assert_eq!(facts, (ErrorKind::Status, Some(7), Some("BUSY"), Some("run")));
}

#[test]
fn a_status_behind_another_gives_the_hint() {
    let error = CODES.error(-1).with_detail(&CODES, 7);
    assert_eq!(format!("{error:?}"), "BARE (-1) Caused by BUSY (7): It is busy.\nhint: Wait.");
    assert_eq!(error.detail().unwrap().code(), Some(7));
}

#[test]
fn a_status_newer_than_the_table_keeps_its_number() {
    for value in [-2, 3, 8] {
        let error = CODES.error(value);
        assert_eq!((error.code(), error.name(), error.hint()), (Some(value), None, None));
        assert_eq!(error.to_string(), format!("unknown Outcome ({value})"));
    }
}

#[test]
fn an_error_that_is_no_status_has_no_code() {
    let error = Error::os(&FUNCTION, 2);
    assert_eq!((error.kind(), error.code(), error.raw_os_error()), (ErrorKind::Os, None, Some(2)));
    let error = Error::invalid_argument(&FUNCTION, "why");
    assert_eq!((error.kind(), error.code()), (ErrorKind::InvalidArgument, None));
    assert_eq!(error.to_string(), "run: invalid argument: why");
    assert_eq!((error.status::<Outcome>(), error.library()), (None, Some(&ABSENT)));
}

#[test]
fn a_negative_count_is_a_negated_status() {
    assert_eq!(checked::negative(-7, &CODES, &FUNCTION).name(), Some("BUSY"));
    assert_eq!(checked::negative(i64::MIN, &CODES, &FUNCTION).code(), Some(i64::MAX));
}

#[test]
fn the_loaders_code_leads_back_to_the_library() {
    let code = FUNCTION.get::<unsafe extern "C" fn()>().unwrap_err();
    let error: Box<dyn std::error::Error + Send + Sync> =
        CODES.error(code.into()).in_function(&FUNCTION).into();
    assert_has(
        format!("{error:?}"),
        &["run: LIBRARY_NOT_LOADED", "Tried:", "libabsent.so.13", "Install it"],
    );
}

#[test]
fn a_library_that_borrows_a_status_type_is_still_the_one_that_failed() {
    static OTHER: Library = Library::new(Spec { title: "Other", hint: "Get the other.", ..SPEC });
    static BORROWER: Symbol = Symbol::new(&OTHER, "borrow", "", "13.1");
    let error = CODES.error(LIBRARY_NOT_LOADED.into()).in_function(&BORROWER);
    assert_eq!(error, Outcome::LIBRARY_NOT_LOADED);
    assert_eq!(error.library(), Some(&OTHER));
    assert_has(format!("{error:?}"), &["cannot load Other", "Get the other."]);
}

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: every request goes to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_status_error_is_small_and_allocates_nothing() {
    let before = ALLOCATIONS.get();
    let error = CODES.error(7).with_detail(&CODES, -1).in_function(&FUNCTION);
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(!error.to_string().is_empty() && ALLOCATIONS.get() > before);
    assert!(size_of::<Result<(), Error>>() <= 40 && !std::mem::needs_drop::<Error>());
}
