//! How the checked functions pass slices and strings, and take text back.

use std::ffi::{CStr, CString};

use super::FUNCTION;
use crate::checked::{self, Strings};

#[test]
fn slices_that_share_a_count_must_agree_and_fit_it() {
    let length = |lengths: &[Option<usize>]| {
        checked::length::<u8>(lengths, "unequal", "too long", &FUNCTION).map_err(|e| e.to_string())
    };
    assert_eq!(length(&[None, Some(255), None, Some(255)]), Ok(255));
    assert_eq!(length(&[None, None]), Ok(0));
    assert_eq!(length(&[Some(0), Some(1)]).unwrap_err(), "run: invalid argument: unequal");
    assert_eq!(length(&[Some(256)]).unwrap_err(), "run: invalid argument: too long");
}

#[test]
fn an_empty_list_is_passed_as_null() {
    assert!(checked::slice::<u8>(&[]).is_null() && checked::slice_mut::<u8>(&mut []).is_null());
    assert!(Strings::new(&[]).pointer().is_null());
}

#[test]
fn strings_arrive_in_order_from_the_stack_and_from_the_heap() {
    for count in [1, 256, 257] {
        let owned = Vec::from_iter((0..count).map(|n| CString::new(n.to_string()).unwrap()));
        let borrowed = Vec::from_iter(owned.iter().map(CString::as_c_str));
        let mut strings = Strings::new(&borrowed);
        let pointers = unsafe { std::slice::from_raw_parts(strings.pointer(), count) };
        assert!(pointers.iter().map(|&text| unsafe { CStr::from_ptr(text) }).eq(borrowed));
    }
}

#[test]
fn text_ends_at_its_first_nul_and_keeps_one_behind_it() {
    for (bytes, expected) in [(&b"ab\0cd"[..], "ab"), (b"ab", "ab"), (b"a\xff\0", "a\u{fffd}")] {
        let text = checked::text(bytes.to_vec());
        assert_eq!(text, expected);
        let bytes = text.into_bytes();
        assert!(bytes.capacity() > bytes.len());
        assert_eq!(unsafe { *bytes.as_ptr().add(bytes.len()) }, 0);
    }
    assert_eq!(unsafe { checked::copy_text(std::ptr::null()) }, "");
}
