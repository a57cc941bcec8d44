//! What a name stands for, through typedefs and imports, on one target.

use super::Input;
use crate::annotations::Annotations;
use crate::model::{Api, Item, Target, Toolkit, Type};

/// A longer chain of typedefs can only be a loop in a damaged snapshot.
const MAX_STEPS: usize = 1024;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub input: &'a Input<'a>,
    pub toolkit: &'a Toolkit,
    pub api: &'a Api,
    pub annotations: &'a Annotations,
    pub target: Target,
}

/// The end of a chain of names.
pub struct Resolved<'a> {
    /// The library that declares it.
    pub scope: Scope<'a>,
    /// A name for it in the scope that asked.
    pub local_name: &'a str,
    pub name: &'a str,
    pub item: &'a Item,
}

impl<'a> Scope<'a> {
    pub fn item(&self, name: &str) -> Option<&'a Item> {
        self.api.get(name, self.target)
    }

    /// Stops at a type that Rust tells apart from all others, or at a typedef of no name.
    pub fn resolve(&self, name: &'a str) -> Option<Resolved<'a>> {
        let (mut scope, mut name, mut local_name) = (*self, name, name);
        for _ in 0..MAX_STEPS {
            let item = scope.item(name)?;
            match item {
                Item::Import { library } => {
                    let annotations = self.input.annotations_of(library);
                    scope = Scope { api: self.toolkit.api(library)?, annotations, ..scope };
                }
                Item::Typedef(_) if scope.handle_inner(name).is_some() => {
                    return Some(Resolved { scope, local_name, name, item });
                }
                Item::Typedef(_) if scope.handle_for(name).is_some() => {
                    name = scope.handle_for(name)?
                }
                Item::Typedef(Type::Named(next)) => name = next,
                _ => return Some(Resolved { scope, local_name, name, item }),
            }
            if scope.api.library == self.api.library {
                local_name = name;
            }
        }
        None
    }

    pub fn resolve_type(&self, ty: &'a Type) -> Option<Resolved<'a>> {
        match ty {
            Type::Named(name) => self.resolve(name),
            _ => None,
        }
    }

    /// What an annotated handle wraps. `typedef H_v2 H` wraps what `H_v2` is.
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

    /// The annotated handle `H` whose other name `H_v2` is.
    pub fn handle_for(&self, versioned: &str) -> Option<&'a str> {
        let names_it = |handle: &&str| {
            versioned.starts_with(*handle)
                && matches!(self.item(handle), Some(Item::Typedef(Type::Named(name))) if name == versioned)
                && self.handle_inner(handle).is_some()
        };
        self.annotations.handles.keys().map(String::as_str).find(names_it)
    }
}

impl<'a> Resolved<'a> {
    pub fn is_newtype(&self) -> bool {
        matches!(self.item, Item::Enum(_) | Item::Handle { .. })
            || self.scope.handle_inner(self.name).is_some()
    }

    pub fn is_status(&self) -> bool {
        matches!(self.item, Item::Enum(_))
            && self.scope.annotations.status_type() == Some(self.name)
    }
}
