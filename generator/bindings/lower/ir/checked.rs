//! A checked function as lowering leaves it: how each C parameter is passed, and what comes back.

use crate::model::{Access, TargetSet, Type};
pub use crate::project::annotations::roles::Content;

#[derive(Clone)]
pub struct CheckedFunction {
    pub name: String,
    pub targets: TargetSet,
    pub safe: bool,
    pub constant: bool,
    /// Whether `exit` must wait for it. The display driver's libraries see to that themselves.
    pub delays_exit: bool,
    pub deprecated: bool,
    pub has_per_thread: bool,
    pub group: Option<String>,
    /// Markdown.
    pub docs: String,
    /// The C function's, in its order.
    pub params: Vec<CheckedParam>,
    pub call: CallKind,
    pub id_checks: Vec<IdCheck>,
    /// The types that it names.
    pub imports: Vec<String>,
    /// The constants and other functions that it was built from.
    pub sources: Vec<String>,
}

/// A parameter with a field that holds an id, which the loaded library may lack.
#[derive(Clone)]
pub struct IdCheck {
    pub pattern: String,
    pub param: String,
    /// Whether it is a slice or an array, and not one struct.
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
    /// The common length of these slices.
    Length(Vec<String>),
    /// The size of a text buffer.
    Capacity {
        bytes: u64,
        by_pointer: bool,
    },
    /// The count that [`CallKind::Sized`] or [`CallKind::Gather`] finds.
    Count {
        by_pointer: bool,
    },
    Out(Pointee),
    /// A buffer of this many bytes.
    Text(u64),
    TextPointer,
    /// An array of the length that [`CallKind::Sized`] finds.
    Sized {
        of: Content,
        element: Pointee,
    },
    /// An array of the length that [`CallKind::Gather`] finds.
    Gathered(Pointee),
}

/// What a pointer points to.
#[derive(Clone)]
pub struct Pointee {
    pub ty: Type,
    /// Set if it points to the first of so many.
    pub length: Option<u64>,
    /// Whether it starts as `versioned()`, not as zeros.
    pub versioned: bool,
}

/// How the C function is called, and how its result is read.
#[derive(Clone)]
pub enum CallKind {
    Status,
    /// The one output is a handle that even a failed call may create. `cleanup` then frees it.
    Create {
        cleanup: String,
        by_pointer: bool,
    },
    /// `pending` means `Ok(false)`.
    Ready {
        pending: StatusValue,
    },
    /// First asks `function`, with these arguments and the address of `size` for the `None`.
    Sized {
        function: String,
        arguments: Vec<Option<String>>,
        size: String,
    },
    /// Repeats the call until the arrays are long enough. It starts by asking if `first` is 0.
    Gather {
        count: String,
        first: u64,
        too_small: Option<StatusValue>,
    },
    /// A negative result is an `errno`, or a value of this status type.
    Transfer {
        status: String,
    },
    /// The result is a plain integer with a value of this status type.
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
