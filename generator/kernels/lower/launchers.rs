//! Builds the Rust method that launches each kernel, and the one that gives each variable.

use super::comments;
use super::ir::{Launcher, Lookup, Parameter, Passing, Variable};
use super::merge::{Bound, Merged};
use super::methods::Method;
use super::spelling::SourceNames;
use crate::doxygen;
use crate::model::{Access, Scalar, Type};
use crate::rust::names::{self, NameAllocator};

pub fn launcher(method: &Method, lookup: Lookup, merged: &Merged, names: SourceNames) -> Launcher {
    let params = &method.bound.signature.params;
    let mut speller = NameAllocator::default();
    speller.add(params.iter().map(|it| &*it.name), |it| names.all.is_reserved_in_launcher(it));
    let has_mutable_field = |ty: &Type| {
        let mut keys = merged.contents(ty).into_iter().filter_map(Type::name);
        keys.any(|key| merged.types[key].has_mutable_field)
    };
    let (mut generics, mut lowered) = (Vec::new(), Vec::<Parameter>::new());
    for param in params {
        let (passing, mut ty) = match &param.ty {
            Type::Pointer(Access::Const, to) if !has_mutable_field(to) => {
                (Passing::Input, names.stored(to))
            }
            Type::Pointer(_, to) => (Passing::Output, names.stored(to)),
            ty @ Type::Scalar(_) => (Passing::Scalar, names.passed(ty)),
            ty => (Passing::Bytes, names.passed(ty)),
        };
        // A `void *` accepts memory of any element type.
        if ty == "c_void" {
            ty = names::unique(&format!("T{}", generics.len() + 1), |it| names.all.is_type(it));
            generics.push(ty.clone());
        }
        let is_taken = |name: &str| {
            names.all.is_reserved_in_launcher(name) || lowered.iter().any(|it| it.name == name)
        };
        let name = names::unique(speller.rust_names.of(&param.name), is_taken);
        let size = merged.scope().of(&param.ty).extent().map_or(0, |it| it.size);
        lowered.push(Parameter { name, ty, passing, size, element: element(&param.ty, names) });
    }
    let doc = doc(method.bound, merged, names, |name| format!("Launches `{name}`."));
    Launcher { doc, name: method.name.clone(), generics, params: lowered, lookup }
}

/// `bool` is left out, since its Rust type depends on whether it is passed or stored.
fn element(ty: &Type, names: SourceNames) -> Option<String> {
    match ty {
        Type::Pointer(_, inner) | Type::Array(inner, _) => element(inner, names),
        Type::Scalar(Scalar::Bool) => None,
        _ => Some(names.stored(ty)).filter(|name| name != "c_void"),
    }
}

pub fn variable(method: &Method, lookup: Lookup, merged: &Merged, names: SourceNames) -> Variable {
    let (element, len) = match &method.bound.signature.result {
        Type::Array(element, len) => (&**element, *len),
        ty => (ty, 1),
    };
    let doc = doc(method.bound, merged, names, |name| format!("The variable `{name}`."));
    Variable { doc, name: method.name.clone(), element: names.stored(element), len, lookup }
}

fn doc(
    Bound { declaration, only, .. }: &Bound,
    merged: &Merged,
    names: SourceNames,
    fallback: impl Fn(&str) -> String,
) -> String {
    let mut doc = comments::markdown(declaration.comment.as_ref())
        .unwrap_or_else(|| fallback(declaration.shown()));
    doc.extend(only.iter().map(|only| format!("\n\nIt exists only on {only}.")));
    if names.all.sources() > 1 {
        doc += &format!("\n\nIt is in the module of {}.", doxygen::escape(merged.program.name()));
    }
    doc
}
