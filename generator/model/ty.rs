//! C types. `Display` writes them prefix-first, as Rust does, which is how snapshots and
//! annotations spell them.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// An item of the same [`Api`](super::Api).
    Named(String),
    Pointer(Access, Box<Type>),
    /// A flexible array member has length 0.
    Array(Box<Type>, u64),
    /// A pointer to a function.
    Callback(Box<Signature>),
}

/// Whether a pointer's target is `const`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Const,
    Mut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub params: Vec<Param>,
    pub variadic: bool,
    pub returns: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// A parameter that the header leaves unnamed is `arg<position>`, counted from 0.
    pub name: String,
    pub ty: Type,
}

macro_rules! scalars {
    ($($variant:ident = $name:literal,)*) => {
        /// C's arithmetic types, and the standard typedefs that Rust has a type for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Scalar { $($variant,)* }

        impl Scalar {
            pub fn rust_name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn from_rust_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

scalars! {
    Bool = "bool",
    Char = "c_char", SChar = "c_schar", UChar = "c_uchar",
    Short = "c_short", UShort = "c_ushort",
    Int = "c_int", UInt = "c_uint",
    Long = "c_long", ULong = "c_ulong",
    LongLong = "c_longlong", ULongLong = "c_ulonglong",
    I8 = "i8", U8 = "u8", I16 = "i16", U16 = "u16",
    I32 = "i32", U32 = "u32", I64 = "i64", U64 = "u64",
    Isize = "isize", Usize = "usize",
    Float = "f32", Double = "f64",
}

impl Scalar {
    /// The fixed-width type that this one is on every target, or itself if there is none.
    pub fn canonical(self) -> Self {
        match self {
            Self::SChar => Self::I8,
            Self::UChar => Self::U8,
            Self::Short => Self::I16,
            Self::UShort => Self::U16,
            Self::Int => Self::I32,
            Self::UInt => Self::U32,
            Self::LongLong => Self::I64,
            Self::ULongLong => Self::U64,
            other => other,
        }
    }

    /// The size in bytes, which is also the alignment.
    pub fn size(self, os: super::Os) -> u64 {
        match self.canonical() {
            Self::Bool | Self::Char | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::Float => 4,
            Self::Long | Self::ULong if os == super::Os::Windows => 4,
            _ => 8,
        }
    }

    /// Plain `char` counts as signed, though it is not on Linux aarch64.
    pub fn is_signed_integer(self) -> bool {
        use Scalar::*;
        matches!(self.canonical(), Char | I8 | I16 | I32 | I64 | Long | Isize)
    }
}

impl Type {
    pub fn named(name: impl Into<String>) -> Self {
        Self::Named(name.into())
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }

    pub fn collect_names<'a>(&'a self, names: &mut Vec<&'a str>) {
        match self {
            Self::Void | Self::Scalar(_) => {}
            Self::Named(name) => names.push(name),
            Self::Pointer(_, inner) | Self::Array(inner, _) => inner.collect_names(names),
            Self::Callback(signature) => signature.types().for_each(|ty| ty.collect_names(names)),
        }
    }

    /// Whether both map to the same Rust type, assuming that equal names mean equal types.
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a.canonical() == b.canonical(),
            (Self::Pointer(x, a), Self::Pointer(y, b)) => x == y && a.same_as(b),
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.same_as(b),
            (Self::Callback(a), Self::Callback(b)) => a.same_as(b),
            _ => self == other,
        }
    }

    /// The type behind all levels of pointers.
    pub fn pointee(&self) -> &Self {
        match self {
            Self::Pointer(_, to) => to.pointee(),
            _ => self,
        }
    }
}

impl Signature {
    /// The parameters' types, then the return type.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.params.iter().map(|param| &param.ty).chain([&self.returns])
    }

    /// The names of the items that the signature uses.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.types().for_each(|ty| ty.collect_names(&mut names));
        names
    }

    /// Like [`Type::same_as`]. Parameter names do not count.
    pub fn same_as(&self, other: &Self) -> bool {
        self.variadic == other.variadic
            && self.params.len() == other.params.len()
            && self.types().zip(other.types()).all(|(a, b)| a.same_as(b))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("c_void"),
            Self::Scalar(scalar) => f.write_str(scalar.rust_name()),
            Self::Named(name) => f.write_str(name),
            Self::Pointer(Access::Const, to) => write!(f, "*const {to}"),
            Self::Pointer(Access::Mut, to) => write!(f, "*mut {to}"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Callback(signature) => write!(f, "fn{signature}"),
        }
    }
}

impl fmt::Display for Signature {
    /// `(count: *mut c_int, ...) -> status`, without the arrow for `void`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        let mut separator = "";
        for Param { name, ty } in &self.params {
            write!(f, "{separator}{name}: {ty}")?;
            separator = ", ";
        }
        if self.variadic {
            write!(f, "{separator}...")?;
        }
        match &self.returns {
            Type::Void => f.write_str(")"),
            returns => write!(f, ") -> {returns}"),
        }
    }
}
