//! Destroys a library's object when its handle goes out of scope.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::Error;

/// A handle that one function of its library destroys. Each implementation names that function.
///
/// A handle that the driver and the runtime share is destroyed by the driver, and so needs the
/// feature `driver`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no single function that destroys it",
    note = "its library only lends it, or its end depends on how it was made"
)]
pub trait Destroy: Copy {
    /// Destroys the object.
    ///
    /// # Safety
    ///
    /// The handle must be live, and nothing may use it afterwards.
    unsafe fn destroy(self) -> Result<(), Error>;
}

/// A handle that is destroyed when it is dropped. `*owned` gives the handle for a call.
///
/// ```text
/// let stream = unsafe { Owned::new(cuStreamCreate(flags)?) };
/// unsafe { cuStreamSynchronize(*stream) }?;
/// ```
#[repr(transparent)]
pub struct Owned<T: Destroy>(T);

// SAFETY: a handle only identifies an object in the library, also where its type is a pointer.
unsafe impl<T: Destroy> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T: Destroy> Sync for Owned<T> {}

impl<T: Destroy> Owned<T> {
    /// Takes ownership of a handle.
    ///
    /// # Safety
    ///
    /// The object must be yours to destroy, and nothing else may destroy it. It must be sound to
    /// destroy it wherever the result is dropped: what it was made from, such as a context or a
    /// library's handle, must outlive it, and no copy of the handle may be used afterwards.
    pub const unsafe fn new(handle: T) -> Self {
        Self(handle)
    }

    /// Gives up ownership, and returns the handle without destroying it.
    #[must_use = "the object is leaked unless you destroy it"]
    pub fn into_raw(self) -> T {
        ManuallyDrop::new(self).0
    }

    /// Destroys the object now.
    ///
    /// # Errors
    ///
    /// Returns the library's error, which a drop would ignore. The call is not repeated.
    pub fn close(self) -> Result<(), Error> {
        // SAFETY: the caller of `new` vouched for this, and the drop no longer runs.
        unsafe { self.into_raw().destroy() }
    }
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the caller of `new` vouched for this.
        let _ = unsafe { self.0.destroy() };
    }
}

impl<T: Destroy + fmt::Debug> fmt::Debug for Owned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Owned({:?})", self.0)
    }
}
