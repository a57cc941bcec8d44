//! Reads the parameters and the result of a function or a callback.

use clang::{CallingConvention, Entity, EntityKind, TypeKind};

use super::hidden_names;
use super::reader::Reader;
use super::types::Site;
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::clang::types::unwrap_elaborated;
use crate::model::{Param, Signature, Type};

impl<'tu> Reader<'_, 'tu> {
    pub fn signature(
        &mut self,
        function: clang::Type<'tu>,
        site: Site<'_, 'tu>,
    ) -> OrSkip<Signature> {
        plain_convention(function)?;
        let types = function.get_argument_types().unwrap_or_default();
        let mut declarations = site.declaration.get_children();
        declarations.retain(|child| child.get_kind() == EntityKind::ParmDecl);
        // The parameters of a returned callback come first.
        let declarations = declarations
            .len()
            .checked_sub(types.len())
            .map_or(&[][..], |extra| &declarations[extra..]);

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
                Site { declaration: declaration.unwrap_or(site.declaration), ..site },
            )?;
            params.push(Param { name, ty });
        }
        // libclang calls `f()` variadic too.
        let variadic = function.get_canonical_type().get_kind() == TypeKind::FunctionPrototype
            && function.is_variadic();
        // Rust's alias of `void` is a value of one byte, which the function does not return.
        let result = or_skip(function.get_result_type())?;
        let is_void = result.get_canonical_type().get_kind() == TypeKind::Void;
        let returns = if is_void { Type::Void } else { self.convert(result, site)? };
        Ok(Signature { params, variadic, returns })
    }

    /// An array is passed as a pointer to its first element.
    fn parameter(&mut self, ty: clang::Type<'tu>, site: Site<'_, 'tu>) -> OrSkip<Type> {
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

/// clang reports the target's own convention as C's, under whatever name the header asks for it.
pub fn plain_convention(function: clang::Type) -> OrSkip<()> {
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
        std::iter::successors(typedef(ty), |it| typedef(it.get_typedef_underlying_type()?));
    ty.get_display_name().ends_with("va_list")
        && chain.any(|it| it.get_name().is_some_and(|name| name.starts_with("__builtin_")))
}
