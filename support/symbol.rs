//! Looks up the address of a function on its first call. Later calls cost one atomic load.

use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::builds::{self, KnownBadBuild};
use super::codes::{LAYOUT_MISMATCH, LIBRARY_NOT_LOADED, SYMBOL_NOT_FOUND};
use super::library::{Library, Loaded};
use super::rule::{Effect, Rule};

/// A function of a library, for checking whether the function is available without calling it.
///
/// Each library's `symbols` module has a `Symbol` for every function.
pub struct Symbol {
    address: AtomicPtr<c_void>,
    pub(super) library: &'static Library,
    name: &'static str,
    /// The exported name, or empty if that is the same as `name`.
    symbol: &'static str,
    /// The first release that is known to export the symbol.
    since: &'static str,
    /// The rules for older library versions come first.
    pub(super) rules: &'static [Rule],
}

impl Symbol {
    pub(crate) const fn new(
        library: &'static Library,
        name: &'static str,
        symbol: &'static str,
        since: &'static str,
    ) -> Self {
        let address = AtomicPtr::new(std::ptr::null_mut());
        Self { address, library, name, symbol, since, rules: &[] }
    }

    pub(crate) const fn with_rules(mut self, rules: &'static [Rule]) -> Self {
        self.rules = rules;
        self
    }

    /// The function's name in C source code, such as `cuCtxCreate`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The name under which the library exports the function, such as `cuCtxCreate_v4`.
    ///
    /// A library of another release may export the function under a different name.
    pub const fn symbol(&self) -> &'static str {
        if self.symbol.is_empty() { self.name } else { self.symbol }
    }

    /// Whether a call would reach the library. Loads the library if it is not loaded yet.
    pub fn is_available(&'static self) -> bool {
        self.resolve().is_ok()
    }

    /// Returns the function as `F`, which must be its `unsafe extern "C" fn` type. The error is a
    /// status code that the loader adds, such as `SYMBOL_NOT_FOUND`.
    #[inline]
    pub(crate) fn get<F: Copy>(&'static self) -> Result<F, u32> {
        union Cast<F: Copy> {
            address: *mut c_void,
            function: F,
        }
        let mut address = self.address.load(Ordering::Acquire);
        if address.is_null() {
            address = self.resolve()?;
        }
        // SAFETY: `F` is a function pointer, and the address is that of a function which is never
        // unloaded.
        Ok(unsafe { Cast { address }.function })
    }

    #[cold]
    #[inline(never)]
    pub(super) fn resolve(&'static self) -> Result<*mut c_void, u32> {
        let Some(loaded) = self.library.get() else { return Err(LIBRARY_NOT_LOADED) };
        let address = match builds::detect(self.rules, loaded) {
            None => self.look_up(loaded)?,
            // The library cannot report its build number yet. The replacement symbol is safe in
            // every build, but no address is cached until the number is known.
            Some(KnownBadBuild { build: None, replacement }) => {
                return if replacement.is_null() { self.look_up(loaded) } else { Ok(replacement) };
            }
            Some(bad) if bad.replacement.is_null() => return Err(LAYOUT_MISMATCH),
            Some(bad) => bad.replacement,
        };
        self.address.store(address, Ordering::Release);
        Ok(address)
    }

    fn look_up(&self, loaded: &Loaded) -> Result<*mut c_void, u32> {
        let address = loaded.symbol(self.symbol());
        if address.is_null() {
            self.fallback(loaded).ok_or(SYMBOL_NOT_FOUND)
        } else if self.refusing_rule().is_some() {
            self.fallback(loaded).ok_or(LAYOUT_MISMATCH)
        } else {
            Ok(address)
        }
    }

    fn refusing_rule(&self) -> Option<&'static Rule> {
        self.rules.iter().find(|rule| {
            matches!(rule.effect, Effect::Resized | Effect::Changed)
                && rule.applies_to(self.library)
        })
    }

    /// Tries the newest symbol first, because a library of unknown release exports the older
    /// symbols too.
    fn fallback(&self, loaded: &Loaded) -> Option<*mut c_void> {
        for rule in self.rules.iter().rev() {
            if let Effect::Instead { symbol, .. } = rule.effect
                && rule.applies_to(self.library)
            {
                let address = loaded.symbol(symbol);
                if !address.is_null() {
                    return Some(address);
                }
            }
        }
        None
    }

    /// Writes why this function cannot be called in the loaded library.
    pub(super) fn explain(&self, code: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (library, symbol, since) = (self.library, self.symbol(), self.since);
        let loaded = library.loaded.get();
        if code == SYMBOL_NOT_FOUND {
            write!(f, "{library} does not export {symbol}")?;
            // A later major release that lacks the symbol has removed it.
            if library.api_major() <= library.spec.major {
                write!(f, "; the first release known to have it is {since}")?;
            }
            let Some(loaded) = loaded else { return Ok(()) };
            for (index, name) in loaded.spec.pieces.iter().enumerate() {
                if let Err(reason) = &loaded.pieces[index] {
                    write!(f, "\n  {name}, a part of the library in the same folder: {reason}")?;
                }
            }
            return Ok(());
        }
        if let Some(loaded) = loaded
            && let Some(KnownBadBuild { build: Some(build), .. }) =
                builds::detect(self.rules, loaded)
        {
            return write!(
                f,
                "{library} is version {build}, in which this function's struct has another size \
                 than in the rest of its release; update it"
            );
        }
        match self.refusing_rule() {
            Some(rule) => rule.explain(library, f),
            // NVML may have been initialised since the call, and now reports its release.
            None => write!(f, "{library} did not report its release at the time of the call"),
        }
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symbol({})", self.symbol())
    }
}
