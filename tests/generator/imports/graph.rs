//! Finds which files of a crate import which, through `use` items, paths and re-exports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    /// The paths of its `pub use` items, which are no imports of its own.
    exports: Vec<Segments>,
    uses: Vec<Segments>,
    /// The other paths in its code.
    paths: Vec<Segments>,
}

/// By module, written as `a/b`, the modules that define what it names.
pub type Graph = BTreeMap<String, BTreeSet<String>>;

/// `sources` has each file's text by its path from the crate's root.
pub fn of<'a>(sources: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Graph {
    let modules = BTreeMap::from_iter(sources.into_iter().map(|(path, text)| {
        let parts =
            path.with_extension("").iter().map(|it| it.display().to_string()).collect::<Vec<_>>();
        (
            Vec::from_iter(parts.into_iter().filter(|part| part != "mod" && part != "lib")),
            read(text),
        )
    }));
    let imports = modules.iter().map(|(name, module)| {
        let paths = module.uses.iter().chain(&module.paths);
        let homes = paths.filter_map(|path| home(&modules, name.clone(), path));
        (name.join("/"), homes.filter(|home| home != name).map(|home| home.join("/")).collect())
    });
    imports.collect()
}

/// The module that defines what `path` names in the module `at`. `None` if another crate does.
fn home(
    modules: &BTreeMap<Segments, Module>,
    mut at: Segments,
    path: &[String],
) -> Option<Segments> {
    let Some((first, rest)) = path.split_first() else { return Some(at) };
    let child = [&at[..], &path[..1]].concat();
    match first.as_str() {
        "crate" => return home(modules, Vec::new(), rest),
        "super" => return at.pop().and_then(|_| home(modules, at, rest)),
        "self" | "*" => return home(modules, at, rest),
        _ if modules.contains_key(&child) => return home(modules, child, rest),
        _ => {}
    }
    let module = modules.get(&at)?;
    let defines = |module: &Segments| modules[module].paths.contains(&vec![first.clone()]);
    if defines(&at) && (rest.is_empty() || first.starts_with(char::is_uppercase)) {
        return Some(at);
    }
    let imports = || module.uses.iter().chain(&module.exports).filter(|import| import[0] != *first);
    if let Some(import) = imports().find(|import| import.last() == Some(first)) {
        return home(modules, at, &[import, rest].concat());
    }
    let is_ours = |name: &String| {
        ["crate", "super", "self"].contains(&name.as_str())
            || modules.contains_key(&[&at[..], std::slice::from_ref(name)].concat())
    };
    let globs = module.exports.iter().filter(|it| it.last().unwrap() == "*" && is_ours(&it[0]));
    globs.filter_map(|glob| home(modules, at.clone(), glob)).find(defines)
}

fn read(text: &str) -> Module {
    let mut module = Module::default();
    for item in syn::parse_file(text).unwrap().items {
        let name = match &item {
            Item::Use(import) => {
                let is_export = !matches!(import.vis, Visibility::Inherited);
                let list = if is_export { &mut module.exports } else { &mut module.uses };
                flatten(&import.tree, Vec::new(), list);
                continue;
            }
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            _ => None,
        };
        // A path of one segment stands for a definition.
        module.paths.extend(name.map(|name| vec![name.to_string()]));
        collect_paths(item.to_token_stream(), &mut module.paths);
    }
    module
}

fn flatten(tree: &UseTree, prefix: Segments, paths: &mut Vec<Segments>) {
    let with =
        |last: String| [prefix.clone(), Vec::from_iter((last != "self").then_some(last))].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, with(path.ident.to_string()), paths),
        UseTree::Name(name) => paths.push(with(name.ident.to_string())),
        UseTree::Rename(rename) => paths.push(with(rename.ident.to_string())),
        UseTree::Glob(_) => paths.push(with("*".to_owned())),
        UseTree::Group(group) => {
            group.items.iter().for_each(|it| flatten(it, prefix.clone(), paths))
        }
    }
}

/// The paths inside `quote!` are those of the generated crate, and are left out.
fn collect_paths(tokens: TokenStream, paths: &mut Vec<Segments>) {
    let (mut path, mut colons) = (Segments::new(), 0);
    for token in tokens.into_iter().map(Some).chain([None]) {
        match token {
            Some(TokenTree::Punct(mark)) if mark.as_char() == ':' => colons += 1,
            Some(TokenTree::Punct(mark)) if mark.as_char() == '!' => {}
            Some(TokenTree::Ident(name)) if colons == 2 => {
                path.push(name.to_string());
                colons = 0;
            }
            token => {
                let ended = std::mem::take(&mut path);
                match token {
                    Some(TokenTree::Ident(name)) => path.push(name.to_string()),
                    Some(TokenTree::Group(group)) if ended != ["quote"] => {
                        collect_paths(group.stream(), paths)
                    }
                    _ => {}
                }
                paths.extend((ended.len() > 1).then_some(ended));
                colons = 0;
            }
        }
    }
}
