//! Prints one checked function. The macros and helpers that it calls are in `support/checked/`.

mod passing;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::rust;
use crate::bindings::lower::checked::{
    Call, Checked, Code, Content, Element, IdCheck, Param, Pass,
};
use crate::rust::names::RustNames;
use passing::{argument, input_type, output_type};

pub fn tokens(names: &RustNames, function: &Checked, cfg: &TokenStream) -> TokenStream {
    let name = rust::item(names, &function.name);
    let deprecated = function.deprecated.then(|| quote!(#[deprecated]));
    let safety = (!function.safe).then(|| quote!(unsafe));
    let inputs = function.params.iter().filter_map(|param| {
        let (name, ty) = (rust::member(&param.name), input_type(names, &param.pass)?);
        Some(quote!(#name: #ty))
    });
    let returns = match &function.call {
        Call::Ready { .. } => quote!(bool),
        Call::Transfer { .. } => quote!(usize),
        Call::Text => quote!(String),
        Call::Value(ty) => rust::ty(names, ty),
        _ => tuple(function.params.iter().filter_map(|param| output_type(names, &param.pass))),
    };
    let lengths = function.params.iter().filter_map(|param| {
        let Pass::Length(slices) = &param.pass else { return None };
        let (count, slices) = (rust::member(&param.name), slices.iter().map(|it| rust::member(it)));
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
    let (param, field) = (rust::member(&check.param), rust::member(&check.field));
    let each = match (check.is_slice, check.optional) {
        (true, true) => quote!(#param.as_deref().into_iter().flatten()),
        (false, false) => quote!([&#param]),
        _ => quote!(#param.iter()),
    };
    let pattern = &check.pattern;
    quote!(known_ids!(#function, #pattern, #each, #field);)
}

fn body(names: &RustNames, function: &Checked) -> TokenStream {
    let (name, params) = (rust::item(names, &function.name), &function.params);
    let arguments = params.iter().map(argument);
    let call = quote!(#name(#(#arguments),*));
    let outputs = || params.iter().filter(|param| param.pass.is_output());
    let (locals, values) =
        (Vec::from_iter(outputs().map(|it| local(names, it))), tuple(outputs().map(output)));
    let then_outputs = |result: TokenStream| match outputs().next() {
        Some(_) => quote!(#(#locals)* #result?; Ok(#values)),
        None => result,
    };
    match &function.call {
        Call::Status if outputs().all(|param| matches!(param.pass, Pass::Out(_))) => {
            let outputs: Vec<_> = outputs().map(|it| binding(names, it)).collect();
            let arrow = (!outputs.is_empty()).then(|| quote!(=>));
            quote!(call!(#call #arrow #(#outputs),*))
        }
        Call::Status => then_outputs(quote!(call!(#call))),
        Call::Create { cleanup, by_pointer } => {
            let (cleanup, borrow) = (rust::item(names, cleanup), by_pointer.then(|| quote!(&mut)));
            quote!(create!(#call => #values, #cleanup(#borrow #values)))
        }
        Call::Sized { function, arguments, size } => {
            let (function, size) = (rust::item(names, function), rust::member(size));
            let arguments = arguments.iter().map(|name| match name.as_deref().map(rust::member) {
                Some(name) => quote!(#name),
                None => quote!(&mut #size),
            });
            let arrays = outputs().map(|param| sized(names, param, &quote!(#name, #size)));
            quote! {
                let #size = call!(#function(#(#arguments),*) => #size)?;
                #(#arrays)* call!(#call)?; Ok(#values)
            }
        }
        Call::Gather { count, first, too_small } => {
            let (count, first) = (rust::member(count), Literal::u64_unsuffixed(*first));
            let arrays = outputs()
                .filter(|it| matches!(it.pass, Pass::Gathered(_)))
                .map(|it| binding(names, it));
            let too_small = too_small.iter().map(|it| code(names, it));
            quote! {
                #(#locals)*
                gather!(#call, #count = #first => #(#arrays),* #(; #too_small)*);
                Ok(#values)
            }
        }
        Call::Ready { pending } => {
            let pending = code(names, pending);
            quote!(ready!(#call, #pending))
        }
        Call::Transfer { status } => {
            let status = rust::item(names, status);
            quote!(transfer!(#call, #status))
        }
        Call::Text => quote!(unsafe { Ok(checked::copy_text(raw::#call?)) }),
        Call::Integer { status } => {
            let status = rust::item(names, status);
            then_outputs(quote!(integer_status!(#call, #status)))
        }
        Call::Void | Call::Value(_) => then_outputs(quote!(unsafe { raw::#call })),
    }
}

/// The variable of an output that no macro declares.
fn local(names: &RustNames, param: &Param) -> Option<TokenStream> {
    let value = match &param.pass {
        Pass::Out(element) => blank(names, element),
        Pass::TextPointer => quote!(blank!()),
        Pass::Text(bytes) => {
            let bytes = Literal::u64_unsuffixed(*bytes);
            quote!(checked::buffer(#bytes))
        }
        _ => return None,
    };
    let name = rust::member(&param.name);
    Some(quote!(let mut #name = #value;))
}

/// `source` is the function's name, for the error, and the variable that holds the size.
fn sized(names: &RustNames, param: &Param, source: &TokenStream) -> TokenStream {
    let name = rust::member(&param.name);
    match &param.pass {
        Pass::Sized { of: Content::Elements, element } => {
            let blank = blank(names, element);
            quote!(let mut #name = filled!(#source, #blank);)
        }
        _ => quote!(let mut #name = sized!(#source);),
    }
}

/// An output's value after a call that succeeded.
fn output(param: &Param) -> TokenStream {
    let name = rust::member(&param.name);
    match param.pass {
        Pass::Text(_) | Pass::Sized { of: Content::Text, .. } => quote!(checked::text(#name)),
        Pass::Sized { of: Content::Bytes, .. } => quote!(checked::bytes(#name)),
        Pass::TextPointer => quote!(unsafe { checked::copy_text(#name) }),
        _ => quote!(#name),
    }
}

/// An output as a macro takes it: its name, and its first value unless that is zeros.
fn binding(names: &RustNames, param: &Param) -> TokenStream {
    let name = rust::member(&param.name);
    match &param.pass {
        Pass::Out(element) | Pass::Gathered(element) if element.versioned => {
            let blank = blank(names, element);
            quote!(#name = #blank)
        }
        _ => quote!(#name),
    }
}

fn blank(names: &RustNames, element: &Element) -> TokenStream {
    let ty = rust::ty(names, &element.ty);
    match (element.versioned, element.length.map(Literal::u64_unsuffixed)) {
        (false, _) => quote!(blank!()),
        (true, None) => quote!(#ty::versioned()),
        (true, Some(length)) => quote!([#ty::versioned(); #length]),
    }
}

fn code(names: &RustNames, code: &Code) -> TokenStream {
    let (ty, name) = (rust::item(names, &code.ty), rust::member(&code.name));
    quote!(#ty::#name)
}

/// One item stands for itself.
fn tuple(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    match &items.collect::<Vec<_>>()[..] {
        [one] => one.clone(),
        items => quote!((#(#items),*)),
    }
}
