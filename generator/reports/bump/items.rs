//! Reads one generated Rust file into facts that a program can depend on. Documentation, bodies and
//! parameter names are left out.

use proc_macro2::{Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, FnArg, ImplItem, Item, Signature, Token, UseTree, Visibility};

use super::Counters;
use super::targets::targets;
use crate::model::TargetSet;

pub struct Statement {
    pub name: String,
    pub targets: TargetSet,
    pub says: Says,
}

pub enum Says {
    /// It defines the name, in place of what an earlier release did. A private item has no facts.
    Defines(Vec<String>),
    /// An `impl` adds to a type, or a macro does, `through` which more facts come.
    Adds { facts: Vec<String>, through: Option<String> },
    /// The name is another one, of this module or of the sibling `module`.
    Uses { module: Option<String>, name: String },
    /// The module has all that its namesake in the release `name` has.
    Inherits,
}

/// `None` if it is not Rust.
pub fn read(text: &str, counters: &Counters) -> Option<Vec<Statement>> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    Some(statements(&syn::parse_file(&Vec::from_iter(code).join("\n")).ok()?, counters))
}

pub fn statements(file: &syn::File, counters: &Counters) -> Vec<Statement> {
    file.items.iter().filter_map(|item| statement(item, counters)).collect()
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
            (attrs, defines(ident, vis, one(unnamed(quote!(= #ty)))))
        }
        Item::Struct(syn::ItemStruct { attrs, vis, ident, fields, .. }) => {
            let fields = fields.iter().map(field);
            (
                attrs,
                defines(ident, vis, [one(quote!(struct #(#fields),*)), derived(attrs)].concat()),
            )
        }
        // Unlike a struct, it can gain a field and break no program.
        Item::Union(it) => {
            let fields = it.fields.named.iter().map(|it| field(it).to_string());
            (&it.attrs, defines(&it.ident, &it.vis, fields.chain(derived(&it.attrs)).collect()))
        }
        Item::Enum(it) => (&it.attrs, defines(&it.ident, &it.vis, Vec::new())),
        // One that is written in place is empty, and stands for a library that is not there.
        Item::Mod(it) if it.content.is_none() => {
            (&it.attrs, defines(&it.ident, &it.vis, one(quote!(mod))))
        }
        Item::Use(it) if is_public(&it.vis) => (&it.attrs, import(&it.tree, Vec::new())?),
        Item::Impl(it) => {
            let says = Says::Adds { facts: implemented(it), through: None };
            (&it.attrs, (it.self_ty.to_token_stream().to_string(), says))
        }
        Item::Macro(it) => (&it.attrs, invocation(&it.mac)?),
        _ => return None,
    };
    // What only rustdoc compiles is on no target.
    Some(Statement { name, targets: targets(attributes), says }).filter(|it| !it.targets.is_empty())
}

fn field(syn::Field { vis, ident, ty, .. }: &syn::Field) -> TokenStream {
    let ty = unnamed(ty.to_token_stream());
    quote!(#vis #ident: #ty)
}

/// Types, without the names of their callbacks' parameters, or the commas that end a broken list.
fn unnamed(types: TokenStream) -> TokenStream {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ':' && it.spacing() == Spacing::Alone);
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    let mut tokens = types.into_iter().peekable();
    let each = std::iter::from_fn(|| {
        Some(match tokens.next()? {
            TokenTree::Ident(_) if tokens.next_if(is_colon).is_some() => None,
            it if is(&it, ',') && tokens.peek().is_none_or(|next| is(next, '>')) => None,
            TokenTree::Group(it) => Some(Group::new(it.delimiter(), unnamed(it.stream())).into()),
            other => Some(other),
        })
    });
    each.flatten().collect()
}

/// A trait goes by its last name. The crate's own are private.
fn has_trait(path: &syn::Path) -> Option<String> {
    let is_own = ["crate", "support"].iter().any(|it| path.segments[0].ident == it);
    (!is_own).then(|| format!("impl {}", path.segments.last().to_token_stream()))
}

fn derived(attributes: &[Attribute]) -> Vec<String> {
    let lists = attributes.iter().filter(|it| it.path().is_ident("derive"));
    let paths =
        lists.flat_map(|it| it.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated));
    paths.flatten().filter_map(|path| has_trait(&path)).collect()
}

fn implemented(block: &syn::ItemImpl) -> Vec<String> {
    if let Some((path, _)) = &block.trait_ {
        return Vec::from_iter(has_trait(path));
    }
    let members = block.items.iter().flat_map(|item| match item {
        ImplItem::Fn(syn::ImplItemFn { vis: Visibility::Public(_), sig, .. }) => function(sig),
        ImplItem::Const(syn::ImplItemConst { vis: Visibility::Public(_), ident, expr, .. }) => {
            let Expr::Call(syn::ExprCall { args, .. }) = expr else { return Vec::new() };
            // How a value is computed is no fact.
            let number = args.iter().filter(|it| matches!(it, Expr::Lit(_) | Expr::Unary(_)));
            vec![quote!(#ident = #(#number)*).to_string()]
        }
        _ => Vec::new(),
    });
    members.collect()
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
    [unnamed(quote!(#ident(#(#types),*) #output)).to_string()].into_iter().chain(safe).collect()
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

/// `impl_enum!(Type { A = 0, B = 1 })` gives `Type` each value, as its constants written out would.
fn invocation(call: &syn::Macro) -> Option<(String, Says)> {
    let mut tokens = call.tokens.clone().into_iter();
    let TokenTree::Ident(ty) = tokens.next()? else { return None };
    let values = match tokens.next() {
        Some(TokenTree::Group(group)) => {
            Punctuated::<syn::Variant, Token![,]>::parse_terminated.parse2(group.stream()).ok()
        }
        _ => None,
    };
    let facts =
        values.into_iter().flatten().filter_map(|syn::Variant { ident, discriminant, .. }| {
            let (_, number) = discriminant?;
            Some(quote!(#ident = #number).to_string())
        });
    let through = Some(call.path.to_token_stream().to_string());
    Some((ty.to_string(), Says::Adds { facts: facts.collect(), through }))
}
