//! The types and constants of a user's source.

use std::collections::BTreeMap;

use crate::model::{Constant, Item, Os, Scalar, Type};

#[derive(Clone)]
pub struct Definition {
    /// The preferred name of its Rust type.
    pub name: String,
    /// The struct, union or enum, or the reason that the type cannot be bound.
    pub item: Item,
    pub origin: DefinedBy,
    /// An enum's underlying integer type.
    pub underlying: Option<Scalar>,
    /// The fields that are private or protected in C++.
    pub private: Vec<String>,
    /// Whether a C++ structured binding (`auto [a, b] = value`) can unpack all of the fields.
    pub is_decomposable: bool,
    /// Whether a field is `mutable`, so that a kernel may write through a pointer to `const`.
    pub has_mutable_field: bool,
    /// The doc comments, by member name. The comment on the type itself has the key `""`.
    pub comments: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq)]
pub enum DefinedBy {
    User,
    /// An unnamed type in the user's source, which C++ can refer to only through a field.
    Nameless,
    Toolkit,
    /// An existing Rust type with this path, such as `half::f16`.
    Rust(String),
}

pub struct NamedConstant {
    pub name: String,
    pub expression: String,
    /// The constant, or the reason that it cannot be bound.
    pub constant: Result<Constant, String>,
    pub comment: Option<String>,
}

impl Definition {
    /// The integer that the Rust type wraps: an enum's underlying type, or the private bits of one of
    /// the toolkit's small floats, such as fp8.
    pub fn newtype_of(&self) -> Option<Type> {
        match &self.item {
            Item::Record(record) if self.origin == DefinedBy::Toolkit => match &record.fields[..] {
                [only] if only.name.starts_with("__") => {
                    let Type::Scalar(scalar) = only.ty else { return None };
                    (scalar.size(Os::Linux) == record.align).then(|| only.ty.clone())
                }
                _ => None,
            },
            _ => self.underlying.map(Type::Scalar),
        }
    }
}
