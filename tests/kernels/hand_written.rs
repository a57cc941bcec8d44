//! Compares `--host-functions` with the declarations that candle and mistral.rs have written by hand.

use std::collections::BTreeMap;
use std::fs;

use ctk_testkit::corpus::{self, CANDLE, MISTRAL_ATTENTION, MISTRAL_CORE, MISTRAL_QUANT};
use ctk_testkit::package::Package;
use ctk_testkit::{cargo, codegen, exits, files, scratch};
use quote::ToTokens;
use syn::{FnArg, ForeignItem, Item, ReturnType};

use crate::FIRST;

/// By name, the type of each parameter and then of the result.
type Functions = BTreeMap<String, Vec<String>>;

fn functions(items: &[Item], found: &mut Functions) {
    for item in items {
        match item {
            Item::Mod(module) => functions(module.content.as_ref().map_or(&[], |it| &it.1), found),
            Item::ForeignMod(block) => {
                for function in &block.items {
                    let ForeignItem::Fn(function) = function else { continue };
                    let params = function.sig.inputs.iter().filter_map(|it| match it {
                        FnArg::Typed(param) => Some(spelled(&param.ty)),
                        FnArg::Receiver(_) => None,
                    });
                    let result = match &function.sig.output {
                        ReturnType::Type(_, ty) => spelled(ty),
                        ReturnType::Default => "()".to_owned(),
                    };
                    found.insert(function.sig.ident.to_string(), params.chain([result]).collect());
                }
            }
            _ => {}
        }
    }
}

/// A type without its path, and with one name for each C type.
fn spelled(ty: &syn::Type) -> String {
    if let syn::Type::Ptr(pointer) = ty {
        let access = if pointer.to_token_stream().to_string().starts_with("* mut") {
            "mut"
        } else {
            "const"
        };
        return format!("*{access} {}", spelled(&pointer.elem));
    }
    let text = ty.to_token_stream().to_string();
    let name = match text.rsplit(' ').next().unwrap() {
        "c_int" => "i32",
        "c_uint" => "u32",
        "c_long" | "c_longlong" => "i64",
        "c_float" => "f32",
        "F8E4M3" => "__nv_fp8_e4m3",
        name => name,
    };
    name.to_owned()
}

/// The crate's `ffi.rs` files, with their macros expanded by rustc.
fn theirs(krate: &str) -> Functions {
    let mut paths = files(&corpus::folder(krate).join("src"));
    paths.retain(|it| it.to_str().unwrap().ends_with("ffi.rs"));
    let modules =
        paths.iter().enumerate().map(|(index, path)| format!("#[path = {path:?}] mod m{index};\n"));
    let package = Package::depending_on(&format!("ffi-{}", krate.replace('.', "-")), "paste = '1'");
    package.program("main", &String::from_iter(modules));
    let mut expand = cargo(package.folder(), &scratch("packages-target"));
    // The files import what the package lacks, so rustc fails after it has printed them.
    let expanded = expand
        .args(["rustc", "--", "-Zunpretty=expanded"])
        .env("RUSTC_BOOTSTRAP", "1")
        .output()
        .unwrap();
    let mut found = Functions::new();
    functions(
        &syn::parse_file(&String::from_utf8(expanded.stdout).unwrap()).unwrap().items,
        &mut found,
    );
    found
}

fn ours(krate: &str) -> Functions {
    // The build uses either the real files or those that stand in for them on old GPUs.
    let mut sources = corpus::sources(krate);
    sources.retain(|it| {
        !it.to_str().unwrap().contains("dummy")
            && (krate != CANDLE || crate::corpus::options(krate, it).contains(&"-fPIC"))
    });
    let out = scratch("hand-written").join(format!("{krate}.rs"));
    let mut command = codegen();
    command.arg("kernels").args(&sources).arg("--out").arg(&out).args([
        "--host-functions",
        "--ctk",
        FIRST,
        "--",
    ]);
    let said = exits(0, command.args(crate::corpus::options(krate, &sources[0])));
    assert!(!said.stderr.contains("skipped the function"), "{}", said.stderr);
    let mut found = Functions::new();
    functions(&syn::parse_file(&fs::read_to_string(out).unwrap()).unwrap().items, &mut found);
    found
}

/// How a hand-written type differs from ours, if the call still passes the right bits.
fn harmless(theirs: &str, ours: &str) -> Option<String> {
    let is_handle =
        |ty: &str| ty.starts_with('*') || ["i64", "CUstream", "CUdeviceptr"].contains(&ty);
    match (theirs.split_once(' '), ours.split_once(' ')) {
        (Some((a, to)), Some((b, own))) if to == own => Some(format!("{a} where C has {b}")),
        (Some((_, "c_void")), Some(_)) => Some("void where C has a type".to_owned()),
        (Some(_), Some((_, "c_void"))) => Some("a type where C has void".to_owned()),
        _ => (is_handle(theirs) && is_handle(ours)).then(|| format!("{theirs} where C has {ours}")),
    }
}

/// The differences that change what a call passes. The others are counted and printed.
fn differences(krate: &str) -> Vec<String> {
    let (theirs, ours) = (theirs(krate), ours(krate));
    let (mut found, mut counts) = (Vec::new(), BTreeMap::<String, usize>::new());
    let mut identical = 0;
    for (name, types) in &theirs {
        let Some(own) = ours.get(name) else {
            found.push(format!("{name}: not defined"));
            continue;
        };
        identical += usize::from(own == types);
        if own.len() != types.len() {
            found.push(format!("{name}: {} parameters, not {}", types.len() - 1, own.len() - 1));
            continue;
        }
        for (index, (theirs, ours)) in
            types.iter().zip(own).enumerate().filter(|(_, (a, b))| a != b)
        {
            match harmless(theirs, ours) {
                Some(kind) => *counts.entry(kind).or_default() += 1,
                None => found.push(format!("{name}, type {index}: {theirs}, not {ours}")),
            }
        }
    }
    let undeclared = Vec::from_iter(ours.keys().filter(|name| !theirs.contains_key(*name)));
    println!(
        "{krate}: {identical} of {} are identical; undeclared: {undeclared:?}; {counts:#?}",
        theirs.len()
    );
    assert!(identical > 0);
    found
}

#[test]
#[ignore = "slow: nvcc takes minutes over these files"]
fn every_call_passes_the_same_bits_on_request() {
    let found = [CANDLE, MISTRAL_CORE, MISTRAL_QUANT, MISTRAL_ATTENTION].map(differences).concat();
    assert_eq!(found, [""; 0]);
}
