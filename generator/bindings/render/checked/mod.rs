//! Prints one `checked` wrapper. The macros and helpers that it calls are in `support/checked/`.

mod arguments;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::rust;
use crate::bindings::lower::{
    CallKind, CheckedFunction, CheckedParam, Content, IdCheck, ParamKind, Pointee, StatusValue,
    checked_types,
};
use crate::model::Type;
use crate::rust::names::RustNames;
use arguments::argument;

pub fn tokens(names: &RustNames, function: &CheckedFunction, cfg: &TokenStream) -> TokenStream {
    let name = rust::item(names, &function.name);
    let deprecated = function.deprecated.then(|| quote!(#[deprecated]));
    let safety = (!function.safe).then(|| quote!(unsafe));
    let type_text = |ty: &Type| rust::type_text(names, ty);
    let inputs = checked_types::inputs(function, &type_text).into_iter().map(|(name, ty)| {
        let (name, ty) = (rust::ident(name), rust::tokens(&ty));
        quote!(#name: #ty)
    });
    let returns =
        tuple(checked_types::outputs(function, &type_text).iter().map(|ty| rust::tokens(ty)));
    let lengths = function.params.iter().filter_map(|param| {
        let ParamKind::Length(slices) = &param.kind else { return None };
        let (count, slices) =
            (rust::ident(&param.name), slices.iter().map(|slice| rust::ident(slice)));
        Some(quote!(let #count = length!(#name: #(#slices),*);))
    });
    let ids = function.id_checks.iter().map(|check| id_check(&name, check));
    let body = match body(names, function) {
        body if function.constant => quote!(constant!(#name -> #returns { #body })),
        body if function.delays_exit => quote!(before_exit!(#name); #body),
        body => body,
    };
    quote! {
        #cfg #deprecated #[inline]
        pub #safety fn #name(#(#inputs),*) -> Result<#returns, Error> { #(#lengths)* #(#ids)* #body }
    }
}

fn id_check(function: &impl ToTokens, check: &IdCheck) -> TokenStream {
    let (param, field) = (rust::ident(&check.param), rust::ident(&check.field));
    let each = match (check.is_slice, check.optional) {
        (true, true) => quote!(#param.as_deref().into_iter().flatten()),
        (false, false) => quote!([&#param]),
        _ => quote!(#param.iter()),
    };
    let pattern = &check.pattern;
    quote!(known_ids!(#function, #pattern, #each, #field);)
}

fn body(names: &RustNames, function: &CheckedFunction) -> TokenStream {
    let (name, params) = (rust::item(names, &function.name), &function.params);
    let arguments = params.iter().map(argument);
    let call = quote!(#name(#(#arguments),*));
    let outputs = || params.iter().filter(|param| param.kind.is_output());
    let (locals, values) =
        (Vec::from_iter(outputs().map(|param| local(names, param))), tuple(outputs().map(output)));
    let then_outputs = |result: TokenStream| match outputs().next() {
        Some(_) => quote!(#(#locals)* #result?; Ok(#values)),
        None => result,
    };
    match &function.call {
        CallKind::Status if outputs().all(|param| matches!(param.kind, ParamKind::Out(_))) => {
            let outputs: Vec<_> = outputs().map(|param| binding(names, param)).collect();
            let arrow = (!outputs.is_empty()).then(|| quote!(=>));
            quote!(call!(#call #arrow #(#outputs),*))
        }
        CallKind::Status => then_outputs(quote!(call!(#call))),
        CallKind::Create { cleanup, by_pointer } => {
            let (cleanup, borrow) = (rust::item(names, cleanup), by_pointer.then(|| quote!(&mut)));
            quote!(create!(#call => #values, #cleanup(#borrow #values)))
        }
        CallKind::Sized { function, arguments, size } => {
            let (function, size) = (rust::item(names, function), rust::ident(size));
            let arguments = arguments.iter().map(|name| match name.as_deref().map(rust::ident) {
                Some(name) => quote!(#name),
                None => quote!(&mut #size),
            });
            let arrays = outputs().map(|param| sized(names, param, &quote!(#name, #size)));
            quote! {
                let #size = call!(#function(#(#arguments),*) => #size)?;
                #(#arrays)* call!(#call)?; Ok(#values)
            }
        }
        CallKind::Gather { count, first, too_small } => {
            let (count, first) = (rust::ident(count), Literal::u64_unsuffixed(*first));
            let arrays = outputs()
                .filter(|param| matches!(param.kind, ParamKind::Gathered(_)))
                .map(|param| binding(names, param));
            let too_small = too_small.iter().map(|status| code(names, status));
            quote! {
                #(#locals)*
                gather!(#call, #count = #first => #(#arrays),* #(; #too_small)*);
                Ok(#values)
            }
        }
        CallKind::Ready { pending } => {
            let pending = code(names, pending);
            quote!(ready!(#call, #pending))
        }
        CallKind::Transfer { status } => {
            let status = rust::item(names, status);
            quote!(transfer!(#call, #status))
        }
        CallKind::Text => quote!(unsafe { Ok(checked::copy_text(raw::#call?)) }),
        CallKind::Integer { status } => {
            let status = rust::item(names, status);
            then_outputs(quote!(integer_status!(#call, #status)))
        }
        CallKind::Void | CallKind::Value(_) => then_outputs(quote!(unsafe { raw::#call })),
    }
}

/// Declares the variable for an output. `None` for arrays, which `sized` or the `gather!` macro
/// declares.
fn local(names: &RustNames, param: &CheckedParam) -> Option<TokenStream> {
    let value = match &param.kind {
        ParamKind::Out(element) => initial_value(names, element),
        ParamKind::TextPointer => quote!(blank!()),
        ParamKind::Text(bytes) => {
            let bytes = Literal::u64_unsuffixed(*bytes);
            quote!(checked::buffer(#bytes))
        }
        _ => return None,
    };
    let name = rust::ident(&param.name);
    Some(quote!(let mut #name = #value;))
}

/// Allocates an output array. `source` holds two macro arguments: the function's name, for the
/// error, and the variable with the size.
fn sized(names: &RustNames, param: &CheckedParam, source: &TokenStream) -> TokenStream {
    let name = rust::ident(&param.name);
    match &param.kind {
        ParamKind::Sized { of: Content::Elements, element } => {
            let initial_value = initial_value(names, element);
            quote!(let mut #name = filled!(#source, #initial_value);)
        }
        _ => quote!(let mut #name = sized!(#source);),
    }
}

/// An output's value after a call that succeeded.
fn output(param: &CheckedParam) -> TokenStream {
    let name = rust::ident(&param.name);
    match param.kind {
        ParamKind::Text(_) | ParamKind::Sized { of: Content::Text, .. } => {
            quote!(checked::text(#name))
        }
        ParamKind::Sized { of: Content::Bytes, .. } => quote!(checked::bytes(#name)),
        ParamKind::TextPointer => quote!(unsafe { checked::copy_text(#name) }),
        _ => quote!(#name),
    }
}

/// An output as a macro argument: its name, and its initial value unless that is all zeros.
fn binding(names: &RustNames, param: &CheckedParam) -> TokenStream {
    let name = rust::ident(&param.name);
    match &param.kind {
        ParamKind::Out(element) | ParamKind::Gathered(element) if element.versioned => {
            let initial_value = initial_value(names, element);
            quote!(#name = #initial_value)
        }
        _ => quote!(#name),
    }
}

fn initial_value(names: &RustNames, element: &Pointee) -> TokenStream {
    let ty = rust::ty(names, &element.ty);
    match (element.versioned, element.length.map(Literal::u64_unsuffixed)) {
        (false, _) => quote!(blank!()),
        (true, None) => quote!(#ty::versioned()),
        (true, Some(length)) => quote!([#ty::versioned(); #length]),
    }
}

fn code(names: &RustNames, code: &StatusValue) -> TokenStream {
    let (ty, name) = (rust::item(names, &code.ty), rust::ident(&code.name));
    quote!(#ty::#name)
}

/// A tuple of the items, or the item itself if there is only one.
fn tuple(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    match &items.collect::<Vec<_>>()[..] {
        [one] => one.clone(),
        items => quote!((#(#items),*)),
    }
}
