//! Asks a library that tells its version in a struct.

use std::ffi::{c_int, c_void};
use std::mem::transmute;

use super::os::Handle;
use super::{Teller, Version};

/// Any offset of the manifest lies inside, and a later version of the struct has room to grow.
#[repr(align(16))]
struct Room([u8; 4096]);

pub(super) fn ask(teller: &Teller, handle: &Handle) -> Option<Version> {
    type Pointed = unsafe extern "C" fn() -> *const [c_int; 3];
    type Filled = unsafe extern "C" fn(*mut Room) -> c_int;
    // SAFETY: the manifest names a function of each signature.
    let [a, b, c] = match *teller {
        Teller::Pointed(name) => unsafe {
            *transmute::<*mut c_void, Option<Pointed>>(handle.symbol(name))?().as_ref()?
        },
        Teller::Filled(name, [major, minor], offset, preset) => {
            let mut room = Room([0; 4096]);
            for &(at, value) in preset {
                *room.0[usize::from(at)..].first_chunk_mut()? = value.to_ne_bytes();
            }
            let fill = unsafe { transmute::<*mut c_void, Option<Filled>>(handle.symbol(name))? };
            if unsafe { fill(&raw mut room) } != 0 {
                return None;
            }
            let number = c_int::from_ne_bytes(*room.0[usize::from(offset)..].first_chunk()?);
            [number / major, number % major / minor, number % minor]
        }
        _ => return None,
    };
    Some(Version::new(a as u16, b as u16, c as u16))
}
