//! The role of a parameter or a return value: its syntax, and the types that can have it.

use anyhow::{Result, anyhow, bail, ensure};

use crate::common::suggest;
use crate::model::{Access, Scalar, Type};

/// The placeholder role in a `[roles]` entry that codegen drafted for the user to fill in.
pub(super) const UNDECIDED: &str = "undecided";

#[rustfmt::skip]
const FORMS: &[&str] = &[
    "raw", "out", "out[N]", "in", "in?", "in[N]", "in?[N]", "in_out", "in_out?", "str", "str?",
    "static_str", "static_str?", "strs(count)", "slice(count)", "slice?(count)",
    "slice_mut(count)", "slice_mut?(count)", "bytes(count)", "bytes_mut(count)",
    "bytes_nul(count)", "text(N)", "text(count, N)", "text_ptr", "text_sized(function)",
    "bytes_sized(function)", "vec_sized(function)", "vec_sized(function, count)", "vec(count)",
    "vec(count, N)", "enum(Type)",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// The parameter keeps its C type: a `raw` pointer, or a parameter without a role.
    Unchanged,
    /// The parameter is the length of another parameter.
    Count,
    Enum(String),
    Reference {
        access: Access,
        optional: bool,
        length: Option<u64>,
    },
    Str {
        optional: bool,
        kept: bool,
    },
    Slice {
        of: Content,
        access: Access,
        optional: bool,
        count: usize,
    },
    Out {
        length: Option<u64>,
    },
    Text {
        count: Option<usize>,
        capacity: Amount,
    },
    TextPointer,
    /// An output array whose length is reported by another function.
    Sized {
        of: Content,
        function: String,
        count: Option<usize>,
    },
    /// An output array whose length is reported by the function itself.
    Vec {
        count: usize,
        first: Option<Amount>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Values of the type that the parameter points to.
    Elements,
    Bytes,
    /// Bytes that the library may read up to a NUL, whatever length it is given.
    Terminated,
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Amount {
    Number(u64),
    Constant(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReturnRole {
    /// The function polls for completion, and this status code means "not ready yet".
    Ready(String),
    Count,
    Text,
    /// A plain integer whose values are those of the library's status type.
    Status,
}

impl ReturnRole {
    pub(super) fn parse(text: &str) -> Result<Self> {
        const FORMS: [&str; 4] = ["ready(CODE)", "count", "text", "status"];
        match (text, text.strip_prefix("ready(").and_then(|rest| rest.strip_suffix(')'))) {
            (_, Some(code)) => Ok(Self::Ready(code.trim().to_owned())),
            ("count", _) => Ok(Self::Count),
            ("text", _) => Ok(Self::Text),
            ("status", _) => Ok(Self::Status),
            _ => bail!(suggest::unknown("return role", text, FORMS)),
        }
    }
}

impl Role {
    /// `at` returns the index of a parameter that the role refers to by name.
    pub(super) fn parse(text: &str, at: impl Fn(&str) -> Result<usize>) -> Result<Self> {
        use Access::{Const, Mut};
        use Content::{Bytes, Elements, Terminated, Text};
        ensure!(text != UNDECIDED, "read the function's documentation, and choose a role for it");
        let unknown = || anyhow!(suggest::unknown("role", text, FORMS.iter().copied()));
        let (word, rest) = text.split_at(text.find(['(', '[']).unwrap_or(text.len()));
        let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        let (length, arguments) = match (between('[', ']'), between('(', ')')) {
            (Some(length), _) => (Some(length.parse().map_err(|_| unknown())?), Vec::new()),
            (_, Some(list)) => (None, list.split(',').map(str::trim).collect()),
            _ if rest.is_empty() => (None, Vec::new()),
            _ => return Err(unknown()),
        };
        let optional = word.ends_with('?');
        let amount = |n: &str| n.parse().map_or(Amount::Constant(n.to_owned()), Amount::Number);
        let slice = |of, access, count| Self::Slice { of, access, optional, count };
        let sized = |of, name: &str, count| Self::Sized { of, function: name.to_owned(), count };
        Ok(match (word, &arguments[..]) {
            ("out", []) => Self::Out { length },
            ("in" | "in?", []) => Self::Reference { access: Const, optional, length },
            _ if length.is_some() => return Err(unknown()),
            ("raw", []) => Self::Unchanged,
            ("in_out" | "in_out?", []) => Self::Reference { access: Mut, optional, length },
            ("str" | "str?", []) => Self::Str { optional, kept: false },
            ("static_str" | "static_str?", []) => Self::Str { optional, kept: true },
            ("strs", [count]) => slice(Text, Const, at(count)?),
            ("slice" | "slice?", [count]) => slice(Elements, Const, at(count)?),
            ("slice_mut" | "slice_mut?", [count]) => slice(Elements, Mut, at(count)?),
            ("bytes", [count]) => slice(Bytes, Const, at(count)?),
            ("bytes_mut", [count]) => slice(Bytes, Mut, at(count)?),
            ("bytes_nul", [count]) => slice(Terminated, Const, at(count)?),
            ("text", [n]) => Self::Text { count: None, capacity: amount(n) },
            ("text", [count, n]) => Self::Text { count: Some(at(count)?), capacity: amount(n) },
            ("text_ptr", []) => Self::TextPointer,
            ("text_sized", [function]) => sized(Text, function, None),
            ("bytes_sized", [function]) => sized(Bytes, function, None),
            ("vec_sized", [function]) => sized(Elements, function, None),
            ("vec_sized", [function, count]) => sized(Elements, function, Some(at(count)?)),
            ("vec", [count]) => Self::Vec { count: at(count)?, first: None },
            ("vec", [count, n]) => Self::Vec { count: at(count)?, first: Some(amount(n)) },
            ("enum", [name]) => Self::Enum((*name).to_owned()),
            _ => return Err(unknown()),
        })
    }

    /// The index of the parameter that gives this one's length.
    pub fn count(&self) -> Option<usize> {
        match *self {
            Self::Slice { count, .. } | Self::Vec { count, .. } => Some(count),
            Self::Text { count, .. } | Self::Sized { count, .. } => count,
            _ => None,
        }
    }

    /// Whether the `checked` wrapper returns this parameter instead of taking it.
    pub fn is_output(&self) -> bool {
        use Role::*;
        matches!(self, Out { .. } | Text { .. } | TextPointer | Sized { .. } | Vec { .. })
    }

    /// Fails unless a parameter of this type can have the role. Typedefs are not resolved.
    pub(super) fn check(&self, ty: &Type) -> Result<()> {
        let (access, to) = match (self, ty) {
            (Self::Unchanged | Self::Enum(_), _) => return Ok(()),
            (_, Type::Pointer(access, to)) => (*access, &**to),
            _ => bail!("this role is for a pointer, and the type is `{ty}`"),
        };
        ensure!(
            access == Access::Mut || !self.is_output(),
            "this role is for an output, and `{ty}` cannot be written through"
        );
        let is_char = |ty: &Type| *ty == Type::Scalar(Scalar::Char);
        let (is_valid, wanted) = match self {
            Self::Slice { of: Content::Text, .. } | Self::TextPointer => {
                (matches!(to, Type::Pointer(Access::Const, to) if is_char(to)), "`*const c_char`")
            }
            Self::Str { .. } | Self::Text { .. } | Self::Sized { of: Content::Text, .. } => {
                (is_char(to), "`c_char`")
            }
            Self::Slice { of: Content::Bytes | Content::Terminated, .. }
            | Self::Sized { of: Content::Bytes, .. } => {
                let is_byte = is_char(to) || to.same_as(&Type::Scalar(Scalar::U8));
                (is_byte || *to == Type::Void, "bytes or `c_void`")
            }
            _ => (*to != Type::Void, "a type with a size"),
        };
        ensure!(is_valid, "this role is for a pointer to {wanted}, and the type is `{ty}`");
        Ok(())
    }
}
