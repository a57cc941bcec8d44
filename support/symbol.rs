//! The address of one function, which is looked up once and then costs one atomic load.

use std::ffi::c_void;
use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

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
    /// The first release whose structs have this module's sizes, and the first where they have not.
    /// For a library that cannot tell its release, they are versions of its own.
    from: Mark,
    before: Mark,
}

// SAFETY: every field is `Sync`. Saying so spares rustc a proof of it for each static.
unsafe impl Sync for Symbol where Library: Sync {}

/// A release or a version as one number. Padding, as in an `Option`, makes a static slower to compile.
type Mark = u64;

// No limit.
const OLDEST: Mark = 0;
const NEWEST: Mark = Mark::MAX;

const fn mark(major: u16, minor: u16, patch: u16) -> Mark {
    (major as Mark) << 32 | (minor as Mark) << 16 | patch as Mark
}

impl Symbol {
    pub(crate) const fn new(
        library: &'static Library,
        name: &'static str,
        symbol: &'static str,
        since: &'static str,
    ) -> Self {
        let address = AtomicPtr::new(std::ptr::null_mut());
        Self { address, library, name, symbol, since, from: OLDEST, before: NEWEST }
    }

    /// Refuses a library older than this.
    pub(crate) const fn layout_from(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.from = mark(major, minor, patch);
        self
    }

    /// Refuses a library as new as this, or newer.
    pub(crate) const fn layout_before(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.before = mark(major, minor, patch);
        self
    }

    /// The function's name, as a C programmer writes it.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The name that the library exports it under, such as `cuCtxCreate_v4`.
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
    /// If the library cannot be loaded, lacks the symbol, or expects structs of another size.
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
        let address = loaded.handle.symbol(self.symbol());
        if address.is_null() {
            return Err(SYMBOL_NOT_FOUND);
        }
        if !self.fits() {
            return Err(LAYOUT_MISMATCH);
        }
        self.address.store(address, Ordering::Release);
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

    fn fits(&self) -> bool {
        if self.from == OLDEST && self.before == NEWEST {
            return true;
        }
        if_own_version! {
            if self.goes_by_version() {
                let Some(it) = self.library.version() else { return true };
                return (self.from..self.before).contains(&mark(it.major, it.minor, it.patch));
            }
        }
        // A library that does not tell its release could be on either side of the change.
        let Some((major, minor)) = self.library.release() else { return false };
        let release = mark(major, minor, 0);
        release >= self.from && release < self.before
    }

    if_own_version! {
        fn goes_by_version(&self) -> bool {
            matches!(self.library.spec.probe, super::Probe::None)
        }
    }

    #[cold]
    pub(crate) fn failure(&'static self, code: u32) -> Error {
        self.library.failure(code).in_function(self)
    }

    /// Says why the loaded library cannot serve this function.
    pub(super) fn explain(&self, code: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (library, symbol, since) = (self.library, self.symbol(), self.since);
        if code == SYMBOL_NOT_FOUND {
            return write!(
                f,
                "{library} does not export {symbol}; the first release known to have it is {since}"
            );
        }
        if_own_version! {
            if let (true, Some(version)) = (self.goes_by_version(), library.version()) {
                write!(f, "{library} is version {version}")?;
                f.write_str(", and this module's structs have the sizes of versions")?;
                for (word, it) in [("from", self.from), ("before", self.before)] {
                    if it != OLDEST && it != NEWEST {
                        write!(f, " {word} {}.{}.{}", it >> 32, (it >> 16) as u16, it as u16)?;
                    }
                }
                return Ok(());
            }
        }
        match library.release() {
            Some((major, minor)) => write!(f, "{library} is of CUDA {major}.{minor}")?,
            None => write!(f, "{library} does not tell its release")?,
        }
        f.write_str(", and this module's structs have the sizes of releases")?;
        if self.from != OLDEST {
            write!(f, " from {}.{}", (self.from >> 32) as u16, (self.from >> 16) as u16)?;
        }
        match self.before {
            NEWEST => Ok(()),
            it => write!(f, " before {}.{}", (it >> 32) as u16, (it >> 16) as u16),
        }
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symbol({})", self.symbol())
    }
}
