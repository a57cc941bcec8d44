//! Prints a library's `typed` submodule, and its implementations of `Destroy`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use super::files::join;
use super::{functions, rust};
use crate::bindings::lower::{Destructor, Module, TypedItem, TypedKind, TypedParam};
use crate::model::Type;
use crate::model::attribute::{Access, ValueType};

const OPENING: &str = "\
//! The functions that take an attribute and a `void *`, with keys that know each value's type.
//!
//! A value of the wrong type, a key of another object and setting a read-only attribute do not
//! compile. See [`attribute`](crate::attribute).
";

pub fn file(module: &Module) -> Result<Option<(String, String)>> {
    if !module.defines_typed {
        return Ok(None);
    }
    let (own, inherited): (Vec<_>, Vec<_>) =
        module.typed.iter().partition(|item| item.origin == module.release);
    let library = rust::ident(&module.library);
    let mut reexports = BTreeMap::<_, Vec<_>>::new();
    for item in inherited.iter().filter(|item| !matches!(item.kind, TypedKind::Element { .. })) {
        reexports.entry((item.origin, item.targets)).or_default().push(rust::ident(&item.name));
    }
    let reexports = reexports.into_iter().map(|((origin, targets), names)| {
        let (release, cfg) = (rust::ident(&origin.module()), rust::cfg(targets, module.targets));
        quote!(#cfg #[doc(inline)] pub use crate::releases::#release::#library::typed::{#(#names),*};)
    });
    let release = rust::ident(&module.release.module());
    let libraries = libraries(module, &own).into_iter().map(rust::ident);
    let head = quote! {
        #[allow(unused_imports)]
        use crate::{Error, attribute::*, ffi::*, releases::#release::{#(#libraries),*}, support::Rule};
        #(#reexports)*
    };
    let items = own.iter().map(|item| rust::print(&item.docs, self::item(module, item)));
    let sections =
        [OPENING.to_owned(), rust::print("", head)?, join(&items.collect::<Result<Vec<_>>>()?)];
    Ok(Some(("typed.rs".to_owned(), sections.join("\n").trim_end().to_owned() + "\n")))
}

/// The modules that the paths in `items` start with.
fn libraries<'a>(module: &'a Module, items: &[&'a TypedItem]) -> BTreeSet<&'a str> {
    let mut paths = Vec::new();
    for item in items {
        if let TypedKind::Key { value: ValueType::One(ty) | ValueType::Array(ty), .. }
        | TypedKind::Element { ty, .. } = &item.kind
        {
            ty.collect_names(&mut paths);
        }
    }
    paths.into_iter().filter_map(|path| path.split("::").next()).chain([&*module.library]).collect()
}

fn item(module: &Module, item: &TypedItem) -> TokenStream {
    let (name, cfg) = (rust::ident(&item.name), rust::cfg(item.targets, module.targets));
    let ty = |ty: &Type| rust::ty(&module.rust_names, ty);
    match &item.kind {
        TypedKind::Key { enumeration, value, access, refused } => {
            let value = match value {
                ValueType::One(one) => ty(one),
                ValueType::Array(element) => rust::tokens(&format!("[{}]", ty(element))),
                ValueType::Text | ValueType::None => quote!(CStr),
            };
            let access = access.map(|only| match only {
                Access::Read => quote!(, ReadOnly),
                Access::Write => quote!(, WriteOnly),
            });
            let rules = refused.iter().map(|versions| {
                let [from, before] = [versions.start, versions.end].map(functions::numbers);
                rust::tokens(&format!("Rule::changed(&{from:?}, &{before:?})"))
            });
            let enumeration = ty(enumeration);
            quote!(#cfg pub const #name: Key<#enumeration, #value #access> = Key::new(#enumeration::#name, &[#(#rules),*]);)
        }
        TypedKind::Element { enumeration, ty: element } => {
            let (enumeration, element) = (ty(enumeration), ty(element));
            quote!(#cfg impl Element<#enumeration> for #element { const TYPE: #enumeration = #enumeration::#name; })
        }
        TypedKind::Function { access, params, deprecated } => {
            let deprecated = deprecated.then(|| quote!(#[deprecated]));
            let function = function(module, &item.name, *access, params);
            quote!(#cfg #deprecated #[inline] #function)
        }
    }
}

fn function(
    module: &Module,
    name: &str,
    access: Access,
    params: &[(String, TypedParam)],
) -> TokenStream {
    let ty = |ty: &Type| rust::ty(&module.rust_names, ty);
    let find = |is_wanted: fn(&TypedParam) -> bool| {
        params.iter().find(|(_, param)| is_wanted(param)).map(|(name, _)| rust::ident(name))
    };
    let (name, library) = (rust::ident(name), rust::ident(&module.library));
    let value = find(|param| *param == TypedParam::Value);
    let written = find(|param| *param == TypedParam::Written);
    let size = find(|param| matches!(param, TypedParam::Size | TypedParam::SizePointer));
    let key = find(|param| matches!(param, TypedParam::Key(_)));
    let (is_slice, reads) = (key.is_none(), access == Access::Read);

    let (mut bound, mut inputs, mut arguments) = (quote!(Value + ?Sized), Vec::new(), Vec::new());
    for (name, param) in params {
        let name = rust::ident(name);
        let (input, argument) = match param {
            TypedParam::Plain(plain) => (Some(ty(plain)), quote!(#name)),
            TypedParam::Key(enumeration) => {
                let allows = if reads { quote!(Readable) } else { quote!(Writable) };
                let enumeration = ty(enumeration);
                (Some(quote!(Key<#enumeration, T, impl #allows>)), quote!(#name.raw()))
            }
            TypedParam::ElementType(enumeration) => {
                let enumeration = ty(enumeration);
                bound = quote!(Element<#enumeration>);
                (None, quote!(T::TYPE))
            }
            TypedParam::Value if is_slice && reads => {
                (Some(quote!(&mut [T])), quote!(#name.as_mut_ptr().cast()))
            }
            TypedParam::Value if is_slice => (Some(quote!(&[T])), quote!(#name.as_ptr().cast())),
            TypedParam::Value => ((!reads).then(|| quote!(T::Argument<'_>)), quote!(#name)),
            TypedParam::Size if is_slice => (None, quote!(#value.len() as _)),
            TypedParam::Written if is_slice => (None, quote!(&mut #name)),
            TypedParam::Size => (None, quote!(*#name)),
            TypedParam::SizePointer | TypedParam::Written => (None, quote!(#size)),
        };
        inputs.extend(input.map(|input| quote!(#name: #input)));
        arguments.push(argument);
    }
    let (symbol, call) =
        (quote!(#library::symbols::#name), quote!(#library::#name(#(#arguments),*)));
    let (size, reports_size) = (size.map_or(quote!(_), |size| quote!(#size)), written.is_some());
    let closure = quote!(let call: Call = &mut |#value, #size| { let status = unsafe { #call }; status.result() };);
    let (returns, body) = match (is_slice, reads) {
        (true, _) if reports_size => (
            quote!(usize),
            quote! {
                let mut #written = 0;
                let status = unsafe { #call };
                #symbol.named(status.result())?;
                Ok(#written as usize)
            },
        ),
        (true, _) => {
            (quote!(()), quote!(let status = unsafe { #call }; #symbol.named(status.result())))
        }
        (false, true) => {
            (quote!(T::Output), quote!(#closure unsafe { #key.get(&#symbol, #reports_size, call) }))
        }
        (false, false) => (quote!(()), quote!(#closure #key.set(&#symbol, #value, call))),
    };
    quote!(pub unsafe fn #name<T: #bound>(#(#inputs),*) -> Result<#returns, Error> { #body })
}

pub fn destructors(module: &Module) -> Result<Option<(String, String)>> {
    let items = module.destructors.iter().map(|destructor| {
        let Destructor { handle, function, targets, takes_pointer, returns_status } = destructor;
        let (handle, function) =
            (rust::item(&module.rust_names, handle), rust::item(&module.rust_names, function));
        let argument = if *takes_pointer { quote!(&mut { self }) } else { quote!(self) };
        let outcome = if *returns_status { quote!(result()) } else { quote!(and(Ok(()))) };
        let cfg = rust::cfg(*targets, module.targets);
        let tokens = quote! {
            #cfg
            impl crate::Destroy for #handle {
                #[inline]
                unsafe fn destroy(self) -> Result<(), Error> {
                    symbols::#function.named(unsafe { #function(#argument) }.#outcome)
                }
            }
        };
        rust::print(&format!("Calls `{function}`."), tokens)
    });
    let items = items.collect::<Result<Vec<_>>>()?;
    Ok((!items.is_empty()).then(|| ("destructors.rs".to_owned(), join(&items))))
}
