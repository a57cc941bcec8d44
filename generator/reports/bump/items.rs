//! Reads one generated Rust file into facts that a program can depend on. Documentation, bodies and
//! parameter names are left out.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, ImplItem, Item, Meta, Signature, Token, UseTree, Visibility};

use super::Counters;
use crate::model::{Os, Target, TargetSet};

pub struct Statement {
    pub name: String,
    pub targets: TargetSet,
    pub says: Says,
}

pub enum Says {
    /// It defines the name, in place of what an earlier release did. A private item has no facts.
    Defines(Vec<String>),
    /// A macro or an `impl` adds to a type.
    Adds(Vec<String>),
    /// The name is another one, of this module or of the sibling `module`.
    Uses { module: Option<String>, name: String },
    /// The module has all that its namesake in the release `name` has.
    Inherits,
}

/// `None` if it is not Rust.
pub fn read(text: &str, counters: &Counters) -> Option<Vec<Statement>> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let file = syn::parse_file(&Vec::from_iter(code).join("\n")).ok()?;
    Some(file.items.iter().filter_map(|item| statement(item, counters)).collect())
}

fn statement(item: &Item, counters: &Counters) -> Option<Statement> {
    let is_public = |vis: &Visibility| matches!(vis, Visibility::Public(_));
    let defines = |name: &syn::Ident, vis, facts| {
        (name.to_string(), Says::Defines(if is_public(vis) { facts } else { Vec::new() }))
    };
    let one = |tokens: TokenStream| vec![tokens.to_string()];
    let (attributes, (name, says)) = match item {
        Item::Fn(it) => (&it.attrs, defines(&it.sig.ident, &it.vis, function(&it.sig))),
        Item::Const(syn::ItemConst { attrs, vis, ident, ty, expr, .. }) => {
            let value = (!counters.contains(&*ident.to_string())).then_some(expr);
            (attrs, defines(ident, vis, one(quote!(#ty = #value))))
        }
        Item::Type(syn::ItemType { attrs, vis, ident, ty, .. }) => {
            (attrs, defines(ident, vis, one(quote!(= #ty))))
        }
        Item::Struct(syn::ItemStruct { attrs, vis, ident, fields, .. }) => {
            (attrs, defines(ident, vis, one(quote!(struct #fields))))
        }
        // Unlike a struct, it can gain a field and break no program.
        Item::Union(it) => {
            let fields = it.fields.named.iter().map(|it| it.to_token_stream().to_string());
            (&it.attrs, defines(&it.ident, &it.vis, fields.collect()))
        }
        Item::Enum(it) => (&it.attrs, defines(&it.ident, &it.vis, Vec::new())),
        // One that is written in place is empty, and stands for a library that is not there.
        Item::Mod(it) if it.content.is_none() => {
            (&it.attrs, defines(&it.ident, &it.vis, one(quote!(mod))))
        }
        Item::Use(it) if is_public(&it.vis) => (&it.attrs, import(&it.tree, Vec::new())?),
        Item::Impl(it) if it.trait_.is_none() => {
            let methods = it.items.iter().flat_map(|item| match item {
                ImplItem::Fn(it) => function(&it.sig),
                _ => Vec::new(),
            });
            (&it.attrs, (it.self_ty.to_token_stream().to_string(), Says::Adds(methods.collect())))
        }
        Item::Macro(it) => (&it.attrs, invocation(&it.mac)?),
        _ => return None,
    };
    // What only rustdoc compiles is on no target.
    Some(Statement { name, targets: targets(attributes), says }).filter(|it| !it.targets.is_empty())
}

/// Being safe is a fact of its own, so that a function can become safe and lose nothing.
fn function(signature: &Signature) -> Vec<String> {
    let Signature { ident, inputs, output, .. } = signature;
    let types = inputs.iter().map(|input| match input {
        FnArg::Typed(it) => it.ty.to_token_stream(),
        FnArg::Receiver(it) => it.to_token_stream(),
    });
    let is_safe = !quote!(#signature).into_iter().any(|it| it.to_string() == "unsafe");
    let safe = is_safe.then(|| format!("safe {ident}"));
    [quote!(#ident(#(#types),*) #output).to_string()].into_iter().chain(safe).collect()
}

fn import(tree: &UseTree, mut path: Vec<String>) -> Option<(String, Says)> {
    let (name, alias) = match tree {
        UseTree::Path(it) => {
            path.push(it.ident.to_string());
            return import(&it.tree, path);
        }
        UseTree::Glob(_) => {
            let release = path.into_iter().skip_while(|it| it != "releases").nth(1)?;
            return Some((release, Says::Inherits));
        }
        UseTree::Name(it) => (&it.ident, &it.ident),
        UseTree::Rename(it) => (&it.ident, &it.rename),
        UseTree::Group(_) => return None,
    };
    let module = path.pop().filter(|it| it != "self");
    Some((alias.to_string(), Says::Uses { module, name: name.to_string() }))
}

/// `impl_enum!(Type { A = 0, B = 1 })` gives `Type` the macro's name and each value.
fn invocation(call: &syn::Macro) -> Option<(String, Says)> {
    let mut tokens = call.tokens.clone().into_iter();
    let TokenTree::Ident(ty) = tokens.next()? else { return None };
    let mut facts = vec![call.path.to_token_stream().to_string()];
    if let Some(TokenTree::Group(values)) = tokens.next() {
        facts.extend(values.stream().to_string().split(',').map(|it| it.trim().to_owned()));
    }
    // The other macros for newtypes include that one.
    facts.retain(|fact| !fact.is_empty() && fact != "impl_newtype");
    Some((ty.to_string(), Says::Adds(facts)))
}

/// Where the item is compiled, with every feature on.
fn targets(attributes: &[Attribute]) -> TargetSet {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    let conditions = Vec::from_iter(conditions.map(|it| &it.meta));
    Target::ALL.into_iter().filter(|&on| conditions.iter().all(|it| holds(it, on))).collect()
}

fn holds(condition: &Meta, target: Target) -> bool {
    let name = condition.path().to_token_stream().to_string();
    match condition {
        Meta::Path(_) => name == "windows" && target.os() == Os::Windows,
        // A triple names its architecture and its system as `cfg` does.
        Meta::NameValue(it) => {
            let value = it.value.to_token_stream().to_string();
            name == "feature" || target.triple().contains(value.trim_matches('"'))
        }
        Meta::List(it) => {
            let parts = it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let mut each = parts.iter().flatten().map(|part| holds(part, target));
            match &*name {
                "any" => each.any(|it| it),
                "not" => !each.all(|it| it),
                _ => each.all(|it| it),
            }
        }
    }
}
