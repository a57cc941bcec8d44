//! Looks names up in one library on one target. This is the only code that follows typedefs and
//! imports, and that knows how large a type is.

use super::{Api, Item, Scalar, Target, Toolkit, Type};

/// A longer chain of typedefs or arrays can only be a loop in a damaged snapshot.
const MAX_STEPS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The libraries that `api` may import types from.
    pub apis: &'a [Api],
    pub api: &'a Api,
    pub target: Target,
}

/// A type, with the library in which to look up its names.
#[derive(Clone, Copy)]
pub struct ScopedType<'a> {
    pub scope: Scope<'a>,
    pub ty: &'a Type,
}

/// A type's size and alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
}

impl Toolkit {
    pub fn scope<'a>(&'a self, api: &'a Api, target: Target) -> Scope<'a> {
        Scope { apis: &self.apis, api, target }
    }
}

impl<'a> Scope<'a> {
    pub fn item(self, name: &str) -> Option<&'a Item> {
        self.api.get(name, self.target)
    }

    pub fn of(self, ty: &'a Type) -> ScopedType<'a> {
        ScopedType { scope: self, ty }
    }
}

impl<'a> ScopedType<'a> {
    pub fn name(self) -> Option<&'a str> {
        self.ty.name()
    }

    pub fn item(self) -> Option<&'a Item> {
        self.scope.item(self.name()?)
    }

    /// Pairs `ty`, such as the type of a field, with the same library and target as this type.
    pub fn beside(self, ty: &'a Type) -> Self {
        self.scope.of(ty)
    }

    /// This type, and then each type that its typedefs and imports lead to in turn.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        let next = |this: &Self| match this.item()? {
            Item::Typedef(ty) => Some(this.beside(ty)),
            Item::Import { library } => {
                let api = this.scope.apis.iter().find(|api| api.library == *library)?;
                Some(Scope { api, ..this.scope }.of(this.ty))
            }
            _ => None,
        };
        std::iter::successors(Some(self), next).take(MAX_STEPS)
    }

    /// The type behind all typedefs and imports.
    pub fn resolve(self) -> Self {
        self.chain().last().unwrap_or(self)
    }

    /// The type behind all typedefs, imports and arrays, and the number of elements.
    pub fn element(self) -> Option<(Self, u64)> {
        let (mut element, mut count) = (self.resolve(), 1u64);
        for _ in 0..MAX_STEPS {
            let Type::Array(inner, length) = element.ty else { return Some((element, count)) };
            (element, count) = (element.beside(inner).resolve(), count.checked_mul(*length)?);
        }
        None
    }

    /// Whether this is an integer type or an enum. Typedefs must be resolved first.
    pub fn is_integer(self) -> bool {
        match self.ty {
            Type::Scalar(scalar) => !matches!(scalar, Scalar::Float | Scalar::Double),
            _ => matches!(self.item(), Some(Item::Enum(_))),
        }
    }

    /// `None` for a type without a size, such as `void`.
    pub fn extent(self) -> Option<Extent> {
        let (element, count) = self.element()?;
        let os = self.scope.target.os();
        let (size, align) = match (element.ty, element.item()) {
            (Type::Scalar(scalar), _) => (scalar.size(os), scalar.size(os)),
            (Type::Pointer(..) | Type::Callback(_), _) | (_, Some(Item::Handle { .. })) => (8, 8),
            (_, Some(Item::Record(record))) => (record.size, record.align),
            (_, Some(Item::Enum(enumeration))) => (enumeration.size, enumeration.size),
            _ => return None,
        };
        Some(Extent { size: size.checked_mul(count)?, align })
    }
}
