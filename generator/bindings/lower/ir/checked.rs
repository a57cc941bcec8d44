//! Describes a `checked` wrapper: how it passes each C parameter, and what it returns.

use crate::model::{Access, TargetSet, Type};
pub use crate::project::annotations::roles::Content;

#[derive(Clone)]
pub struct CheckedFunction {
    pub name: String,
    pub targets: TargetSet,
    pub safe: bool,
    pub constant: bool,
    /// Whether process exit must wait for a running call. This is false for the libraries that the
    /// display driver installs.
    pub delays_exit: bool,
    pub deprecated: bool,
    pub has_per_thread: bool,
    pub group: Option<String>,
    /// The documentation, as Markdown.
    pub docs: String,
    /// Every parameter of the C function, in order.
    pub params: Vec<CheckedParam>,
    pub call: CallKind,
    pub id_checks: Vec<IdCheck>,
    /// The types that the wrapper's signature and body refer to.
    pub imports: Vec<String>,
    /// The constants and other C functions that the wrapper depends on. A release that changes one
    /// of them defines the wrapper again instead of re-exporting it.
    pub sources: Vec<String>,
}

/// A check that the loaded library knows the `[ids]` constant in a field of a struct parameter.
#[derive(Clone)]
pub struct IdCheck {
    pub pattern: String,
    pub param: String,
    /// Whether the parameter is a slice or an array of structs, rather than a single struct.
    pub is_slice: bool,
    pub optional: bool,
    pub field: String,
}

#[derive(Clone)]
pub struct CheckedParam {
    pub name: String,
    pub kind: ParamKind,
}

#[derive(Clone)]
pub enum ParamKind {
    Value(Type),
    Enum {
        name: String,
        is_cast: bool,
    },
    Reference {
        to: Pointee,
        access: Access,
        declared: Access,
        optional: bool,
    },
    Str {
        declared: Access,
        optional: bool,
        kept: bool,
    },
    Slice {
        of: Content,
        element: Type,
        access: Access,
        optional: bool,
    },
    /// A count that is computed from the named slices, which must all have the same length.
    Length(Vec<String>),
    /// The size of a text buffer.
    Capacity {
        bytes: u64,
        by_pointer: bool,
    },
    /// The element count that [`CallKind::Sized`] or [`CallKind::Gather`] gets from the library.
    Count {
        by_pointer: bool,
    },
    Out(Pointee),
    /// A text buffer of this many bytes, which is returned as a `String`.
    Text(u64),
    TextPointer,
    /// A returned array, whose length [`CallKind::Sized`] gets from another function.
    Sized {
        of: Content,
        element: Pointee,
    },
    /// A returned array, whose length [`CallKind::Gather`] gets from the same C function that fills
    /// the array.
    Gathered(Pointee),
}

/// What a pointer points to.
#[derive(Clone)]
pub struct Pointee {
    pub ty: Type,
    /// The array length, if the pointer is to a fixed number of elements.
    pub length: Option<u64>,
    /// Whether an output is initialized with `versioned()` instead of zeros.
    pub versioned: bool,
}

/// How the C function is called, and how its result is read.
#[derive(Clone)]
pub enum CallKind {
    Status,
    /// The only output is a handle, which even a failed call may create. The function `cleanup`
    /// then frees it.
    Create {
        cleanup: String,
        by_pointer: bool,
    },
    /// The status `pending` becomes `Ok(false)`, and success becomes `Ok(true)`.
    Ready {
        pending: StatusValue,
    },
    /// Calls `function` with `arguments` first, to get the size of the output. In `arguments`,
    /// `None` stands for the address of the variable `size`.
    Sized {
        function: String,
        arguments: Vec<Option<String>>,
        size: String,
    },
    /// Repeats the call until the output arrays are long enough. `first` is their initial length;
    /// if it is 0, the first call only asks for the count.
    Gather {
        count: String,
        first: u64,
        too_small: Option<StatusValue>,
    },
    /// The function returns a count. A negative count reports an `errno` or a negated value of
    /// `status`.
    Transfer {
        status: String,
    },
    /// The function returns a plain integer, which holds a value of the enum `status`.
    Integer {
        status: String,
    },
    Text,
    Void,
    Value(Type),
}

/// A value of a status type.
#[derive(Clone)]
pub struct StatusValue {
    pub ty: String,
    pub name: String,
}

impl ParamKind {
    pub fn is_output(&self) -> bool {
        use ParamKind::*;
        matches!(self, Out(_) | Text(_) | TextPointer | Sized { .. } | Gathered(_))
    }
}
