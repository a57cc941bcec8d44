//! Asks a library for a version of its own, and holds it to the major version of its headers.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::path::Path;

use super::library::Loaded;
use super::os::Handle;
use super::turn::Turn;
use super::{Spec, Teller, Version, release};

/// The first answer is kept, since a library may crash once its destructors have run.
pub(super) fn version(spec: &Spec, loaded: &Loaded) -> Option<Version> {
    if let Some(&known) = loaded.version.get() {
        return Some(known);
    }
    let Ok(_turn) = Turn::take() else { return None };
    let told = ask(&spec.teller, &loaded.handle)?;
    super::turn::precede_destructors();
    let _ = loaded.version.set(told);
    Some(told)
}

pub(super) fn ask(teller: &Teller, handle: &Handle) -> Option<Version> {
    type Out = *mut c_int;
    type Property = unsafe extern "C" fn(c_int, Out) -> c_int;
    type Number = unsafe extern "C" fn(Out) -> c_int;
    type Returned = unsafe extern "C" fn() -> usize;
    type Triple = unsafe extern "C" fn(Out, Out, Out);
    if_struct_version! {
        if let Some(told) = super::struct_version::ask(teller, handle) {
            return Some(told);
        }
    }
    let (mut a, mut b, mut c) = (0, 0, 0);
    // SAFETY: the manifest names a function of each signature.
    let status = unsafe {
        match *teller {
            Teller::None | Teller::Pointed(_) | Teller::Filled(..) => return None,
            Teller::Property(name) => {
                let get = transmute::<*mut c_void, Option<Property>>(handle.symbol(name))?;
                get(0, &mut a) | get(1, &mut b) | get(2, &mut c)
            }
            Teller::Number(name, _) => {
                transmute::<*mut c_void, Option<Number>>(handle.symbol(name))?(&mut a)
            }
            Teller::Returned(name, _) => {
                a = transmute::<*mut c_void, Option<Returned>>(handle.symbol(name))?() as c_int;
                0
            }
            Teller::Triple(name) => {
                let get = transmute::<*mut c_void, Option<Triple>>(handle.symbol(name))?;
                get(&mut a, &mut b, &mut c);
                0
            }
        }
    };
    if let Teller::Number(_, [major, minor]) | Teller::Returned(_, [major, minor]) = *teller {
        // Its weights are those of another major version.
        if a < major {
            return None;
        }
        (a, b, c) = (a / major, a % major / minor, a % minor);
    }
    let is_told = status == 0 && (a | b | c) > 0;
    if is_told { Some(Version::new(a as u16, b as u16, c as u16)) } else { None }
}

/// Why the file is not of the major version that the crate was made from, if anything shows that.
pub(super) fn objection(spec: &Spec, handle: &Handle, path: &Path) -> Option<String> {
    let (wanted, stems) = spec.own_major?;
    // The name comes first, since cuDNN aborts when it is asked without its sub-libraries.
    let found = match major_in_name(path, stems) {
        Some(major) => major,
        None => ask(&spec.teller, handle)?.major,
    };
    let title = spec.title;
    if found == wanted {
        return None;
    }
    Some(format!("is {title} {found}, and this crate was generated for {title} {wanted}"))
}

fn major_in_name(path: &Path, stems: &[&str]) -> Option<u16> {
    let Ok(real) = path.canonicalize() else { return None };
    let name = real.file_name()?.as_encoded_bytes();
    for stem in stems {
        if name.starts_with(stem.as_bytes()) {
            return release::number(&name[stem.len()..]).0;
        }
    }
    None
}
