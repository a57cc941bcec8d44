//! Converts clang's types to the model's.

use clang::{Entity, TypeKind};

use super::names;
use super::reader::Reader;
use super::signatures::plain_convention;
use crate::clang::skip::or_skip;
use crate::clang::skip::{OrSkip, skip};
use crate::clang::types::{arithmetic, standard_typedef, unwrap_elaborated};
use crate::model::{Access, Item, Scalar, Type};

/// How many pointers, arrays and callbacks may wrap one another.
const MAX_NESTING: usize = 32;

/// Where a type is written.
#[derive(Clone, Copy)]
pub struct Site<'s, 'tu> {
    /// The declaration, whose children name a callback's parameters.
    pub declaration: Entity<'tu>,
    /// What to call a nameless struct, union or enum found here.
    pub fallback_name: &'s str,
    pub depth: usize,
}

impl<'s, 'tu> Site<'s, 'tu> {
    pub fn new(declaration: Entity<'tu>, fallback_name: &'s str) -> Self {
        Self { declaration, fallback_name, depth: 0 }
    }
}

fn is_function(ty: clang::Type) -> bool {
    matches!(
        ty.get_canonical_type().get_kind(),
        TypeKind::FunctionPrototype | TypeKind::FunctionNoPrototype
    )
}

impl<'tu> Reader<'_, 'tu> {
    pub fn convert(&mut self, ty: clang::Type<'tu>, site: Site<'_, 'tu>) -> OrSkip<Type> {
        if site.depth > MAX_NESTING {
            return skip(format!("its type nests more than {MAX_NESTING} deep"));
        }
        let inner = Site { depth: site.depth + 1, ..site };
        let ty = unwrap_elaborated(ty);
        match ty.get_kind() {
            TypeKind::Void => Ok(Type::Void),
            TypeKind::Typedef => {
                let typedef = or_skip(ty.get_declaration())?;
                let name = or_skip(typedef.get_name())?;
                if name.starts_with("__builtin_") {
                    return skip(format!("Rust has no `{name}`"));
                }
                let canonical = ty.get_canonical_type();
                match Scalar::from_rust_name(&name) {
                    Some(_) if ty.get_alignof() == canonical.get_alignof() => {
                        self.convert(canonical, inner)
                    }
                    _ => Ok(self.typedef_name(typedef, name)),
                }
            }
            TypeKind::Record | TypeKind::Enum => {
                let declaration = or_skip(ty.get_declaration())?;
                let name =
                    self.names.of(declaration).unwrap_or_else(|| site.fallback_name.to_owned());
                Ok(Type::Named(self.meet(declaration, name)))
            }
            TypeKind::Pointer if ty.get_sizeof() != Ok(8) => {
                skip("Rust has no pointer of its size")
            }
            TypeKind::Pointer => {
                match names::undefined_pointee(ty).and_then(|tag| self.names.handle_of(tag)) {
                    Some(handle) => Ok(Type::Named(self.meet(handle, or_skip(handle.get_name())?))),
                    None => self.pointer_to(or_skip(ty.get_pointee_type())?, false, inner),
                }
            }
            TypeKind::ConstantArray | TypeKind::IncompleteArray => {
                let element = self.convert(or_skip(ty.get_element_type())?, inner)?;
                Ok(Type::Array(Box::new(element), ty.get_size().unwrap_or(0) as u64))
            }
            // A function is only ever held by a pointer, so the model does not tell them apart.
            _ if is_function(ty) => Ok(Type::Callback(Box::new(self.signature(ty, inner)?))),
            TypeKind::Unexposed if ty != ty.get_canonical_type() => {
                self.convert(ty.get_canonical_type(), inner)
            }
            kind => match arithmetic(kind) {
                Some(scalar) => Ok(Type::Scalar(scalar)),
                None => {
                    // clang names a nameless type by its path, which must stay out of snapshots.
                    let name = ty.get_canonical_type().get_display_name();
                    match name.contains(" at ") {
                        true => skip("Rust has no such type"),
                        false => skip(format!("Rust has no `{name}`")),
                    }
                }
            },
        }
    }

    pub fn pointer_to(
        &mut self,
        pointee: clang::Type<'tu>,
        is_const: bool,
        site: Site<'_, 'tu>,
    ) -> OrSkip<Type> {
        let to = self.convert(pointee, site)?;
        if is_function(pointee) {
            plain_convention(pointee)?;
        }
        let is_const = is_const || pointee.get_canonical_type().is_const_qualified();
        let access = if is_const { Access::Const } else { Access::Mut };
        Ok(if is_function(pointee) { to } else { Type::Pointer(access, Box::new(to)) })
    }

    /// The type that a typedef's name stands for.
    pub fn typedef_name(&mut self, typedef: Entity<'tu>, name: String) -> Type {
        if let Some(scalar) = standard_typedef(&name)
            && typedef.get_type().is_some_and(|ty| self.is_integer(ty, scalar))
        {
            return Type::Scalar(scalar);
        }
        let named = typedef
            .get_typedef_underlying_type()
            .and_then(|ty| unwrap_elaborated(ty).get_declaration());
        let is_its_name = |declaration: &Entity<'tu>| {
            self.names.typedef_of(*declaration).is_some_and(|chosen| {
                chosen.get_canonical_entity() == typedef.get_canonical_entity()
            })
        };
        Type::Named(self.meet(named.filter(is_its_name).unwrap_or(typedef), name))
    }

    /// A header may give a standard name to another type, as in `typedef int ssize_t`.
    fn is_integer(&self, ty: clang::Type, scalar: Scalar) -> bool {
        let (size, canonical) =
            (scalar.size(self.job.target.os()) as usize, ty.get_canonical_type());
        canonical.is_integer()
            && (ty.get_sizeof(), ty.get_alignof()) == (Ok(size), Ok(size))
            && canonical.is_signed_integer() == scalar.is_signed_integer()
    }

    pub fn typedef(&mut self, name: &str, typedef: Entity<'tu>) -> OrSkip<Item> {
        let ty = or_skip(typedef.get_typedef_underlying_type())?;
        self.size_limits.check(ty)?;
        if typedef.has_attributes()
            && or_skip(typedef.get_type())?.get_alignof() != ty.get_alignof()
        {
            return skip("a Rust alias cannot change an alignment");
        }
        if let Some(pointee) = names::undefined_pointee(ty)
            && self.names.handle_of(pointee).and_then(|handle| handle.get_name()).as_deref()
                == Some(name)
        {
            return Ok(Item::Handle { tag: or_skip(names::tag(pointee))? });
        }
        Ok(Item::Typedef(self.convert(ty, Site::new(typedef, &format!("{name}_inner")))?))
    }
}
