//! Converts clang's types, including function signatures, to the model's types.

use clang::{CallingConvention, Entity, EntityKind, TypeKind};

use super::reader::HeaderReader;
use super::{hidden_names, names};
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::clang::types::{arithmetic, standard_typedef, unwrap_elaborated};
use crate::model::{Access, Param, Scalar, Signature, Type};

/// How many pointers, arrays and callbacks may wrap one another.
const MAX_NESTING: usize = 32;

/// The declaration in which a type is used.
#[derive(Clone, Copy)]
pub struct TypeSite<'s, 'tu> {
    /// If the type is a callback, the children of this declaration have its parameter names.
    pub declaration: Entity<'tu>,
    /// The name for an unnamed struct, union or enum that is declared here.
    pub fallback_name: &'s str,
    pub depth: usize,
}

impl<'s, 'tu> TypeSite<'s, 'tu> {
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

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn convert(&mut self, ty: clang::Type<'tu>, site: TypeSite<'_, 'tu>) -> OrSkip<Type> {
        if site.depth > MAX_NESTING {
            return skip(format!("its type nests more than {MAX_NESTING} deep"));
        }
        let inner = TypeSite { depth: site.depth + 1, ..site };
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
                Ok(Type::Named(self.require_type(declaration, name)))
            }
            TypeKind::Pointer if ty.get_sizeof() != Ok(8) => {
                skip("Rust has no pointer of its size")
            }
            TypeKind::Pointer => {
                match names::undefined_pointee(ty).and_then(|tag| self.names.handle_of(tag)) {
                    Some(handle) => {
                        Ok(Type::Named(self.require_type(handle, or_skip(handle.get_name())?)))
                    }
                    None => self.pointer_to(or_skip(ty.get_pointee_type())?, false, inner),
                }
            }
            TypeKind::ConstantArray | TypeKind::IncompleteArray => {
                let element = self.convert(or_skip(ty.get_element_type())?, inner)?;
                Ok(Type::Array(Box::new(element), ty.get_size().unwrap_or(0) as u64))
            }
            // A function type can only be used through a pointer, so the model has one type for
            // both.
            _ if is_function(ty) => Ok(Type::Callback(Box::new(self.signature(ty, inner)?))),
            TypeKind::Unexposed if ty != ty.get_canonical_type() => {
                self.convert(ty.get_canonical_type(), inner)
            }
            kind => match arithmetic(kind) {
                Some(scalar) => Ok(Type::Scalar(scalar)),
                None => {
                    // clang describes an unnamed type by its file path, which must stay out of
                    // snapshots.
                    let name = ty.get_canonical_type().get_display_name();
                    match name.contains(" at ") {
                        true => skip("Rust has no such type"),
                        false => skip(format!("Rust has no `{name}`")),
                    }
                }
            },
        }
    }

    fn pointer_to(
        &mut self,
        pointee: clang::Type<'tu>,
        is_const: bool,
        site: TypeSite<'_, 'tu>,
    ) -> OrSkip<Type> {
        let to = self.convert(pointee, site)?;
        if is_function(pointee) {
            check_calling_convention(pointee)?;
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
        Type::Named(self.require_type(named.filter(is_its_name).unwrap_or(typedef), name))
    }

    /// Whether the type really is `scalar`. A header may give a standard name to another type, as
    /// in `typedef int ssize_t`.
    fn is_integer(&self, ty: clang::Type, scalar: Scalar) -> bool {
        let (size, canonical) =
            (scalar.size(self.job.target.os()) as usize, ty.get_canonical_type());
        canonical.is_integer()
            && (ty.get_sizeof(), ty.get_alignof()) == (Ok(size), Ok(size))
            && canonical.is_signed_integer() == scalar.is_signed_integer()
    }

    pub fn signature(
        &mut self,
        function: clang::Type<'tu>,
        site: TypeSite<'_, 'tu>,
    ) -> OrSkip<Signature> {
        check_calling_convention(function)?;
        let types = function.get_argument_types().unwrap_or_default();
        let mut declarations = site.declaration.get_children();
        declarations.retain(|child| child.get_kind() == EntityKind::ParmDecl);
        // If the function returns a callback, libclang lists the callback's parameters first.
        let extra = declarations.len().checked_sub(types.len());
        let declarations = extra.map_or(&[][..], |extra| &declarations[extra..]);

        let mut params: Vec<Param> = Vec::with_capacity(types.len());
        for (position, ty) in types.into_iter().enumerate() {
            let declaration = declarations.get(position).copied();
            if declaration.is_some_and(has_hidden_size) {
                return skip("`pass_object_size` gives it a hidden parameter");
            }
            if declaration.is_some_and(hidden_names::lacks_a_type) {
                return skip("libclang finds no type for one of its parameters");
            }
            let mut name = declaration
                .and_then(|param| param.get_name())
                .unwrap_or_else(|| format!("arg{position}"));
            while params.iter().any(|param| param.name == name) {
                name.push('_');
            }
            let ty = self.parameter(
                ty,
                TypeSite { declaration: declaration.unwrap_or(site.declaration), ..site },
            )?;
            params.push(Param { name, ty });
        }
        // libclang also reports `f()`, which has no prototype, as variadic.
        let variadic = function.get_canonical_type().get_kind() == TypeKind::FunctionPrototype
            && function.is_variadic();
        // A typedef of `void` must become plain `void`, because in Rust it would be `c_void`, a
        // value of one byte.
        let result = or_skip(function.get_result_type())?;
        let is_void = result.get_canonical_type().get_kind() == TypeKind::Void;
        let returns = if is_void { Type::Void } else { self.convert(result, site)? };
        Ok(Signature { params, variadic, returns })
    }

    /// An array is passed as a pointer to its first element.
    fn parameter(&mut self, ty: clang::Type<'tu>, site: TypeSite<'_, 'tu>) -> OrSkip<Type> {
        let canonical = ty.get_canonical_type();
        if is_va_list(ty) {
            return skip("Rust has no `va_list`");
        }
        match canonical.get_kind() {
            TypeKind::ConstantArray | TypeKind::IncompleteArray | TypeKind::VariableArray => {
                let element = or_skip(ty.get_element_type().or(canonical.get_element_type()))?;
                self.pointer_to(element, canonical.is_const_qualified(), site)
            }
            _ => self.convert(ty, site),
        }
    }
}

/// clang reports the target's default calling convention as `Cdecl`, whichever attribute the header
/// uses for it.
fn check_calling_convention(function: clang::Type) -> OrSkip<()> {
    match function.get_canonical_type().get_calling_convention() {
        Some(CallingConvention::Cdecl) => Ok(()),
        _ => skip("its calling convention is not the platform's own"),
    }
}

fn has_hidden_size(parameter: Entity) -> bool {
    parameter.has_attributes() && parameter.get_pretty_printer().print().contains("_object_size(")
}

fn is_va_list(ty: clang::Type) -> bool {
    let typedef = |ty| unwrap_elaborated(ty).get_declaration();
    let mut chain =
        std::iter::successors(typedef(ty), |alias| typedef(alias.get_typedef_underlying_type()?));
    ty.get_display_name().ends_with("va_list")
        && chain.any(|alias| alias.get_name().is_some_and(|name| name.starts_with("__builtin_")))
}
