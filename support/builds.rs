//! Detects the builds of a library that differ from the rest of their release.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::transmute;

use super::library::Loaded;
use super::release::number;
use super::rule::{Effect, Rule, place};
use super::turn::Turn;

/// Why a function must not call its own symbol yet, or at all.
pub(super) struct Suspicion {
    /// The symbol that takes the usual struct in such a build, or null.
    pub instead: *mut c_void,
    /// The loaded file's version, if it is one of those builds. `None` if it cannot tell before it
    /// is initialised.
    pub build: Option<[u16; 3]>,
}

pub(super) fn suspect(rules: &[Rule], loaded: &Loaded) -> Option<Suspicion> {
    for rule in rules {
        let Effect::ResizedBuild(told_by, instead) = rule.effect else { continue };
        let build = version(loaded, told_by);
        if build.is_none_or(|it| rule.covers(place(&it))) {
            return Some(Suspicion { instead: loaded.handle.symbol(instead), build });
        }
    }
    None
}

/// The version that the function `told_by` writes, with zeros for the numbers that it leaves out.
/// `None` if the library cannot answer yet.
pub(super) fn version(loaded: &Loaded, told_by: &'static str) -> Option<[u16; 3]> {
    type Text = unsafe extern "C" fn(*mut u8, c_uint) -> c_int;
    if let Some(&(asked, version)) = loaded.build.get()
        && asked == told_by
    {
        return Some(version);
    }
    let teller = loaded.handle.symbol(told_by);
    // SAFETY: the annotation names a function of this signature.
    let Some(teller) = (unsafe { transmute::<*mut c_void, Option<Text>>(teller) }) else {
        return Some([0; 3]);
    };
    let Ok(_turn) = Turn::take() else { return None };
    let mut buffer = [0; 256];
    // SAFETY: the size is the buffer's.
    if unsafe { teller(buffer.as_mut_ptr(), buffer.len() as c_uint) } != 0 {
        return None;
    }
    super::turn::precede_destructors();
    let (mut version, mut text) = ([0; 3], &buffer[..]);
    for part in &mut version {
        let (value, rest) = number(text);
        *part = value.unwrap_or(0);
        let [b'.', rest @ ..] = rest else { break };
        text = rest;
    }
    let _ = loaded.build.set((told_by, version));
    Some(version)
}
