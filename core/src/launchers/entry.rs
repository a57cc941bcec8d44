//! Finds a launcher file's kernels and variables in a module, and checks their sizes.

use std::panic::Location;

use bytemuck::Pod;

use crate::sys::driver::checked::{cuFuncGetName, cuModuleEnumerateFunctions};
use crate::sys::driver::symbols;
use crate::{Error, ErrorKind, Global, Kernel, Module, Result};

/// A kernel, which the image for this GPU may lack.
#[derive(Clone, Debug)]
pub struct Entry(Result<Kernel>);

impl Entry {
    /// Takes the first of `names` that the module has. Fails if its parameters have other `sizes`.
    ///
    /// In a mangled name, `*` stands for a namespace in which nvcc puts a hash of the source's path.
    #[inline]
    #[track_caller]
    pub fn find(module: &Module, names: &[&str], sizes: &[usize]) -> Result<Self> {
        let found = first_found(names, |name| module.kernel(name)).or_else(|error| {
            with_any_hash(module, names)?.map_or(Err(error), |name| module.kernel(&name))
        });
        match found.clone().and_then(|kernel| kernel.check_parameters(sizes)) {
            Err(error) if error.kind() == ErrorKind::InvalidArgument => {
                Err(stale(&error.to_string()))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(Self(found)),
        }
    }

    /// The kernel itself, for its attributes.
    #[inline]
    pub fn get(&self) -> Result<&Kernel> {
        self.0.as_ref().map_err(Error::clone)
    }
}

/// The first variable of `names` that the module has. Fails unless it has `len` elements.
#[track_caller]
pub fn global<T: Pod>(module: &Module, names: &[&str], len: usize) -> Result<Global<T>> {
    let (found, expected) =
        (first_found(names, |name| module.global::<u8>(name))?, len * size_of::<T>());
    if found.len != expected {
        return Err(stale(&format!("`{}` has {} bytes, not {expected}", names[0], found.len)));
    }
    first_found(names, |name| module.global(name))
}

/// The error for a launcher file, which is the caller's file, that no longer fits its source.
#[inline]
#[track_caller]
pub(super) fn stale(difference: &str) -> Error {
    let rust = Location::caller().file();
    Error::stale(format!("{rust} is out of date; run `codegen kernels --out {rust}`\n{difference}"))
}

/// If no name is found, the error is that of the first.
fn first_found<T>(names: &[&str], find: impl Fn(&str) -> Result<T>) -> Result<T> {
    let (first, others) = names.split_first().ok_or_else(|| Error::invalid("no name was given"))?;
    find(first).or_else(|error| others.iter().find_map(|name| find(name).ok()).ok_or(error))
}

/// The symbol of the module's only kernel that matches one of the names with a `*`. Drivers can list
/// a module's kernels from 12.4.
#[inline]
fn with_any_hash(module: &Module, names: &[&str]) -> Result<Option<String>> {
    let has_hash = |name: &&str| name.starts_with("_Z") && name.contains('*');
    if !names.iter().any(has_hash) || !symbols::cuModuleEnumerateFunctions.is_available() {
        return Ok(None);
    }
    let _current = module.device().enter()?;
    // SAFETY: the module is alive, and so are its functions and their names.
    let mut all = unsafe {
        let functions = cuModuleEnumerateFunctions(module.raw())?.into_iter();
        functions.map(|function| cuFuncGetName(function)).collect::<Result<Vec<_>, _>>()?
    };
    all.retain(|symbol| names.iter().any(|name| is_same_but_for_hashes(name, symbol)));
    Ok(all.pop().filter(|_| all.is_empty()))
}

#[inline]
fn is_same_but_for_hashes(name: &str, symbol: &str) -> bool {
    /// A namespace is mangled as its length and its name, and nvcc's own start with an underscore.
    #[inline]
    fn after_namespace(symbol: &str) -> Option<&str> {
        let (length, namespace) = symbol.split_at(symbol.find('_')?);
        namespace.get(length.parse().ok()?..)
    }
    match name.split_once('*') {
        None => name == symbol,
        Some((before, after)) => (symbol.strip_prefix(before).and_then(after_namespace))
            .is_some_and(|rest| is_same_but_for_hashes(after, rest)),
    }
}
