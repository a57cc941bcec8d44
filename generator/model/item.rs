//! The kinds of declaration.

use super::{MinorRelease, Signature, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Constant(Constant),
    Enum(Enum),
    Function(Function),
    Record(Record),
    /// A typedef, or a macro that names a type.
    Typedef(Type),
    /// A pointer to a struct that the headers never define. Any further names for the same pointer
    /// type are `Typedef`s of this item.
    Handle {
        tag: String,
    },
    /// A struct that the headers never define, and that no typedef points to.
    Opaque {
        tag: String,
    },
    /// A type that another library declares under the same name, and this library uses.
    Import {
        library: String,
    },
    /// A declaration that has no binding.
    Skipped {
        reason: String,
    },
}

/// A macro with a value, an enumerator of a nameless enum, or a `static const`.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// `None` for a plain `int` whose type no cast or declaration states.
    pub ty: Option<Type>,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// An integer, or the address in a pointer as an unsigned number.
    Int(i128),
    Float(f64),
    Text(String),
    /// A struct or union: the numbers in it that are not zero, in the order of its fields.
    Parts(Vec<Part>),
}

/// One number in a struct constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub path: Vec<Step>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(String),
    Index(u64),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Parts(a), Self::Parts(b)) => a == b,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub tag: Option<String>,
    /// The size in bytes. Compilers disagree on an enum's signedness, so it is derived from the
    /// values.
    pub size: u64,
    /// Ordered by value; names that share a value keep the header's order.
    pub enumerators: Vec<Enumerator>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enumerator {
    pub name: String,
    pub value: i128,
    /// A digest of a status code's comment, so that a diff notices a rewording without storing the text.
    pub fingerprint: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// What a C compiler links when a program calls the function by its name.
    pub symbol: String,
    /// The symbol that is linked in per-thread default stream mode, where that is another symbol.
    pub per_thread_symbol: Option<String>,
    /// For an inline function that the library also exports: the symbol that its body calls, which
    /// is the symbol that a C compiler links.
    pub wraps: Option<String>,
    pub dates: Option<Dates>,
    pub signature: Signature,
    pub deprecated: bool,
    pub notes: Notes,
}

/// The releases that added a function's name and symbols, as its headers state. They are not API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dates {
    pub name: MinorRelease,
    pub symbol: MinorRelease,
    pub per_thread_symbol: Option<MinorRelease>,
}

/// Names that a function's comment mentions. They feed its documentation and are not API.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The identifier of the Doxygen group that declares it.
    pub group: Option<String>,
    /// The status codes that it is documented to return.
    pub statuses: Vec<String>,
    /// The other functions of this library that the comment refers to.
    pub related: Vec<String>,
}

/// A struct or union. A nameless one inside another is an item too, called `<Parent>_<field>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub kind: RecordKind,
    pub tag: Option<String>,
    pub size: u64,
    pub align: u64,
    /// The fields, in declaration order.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Struct,
    Union,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Anonymous members are named `anon`, `anon2`, `anon3` and so on.
    pub name: String,
    /// Whether C code reaches this member's fields as if they were the parent's.
    pub anonymous: bool,
    pub ty: Type,
    /// The offset in bytes. For a bit-field, it is the offset of the byte with the first bit.
    pub offset: u64,
    pub bits: Option<Bits>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The position of the field's first bit within its byte, from 0 (least significant) to 7.
    pub shift: u8,
    pub width: u8,
}

impl RecordKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
        }
    }
}

impl Bits {
    /// The bits as a range, such as `2..5`.
    pub fn range_text(self) -> String {
        format!("{}..{}", self.shift, u16::from(self.shift) + u16::from(self.width))
    }
}

impl Enum {
    /// Whether both enums have the same values, whatever their enumerators are called.
    pub fn same_numbers(&self, other: &Self) -> bool {
        let value = |enumerator: &Enumerator| enumerator.value;
        self.enumerators.iter().map(value).eq(other.enumerators.iter().map(value))
    }
}

impl Function {
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        [&self.symbol].into_iter().chain(&self.per_thread_symbol).map(String::as_str)
    }
}

impl Item {
    /// The types written in the declaration.
    pub fn types(&self) -> Vec<&Type> {
        match self {
            Self::Constant(constant) => constant.ty.iter().collect(),
            Self::Function(function) => function.signature.types().collect(),
            Self::Record(record) => record.fields.iter().map(|field| &field.ty).collect(),
            Self::Typedef(ty) => vec![ty],
            _ => Vec::new(),
        }
    }

    /// The items that the declaration names directly.
    pub fn references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for ty in self.types() {
            ty.collect_names(&mut names);
        }
        names
    }

    /// The value of an integer constant.
    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Constant(Constant { value: Value::Int(value), .. }) => Some(*value),
            _ => None,
        }
    }

    /// The function, if this is one and `symbol` is among its symbols.
    pub fn linking(&self, symbol: &str) -> Option<&Function> {
        match self {
            Self::Function(function) if function.symbols().any(|own| own == symbol) => {
                Some(function)
            }
            _ => None,
        }
    }

    pub fn tag(&self) -> Option<&str> {
        match self {
            Self::Enum(Enum { tag, .. }) | Self::Record(Record { tag, .. }) => tag.as_deref(),
            Self::Handle { tag } | Self::Opaque { tag } => Some(tag),
            _ => None,
        }
    }

    pub fn is_type(&self) -> bool {
        !matches!(self, Self::Constant(_) | Self::Function(_) | Self::Skipped { .. })
    }
}
