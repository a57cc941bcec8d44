//! Reads the names that cudarc binds from its source, which Cargo has fetched.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use ctk_testkit::{cargo, host, output, root, scratch};
use serde_json::Value;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, ImplItem, Item, Meta, Token, UseTree, Visibility};

use super::{Kind, Name};

const VERSION: &str = "0.19.10";

/// CUDA 13.3, and the newest NCCL, cuDNN and cuTENSOR that this version knows.
const FEATURES: [&str; 5] =
    ["dynamic-loading", "cuda-13030", "nccl-02030", "cudnn-09021", "cutensor-02006"];

fn source_folder() -> PathBuf {
    let mut metadata = cargo(root(), &scratch("cudarc"));
    metadata.args(["metadata", "--locked", "--format-version=1"]);
    metadata.arg(format!("--filter-platform={}", host()));
    let metadata: Value = serde_json::from_str(&output(&mut metadata)).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let cudarc = packages.iter().find(|it| it["name"] == "cudarc" && it["version"] == VERSION);
    let cudarc = cudarc.expect("Cargo.lock has another cudarc; update VERSION and FEATURES");
    for feature in FEATURES {
        assert!(cudarc["features"].get(feature).is_some(), "cudarc has no feature {feature}");
    }
    PathBuf::from(cudarc["manifest_path"].as_str().unwrap()).with_file_name("src")
}

/// Each library that has a `sys` module, with the names that the module makes public.
pub fn modules() -> Vec<(String, BTreeSet<Name>)> {
    let folders = fs::read_dir(source_folder()).unwrap().map(|entry| entry.unwrap().path());
    let read = |folder: PathBuf| {
        let file = syn::parse_file(&fs::read_to_string(folder.join("sys/mod.rs")).unwrap());
        let names = file.unwrap().items.iter().flat_map(names).collect();
        (folder.file_name().unwrap().to_str().unwrap().to_owned(), names)
    };
    folders.filter(|folder| folder.join("sys").is_dir()).map(read).collect()
}

fn names(item: &Item) -> Vec<Name> {
    let name = |kind, ident: &Ident| (kind, ident.to_string());
    let public = |visibility: &Visibility| matches!(visibility, Visibility::Public(_));
    let (attributes, names) = match item {
        Item::Fn(it) if public(&it.vis) => (&it.attrs, vec![name(Kind::Function, &it.sig.ident)]),
        Item::Const(it) => (&it.attrs, vec![name(Kind::Constant, &it.ident)]),
        Item::Struct(it) => (&it.attrs, vec![name(Kind::Type, &it.ident)]),
        Item::Union(it) => (&it.attrs, vec![name(Kind::Type, &it.ident)]),
        Item::Type(it) => (&it.attrs, vec![name(Kind::Type, &it.ident)]),
        Item::Use(it) if public(&it.vis) => (&it.attrs, vec![name(Kind::Type, alias(&it.tree))]),
        Item::Enum(it) => {
            let variants = it.variants.iter().filter(|variant| is_enabled(&variant.attrs));
            let values = variants.map(|variant| name(Kind::EnumValue, &variant.ident));
            (&it.attrs, values.chain([name(Kind::Type, &it.ident)]).collect())
        }
        // These hold the values of a bit mask, and those that repeat another's number.
        Item::Impl(it) => {
            let values = it.items.iter().filter_map(|member| match member {
                ImplItem::Const(it) if is_enabled(&it.attrs) => Some(&it.ident),
                _ => None,
            });
            (&it.attrs, values.map(|ident| name(Kind::EnumValue, ident)).collect())
        }
        Item::Fn(_) | Item::Use(_) | Item::ExternCrate(_) => return Vec::new(),
        _ => panic!("cudarc has a kind of item that this test does not read"),
    };
    if is_enabled(attributes) { names } else { Vec::new() }
}

/// `pub use self::tag as name` is how a typedef of an enum is written.
fn alias(tree: &UseTree) -> &Ident {
    match tree {
        UseTree::Path(path) => alias(&path.tree),
        UseTree::Rename(rename) => &rename.rename,
        _ => panic!("cudarc has a `pub use` that is no typedef"),
    }
}

fn is_enabled(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions.all(|it| holds(&it.parse_args().unwrap()))
}

fn holds(condition: &Meta) -> bool {
    match condition {
        Meta::List(list) if list.path.is_ident("any") => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            parts.unwrap().iter().any(holds)
        }
        Meta::NameValue(pair) if pair.path.is_ident("feature") => match &pair.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(feature), .. }) => {
                FEATURES.contains(&&*feature.value())
            }
            _ => panic!("cudarc names a feature with no string"),
        },
        _ => panic!("cudarc has a `cfg` that this test does not read"),
    }
}
