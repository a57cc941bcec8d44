//! The keys of each library's `typed` module, which know the type of their attribute's value.
//!
//! ```text
//! typed::cuMemPoolSetAttribute(pool, typed::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 1 << 30)?;
//! let used: u64 = typed::cuMemPoolGetAttribute(pool, typed::CU_MEMPOOL_ATTR_USED_MEM_CURRENT)?;
//! ```

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::{Error, Rule, Symbol};

/// An attribute of the enum `E`, whose value is a `T`. `A` says whether it can be read and set.
pub struct Key<E, T: ?Sized, A = ReadWrite> {
    attribute: E,
    length: Option<usize>,
    /// The library versions in which the value has another type.
    refused: &'static [Rule],
    types: PhantomData<fn(&T, A)>,
}

/// Marks an attribute that can be read and set.
pub enum ReadWrite {}
/// Marks an attribute that cannot be set.
pub enum ReadOnly {}
/// Marks an attribute that cannot be read.
pub enum WriteOnly {}

/// [`ReadWrite`] or [`ReadOnly`].
#[diagnostic::on_unimplemented(message = "this attribute can be set, but not read")]
pub trait Readable {}
/// [`ReadWrite`] or [`WriteOnly`].
#[diagnostic::on_unimplemented(message = "this attribute is read-only")]
pub trait Writable {}

impl Readable for ReadWrite {}
impl Readable for ReadOnly {}
impl Writable for ReadWrite {}
impl Writable for WriteOnly {}

/// A call of the C function with the value's address and its size in bytes, which it may change.
pub(crate) type Call<'a> = &'a mut dyn FnMut(*mut c_void, &mut usize) -> Result<(), Error>;

/// What an attribute holds.
///
/// | the key's type | to set it, pass | reading it gives |
/// | --- | --- | --- |
/// | a number, enum, handle, pointer or struct `T` | `T` | `T` |
/// | `[T]` | `&[T]` | `Vec<T>` |
/// | `CStr` | `&CStr` | `String` |
pub trait Value: 'static {
    /// What a function that sets the attribute takes.
    type Argument<'a>;
    /// What a function that reads the attribute returns.
    type Output;

    /// The size in bytes of one element, or `None` if the value is not an array.
    #[doc(hidden)]
    const ELEMENT_SIZE: Option<usize> = None;
    #[doc(hidden)]
    fn bytes(argument: &Self::Argument<'_>) -> (*const c_void, usize);
    #[doc(hidden)]
    unsafe fn read(length: usize, call: Call<'_>) -> Result<Self::Output, Error>;
}

/// The type of an array's elements, for a function that is told that type as a value of `E`.
#[diagnostic::on_unimplemented(message = "`{E}` has no value for the type `{Self}`")]
pub trait Element<E>: Copy {
    /// The value that names this type.
    const TYPE: E;
}

impl<T: Copy + 'static> Value for T {
    type Argument<'a> = T;
    type Output = T;

    fn bytes(argument: &T) -> (*const c_void, usize) {
        (std::ptr::from_ref(argument).cast(), size_of::<T>())
    }

    unsafe fn read(_: usize, call: Call<'_>) -> Result<T, Error> {
        // Some functions are not told the size. The spare values absorb a later library's wider type.
        let mut values = MaybeUninit::<[T; 8]>::zeroed();
        call(values.as_mut_ptr().cast(), &mut size_of::<T>())?;
        // SAFETY: zeros are a value of each C type, and the library has written another.
        Ok(unsafe { values.as_ptr().cast::<T>().read() })
    }
}

impl<T: Copy + 'static> Value for [T] {
    type Argument<'a> = &'a [T];
    type Output = Vec<T>;
    const ELEMENT_SIZE: Option<usize> = Some(size_of::<T>());

    fn bytes(argument: &&[T]) -> (*const c_void, usize) {
        (argument.as_ptr().cast(), size_of_val(*argument))
    }

    unsafe fn read(length: usize, call: Call<'_>) -> Result<Vec<T>, Error> {
        // SAFETY: zeros are a value of each C type.
        let mut values = vec![unsafe { std::mem::zeroed::<T>() }; length];
        let mut size = size_of_val(&values[..]);
        if size > 0 {
            call(values.as_mut_ptr().cast(), &mut size)?;
            values.truncate(size / size_of::<T>());
        }
        Ok(values)
    }
}

impl Value for CStr {
    type Argument<'a> = &'a CStr;
    type Output = String;

    #[inline]
    fn bytes(argument: &&CStr) -> (*const c_void, usize) {
        (argument.as_ptr().cast(), argument.count_bytes() + 1)
    }

    #[inline]
    unsafe fn read(_: usize, call: Call<'_>) -> Result<String, Error> {
        // The libraries' texts have at most 1,024 bytes. The last byte stays a NUL.
        let mut text = [0u8; 4096];
        call(text.as_mut_ptr().cast(), &mut 4095)?;
        Ok(CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned())
    }
}

impl<E: Copy, T: ?Sized, A> Copy for Key<E, T, A> {}

impl<E: Copy, T: ?Sized, A> Clone for Key<E, T, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Copy, T, A> Key<E, [T], A> {
    /// The same key, for reading this many elements. A library that cannot report an array's
    /// length, as the driver and cuTENSOR cannot, needs this.
    pub const fn with_length(self, length: usize) -> Self {
        Self { length: Some(length), ..self }
    }
}

impl<E: Copy, T: Value + ?Sized, A> Key<E, T, A> {
    pub(crate) const fn new(attribute: E, refused: &'static [Rule]) -> Self {
        Self { attribute, length: None, refused, types: PhantomData }
    }

    /// The enumerator, for a raw or checked function.
    pub const fn raw(self) -> E {
        self.attribute
    }

    pub(crate) fn set(
        self,
        function: &'static Symbol,
        value: T::Argument<'_>,
        call: Call<'_>,
    ) -> Result<(), Error> {
        function.check_attribute(self.refused)?;
        let (address, mut size) = T::bytes(&value);
        function.named(call(address.cast_mut(), &mut size))
    }

    /// `reports_size` says that the function, given no memory, reports how much it needs.
    pub(crate) unsafe fn get(
        self,
        function: &'static Symbol,
        reports_size: bool,
        call: Call<'_>,
    ) -> Result<T::Output, Error> {
        function.check_attribute(self.refused)?;
        let length = match (self.length, T::ELEMENT_SIZE) {
            (None, Some(element_size)) if reports_size => {
                let mut size = 0;
                function.named(call(std::ptr::null_mut(), &mut size))?;
                size / element_size
            }
            (None, Some(_)) => {
                let advice =
                    "the library cannot report this array's length; pass `KEY.with_length(n)`";
                return Err(Error::invalid_argument(function, advice));
            }
            (length, _) => length.unwrap_or(1),
        };
        // SAFETY: the key's type is what the function writes.
        function.named(unsafe { T::read(length, call) })
    }
}

impl Symbol {
    #[inline]
    fn check_attribute(&'static self, refused: &[Rule]) -> Result<(), Error> {
        for rule in refused {
            self.load()?;
            if rule.applies_to(self.library) {
                let advice = "this attribute has another type in the loaded library's release; \
                    use that release's module, or install the module's release";
                return Err(Error::invalid_argument(self, advice));
            }
        }
        Ok(())
    }
}
