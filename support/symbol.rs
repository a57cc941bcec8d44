//! The address of one function, which is looked up once and then costs one atomic load.

use std::ffi::c_void;
use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::builds::{self, Suspicion};
use super::library::Loaded;
use super::rule::{Effect, Rule};
use super::turn::{self, Turn};
use super::{Error, LAYOUT_MISMATCH, LIBRARY_NOT_LOADED, Library, SYMBOL_NOT_FOUND};

/// A function of a library, for asking whether it is there without calling it.
///
/// Each library's `symbols` module has one for every function.
pub struct Symbol {
    address: AtomicPtr<c_void>,
    pub(super) library: &'static Library,
    name: &'static str,
    /// Empty if it is the name.
    symbol: &'static str,
    since: &'static str,
    /// Those of older libraries come first.
    pub(super) rules: &'static [Rule],
}

// SAFETY: every field is `Sync`. Saying so spares rustc a proof of it for each static.
unsafe impl Sync for Symbol where Library: Sync {}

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

    pub(crate) const fn ruled(mut self, rules: &'static [Rule]) -> Self {
        self.rules = rules;
        self
    }

    /// The function's name, as a C programmer writes it.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The name that the library exports it under, such as `cuCtxCreate_v4`.
    ///
    /// A library of another release may serve the function under another.
    pub const fn symbol(&self) -> &'static str {
        if self.symbol.is_empty() { self.name } else { self.symbol }
    }

    /// Whether a call would reach the library. Loads the library if need be.
    pub fn is_available(&'static self) -> bool {
        self.resolve().is_ok()
    }

    /// Like [`is_available`](Self::is_available), with the reason.
    ///
    /// # Errors
    ///
    /// If the library cannot be loaded, lacks the symbol, or expects other arguments.
    pub fn load(&'static self) -> Result<(), Error> {
        match self.resolve() {
            Ok(_) => Ok(()),
            Err(code) => Err(self.failure(code)),
        }
    }

    /// The function as `F`, which must be its `unsafe extern "C" fn` type, or the loader's code.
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
    fn resolve(&'static self) -> Result<*mut c_void, u32> {
        let Some(loaded) = self.library.get() else { return Err(LIBRARY_NOT_LOADED) };
        let address = match builds::suspect(self.rules, loaded) {
            None => self.look_up(loaded)?,
            // Nothing is kept until the library tells its build. The other symbol is safe in all.
            Some(Suspicion { build: None, instead }) => {
                return if instead.is_null() { self.look_up(loaded) } else { Ok(instead) };
            }
            Some(Suspicion { instead, .. }) if instead.is_null() => return Err(LAYOUT_MISMATCH),
            Some(Suspicion { instead, .. }) => instead,
        };
        self.address.store(address, Ordering::Release);
        Ok(address)
    }

    fn look_up(&self, loaded: &Loaded) -> Result<*mut c_void, u32> {
        let mut address = loaded.symbol(self.symbol());
        if address.is_null() || self.refusal().is_some() {
            let code = if address.is_null() { SYMBOL_NOT_FOUND } else { LAYOUT_MISMATCH };
            let Some(other) = self.fallback(loaded) else { return Err(code) };
            address = other;
        }
        Ok(address)
    }

    /// Calls the function through `ask`, and keeps the answer if it succeeds.
    ///
    /// Some functions crash once `exit` has run their library's destructors. So `exit` waits for
    /// this call, and none is made after it.
    #[cold]
    pub(crate) fn ask_once<T: Copy>(
        &'static self,
        answer: &OnceLock<T>,
        ask: fn() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.load()?;
        let _turn = self.turn()?;
        if let Some(&answer) = answer.get() {
            return Ok(answer);
        }
        let value = ask()?;
        super::turn::precede_destructors();
        let _ = answer.set(value);
        Ok(value)
    }

    fn turn(&'static self) -> Result<Turn, Error> {
        let refusal = match Turn::take() {
            Ok(turn) if !turn::is_exiting() => return Ok(turn),
            Ok(_) => turn::EXITS,
            Err(refusal) => refusal,
        };
        Err(Error::refused(self, refusal))
    }

    fn refusal(&self) -> Option<&'static Rule> {
        for rule in self.rules {
            if matches!(rule.effect, Effect::Resized | Effect::Changed)
                && rule.holds_for(self.library)
            {
                return Some(rule);
            }
        }
        None
    }

    /// The newest comes first, since a library that tells no release exports the older ones too.
    fn fallback(&self, loaded: &Loaded) -> Option<*mut c_void> {
        let mut rules = self.rules;
        while let [older @ .., rule] = rules {
            if let Effect::Instead(symbol, _) = rule.effect
                && rule.holds_for(self.library)
            {
                let address = loaded.symbol(symbol);
                if !address.is_null() {
                    return Some(address);
                }
            }
            rules = older;
        }
        None
    }

    #[cold]
    pub(crate) fn failure(&'static self, code: u32) -> Error {
        self.library.failure(code).in_function(self)
    }

    /// Says why the loaded library cannot serve this function.
    pub(super) fn explain(&self, code: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (library, symbol, since) = (self.library, self.symbol(), self.since);
        if code == SYMBOL_NOT_FOUND {
            write!(
                f,
                "{library} does not export {symbol}; the first release known to have it is {since}"
            )?;
            if_pieces! {
                super::pieces::explain(library, f)?;
            }
            return Ok(());
        }
        if let Some(loaded) = library.loaded.get()
            && let Some(Suspicion { build: Some([a, b, c]), .. }) =
                builds::suspect(self.rules, loaded)
        {
            return write!(
                f,
                "{library} is version {a}.{b}.{c}, in which this function's struct has another \
                 size than in the rest of its release; update it"
            );
        }
        match self.refusal() {
            Some(rule) => rule.explain(library, f),
            // NVML tells its release once it is initialised.
            None => write!(f, "{library} did not tell its release"),
        }
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symbol({})", self.symbol())
    }
}
