//! Resolves types as Rust will see them. This differs from the model in that an annotated handle is
//! a distinct type, and not an alias.

use std::ops::Deref;

use super::Input;
use crate::model::{Item, Scalar, Scope, Type};
use crate::project::annotations::Annotations;
use crate::rust::names::{NameAllocator, STATUS_MEMBERS};

/// One library on one target, with its annotations.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub input: &'a Input<'a>,
    pub annotations: &'a Annotations,
    scope: Scope<'a>,
}

/// The item that a type name resolves to.
pub struct Resolved<'a> {
    /// The view of the library that declares the item.
    pub view: View<'a>,
    /// The type's name in the library where the lookup began.
    pub local_name: &'a str,
    pub name: &'a str,
    pub item: &'a Item,
}

impl<'a> Deref for View<'a> {
    type Target = Scope<'a>;
    fn deref(&self) -> &Scope<'a> {
        &self.scope
    }
}

impl<'a> View<'a> {
    pub fn new(input: &'a Input<'a>, scope: Scope<'a>) -> Self {
        Self { input, annotations: input.annotations_of(&scope.api.library), scope }
    }

    /// Follows typedefs and imports until it reaches a distinct Rust type, or a typedef of an
    /// unnamed type such as a pointer.
    pub fn resolve(&self, ty: &'a Type) -> Option<Resolved<'a>> {
        let mut local_name = ty.name()?;
        for step in self.of(ty).chain() {
            let is_own = std::ptr::eq(step.scope.api, self.api);
            let view = if is_own { *self } else { Self::new(self.input, step.scope) };
            let handle = view.handle(step.name()?);
            let name = handle.or(step.name())?;
            local_name = if is_own { name } else { local_name };
            match view.item(name)? {
                Item::Import { .. } | Item::Typedef(Type::Named(_)) if handle.is_none() => {}
                item => return Some(Resolved { view, local_name, name, item }),
            }
        }
        None
    }

    /// The integer type that `ty` is in Rust. `None` for a handle, which is a newtype.
    pub fn integer(&self, ty: &'a Type) -> Option<Scalar> {
        let resolved = self.resolve(ty).filter(|resolved| !resolved.is_newtype());
        match (ty, resolved.map(|resolved| resolved.item)) {
            (Type::Scalar(scalar), _) | (_, Some(Item::Typedef(Type::Scalar(scalar)))) => {
                Some(*scalar).filter(|scalar| {
                    !matches!(scalar, Scalar::Bool | Scalar::Float | Scalar::Double)
                })
            }
            _ => None,
        }
    }

    /// Converts `value` to an integer type of this target, as a C cast does.
    pub fn cast(&self, value: i128, to: Scalar) -> i128 {
        let unused = 128 - 8 * to.size(self.target.os()) as u32;
        if to.is_signed_integer() {
            (value << unused) >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    }

    /// The type inside a handle that is listed under `[handles]`. For `typedef H_v2 H`, that is the
    /// type behind `H_v2`.
    pub fn handle_inner(&self, name: &str) -> Option<&'a Type> {
        self.annotations.handles.get(name)?;
        let Item::Typedef(ty) = self.item(name)? else { return None };
        match ty {
            Type::Named(versioned) if versioned.starts_with(name) => match self.item(versioned)? {
                Item::Typedef(inner) => Some(inner),
                _ => None,
            },
            _ => Some(ty),
        }
    }

    /// The name `H` from `[handles]`, if `name` is `H` itself, or is `H_v2` in `typedef H_v2 H`.
    fn handle(&self, name: &str) -> Option<&'a str> {
        let names_it = |handle: &&str| {
            let is_versioned =
                || matches!(self.item(handle), Some(Item::Typedef(ty)) if ty.name() == Some(name));
            name.starts_with(*handle)
                && (name == *handle || is_versioned())
                && self.handle_inner(handle).is_some()
        };
        self.annotations.handles.keys().map(String::as_str).rfind(names_it)
    }
}

impl Resolved<'_> {
    pub fn is_newtype(&self) -> bool {
        matches!(self.item, Item::Enum(_) | Item::Handle { .. })
            || self.view.handle_inner(self.name).is_some()
    }

    /// The Rust name of a value of this status enum.
    pub fn code(&self, name: &str) -> String {
        let values = if let Item::Enum(enumeration) = self.item {
            &enumeration.enumerators[..]
        } else {
            &[]
        };
        let names = values.iter().map(|value| value.name.as_str());
        NameAllocator::with(names, STATUS_MEMBERS).rust_names.of(name).to_owned()
    }

    pub fn is_status(&self) -> bool {
        matches!(self.item, Item::Enum(_)) && self.view.annotations.status_type() == Some(self.name)
    }
}
