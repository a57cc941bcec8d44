//! Builds the Rust method that launches each kernel.

use super::comments;
use super::ir::{Launcher, Parameter, Passing};
use super::merge::{BoundKernel, Merged};
use super::spelling::RustNames;
use crate::model::{Access, Type};
use crate::rust::names::{self, NameAllocator};

pub fn launcher(
    BoundKernel { kernel, params, only }: &BoundKernel,
    merged: &Merged,
    names: &RustNames,
) -> Launcher {
    let mut speller = NameAllocator::default();
    speller.add(params.iter().map(|it| &*it.name), |it| names.is_reserved_in_launcher(it));
    let (mut generics, mut lowered) = (Vec::new(), Vec::<Parameter>::new());
    for param in *params {
        let (passing, mut ty) = match &param.ty {
            Type::Pointer(Access::Const, to) => (Passing::Input, names.stored(to)),
            Type::Pointer(Access::Mut, to) => (Passing::Output, names.stored(to)),
            ty @ Type::Scalar(_) => (Passing::Scalar, names.passed(ty)),
            ty => (Passing::Bytes, names.passed(ty)),
        };
        // A `void *` accepts memory of any element type.
        if ty == "c_void" {
            ty = names::unique(&format!("T{}", generics.len() + 1), |it| names.is_type(it));
            generics.push(ty.clone());
        }
        let is_taken = |name: &str| {
            names.is_reserved_in_launcher(name) || lowered.iter().any(|it| it.name == name)
        };
        let name = names::unique(speller.rust_names.of(&param.name), is_taken);
        let size = merged.scope().of(&param.ty).extent().map_or(0, |it| it.size);
        lowered.push(Parameter { name, ty, passing, size });
    }

    let shown = if kernel.expression.starts_with("static_cast") {
        &kernel.overload
    } else {
        &kernel.expression
    };
    let mut doc = comments::markdown(kernel.comment.as_ref())
        .unwrap_or_else(|| format!("Launches `{shown}`."));
    doc.extend(only.iter().map(|only| format!("\n\nIt exists only on {only}.")));
    Launcher {
        doc,
        name: names::identifier(&kernel.name).into_owned(),
        generics,
        params: lowered,
        symbols: kernel.symbols.clone(),
        // NVRTC fails on a name expression for a kernel that the architecture lacks.
        expression: (kernel.needs_lowering && only.is_none()).then(|| kernel.expression.clone()),
    }
}
