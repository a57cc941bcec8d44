//! Lists of unknown length, gathered from functions that report their counts in different ways.

use std::cell::RefCell;

use super::assert_has;
use super::types::Outcome;
use crate::{Error, checked};

/// What the function does when the array is too short.
#[derive(Clone, Copy, Debug)]
enum Short {
    Refuses,
    RefusesWithoutACount,
    ClampsTheCount,
}

/// The list's length at each call. The last length applies to all later calls.
struct Source(Short, RefCell<Vec<u32>>);

mod symbols {
    pub(super) use crate::unit::FUNCTION as list;
}

mod raw {
    use super::*;

    pub(super) unsafe fn list(source: &Source, array: *mut u32, count: &mut u32) -> Outcome {
        let mut lengths = source.1.borrow_mut();
        let length = if lengths.len() > 1 { lengths.remove(0) } else { lengths[0] };
        let capacity = std::mem::replace(count, length);
        if array.is_null() {
            return Outcome(0);
        }
        for index in 0..length.min(capacity) {
            unsafe { array.add(index as usize).write(index + 1) };
        }
        if length > capacity && !matches!(source.0, Short::Refuses) {
            *count = capacity;
        }
        let refuses = length > capacity && !matches!(source.0, Short::ClampsTheCount);
        if refuses { Outcome::BUSY } else { Outcome(0) }
    }
}

fn asking(short: Short, lengths: &[u32]) -> Result<Vec<u32>, Error> {
    let source = Source(short, RefCell::new(lengths.to_vec()));
    gather!(list(&source, array, &mut count), count = 0 => array; Outcome::BUSY);
    Ok(array)
}

fn guessing(short: Short, lengths: &[u32]) -> Result<Vec<u32>, Error> {
    let source = Source(short, RefCell::new(lengths.to_vec()));
    gather!(list(&source, array, &mut count), count = 4 => array; Outcome::BUSY);
    Ok(array)
}

#[test]
fn the_whole_list_comes_back_even_if_it_changes_between_calls() {
    for short in [Short::Refuses, Short::RefusesWithoutACount, Short::ClampsTheCount] {
        for lengths in [&[0][..], &[1], &[4], &[1000], &[5, 9], &[9, 5], &[5, 0], &[5, 60]] {
            let whole = Vec::from_iter(1..=lengths[lengths.len() - 1]);
            assert_eq!(asking(short, lengths).unwrap(), whole, "{short:?} {lengths:?}");
            assert_eq!(guessing(short, lengths).unwrap(), whole, "{short:?} {lengths:?}");
        }
    }
}

#[test]
fn a_list_that_never_stops_growing_is_an_error() {
    let lengths = Vec::from_iter((0..20).map(|call| 5 << call));
    let error = guessing(Short::RefusesWithoutACount, &lengths).unwrap_err();
    assert_eq!(error.name(), Some("BUSY"));
    let error = guessing(Short::ClampsTheCount, &lengths).unwrap_err();
    assert_eq!(
        error.to_string(),
        "run: invalid argument: the list kept outgrowing the array for it"
    );
}

#[test]
fn a_count_that_no_memory_holds_is_an_error() {
    fn sized(size: usize) -> Result<usize, Error> {
        Ok(checked::bytes(sized!(list, size)).len())
    }
    fn filled(count: usize) -> Result<Vec<u64>, Error> {
        Ok(filled!(list, count, 7))
    }
    assert_eq!((sized(0).unwrap(), sized(9).unwrap(), filled(2).unwrap()), (0, 9, vec![7, 7]));

    let mut errors = vec![asking(Short::Refuses, &[u32::MAX]).unwrap_err()];
    errors.push(guessing(Short::Refuses, &[u32::MAX]).unwrap_err());
    errors.extend([usize::MAX, isize::MAX as usize, 1 << 62].map(|size| sized(size).unwrap_err()));
    errors.extend([usize::MAX, 1 << 61, i32::MAX as usize].map(|count| filled(count).unwrap_err()));
    for error in errors {
        assert_has(error, &["run: ", "too large to allocate"]);
    }
}
