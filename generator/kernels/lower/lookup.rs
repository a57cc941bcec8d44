//! Lists the names under which a module may have a kernel or a variable.

use indexmap::IndexSet;

use super::ir::Lookup;
use super::merge::Bound;
use super::methods::Method;
use crate::kernels::model::{Declaration, Kind};
use crate::kernels::request::Request;

/// How the namespaces start in which NVIDIA's compilers put what is in an unnamed namespace, and what
/// is `static`. They go on with a hash of the source's path, the length of its name, that name, and a
/// short tag: `_INTERNAL_a5198786_4_k_cu_main`.
const HASHED: [&str; 2] = ["_GLOBAL__N__", "_INTERNAL_"];
const MAX_TAG: usize = 40;

/// clang's name for an unnamed namespace.
const UNNAMED: &str = "12_GLOBAL__N_1";

/// The text by which NVRTC is asked for a symbol.
pub fn name_expression(declaration: &Declaration) -> String {
    let address = if declaration.kind == Kind::Variable { "&" } else { "" };
    format!("{address}{}", declaration.expression)
}

pub fn lookup(method: &Method, request: &Request, warnings: &mut Vec<String>) -> Lookup {
    let Bound { declaration, versions, only, .. } = method.bound;
    let is_embedded = !request.architectures.is_empty();
    // NVRTC fails on a name expression for a kernel that the architecture lacks.
    let is_asked = request.compiles_at_load() && declaration.needs_lowering() && only.is_none();
    let expression = is_asked.then(|| name_expression(declaration));
    let compiled = Vec::from_iter(versions.iter().filter_map(|it| it.1.compiled_symbol.as_ref()));
    let expected = versions.iter().flat_map(|it| &it.1.symbols).map(|it| it.replace(UNNAMED, "*"));

    let mut names = IndexSet::<String>::from_iter(expression.clone());
    names.extend(compiled.iter().filter(|_| is_embedded).map(|it| (*it).clone()));
    names.extend(compiled.iter().map(|it| without_hashes(it)).chain(expected));
    // Only `ctk-core` searches a module for a pattern, and a driver can list only the kernels.
    if request.flavor != "core" || declaration.kind == Kind::Variable {
        names.retain(|name| !name.starts_with("_Z") || !name.contains('*'));
        if !is_embedded && !is_asked && compiled.iter().any(|it| without_hashes(it) != **it) {
            names.clear();
            warnings.push(declaration.skipped(
                "its symbol differs in each build, because of `static` or an unnamed namespace; \
                 use --arch",
            ));
        }
    }
    Lookup { source: method.source, names: names.into_iter().collect(), expression }
}

/// The symbol with `*` in place of each namespace that has a hash.
fn without_hashes(symbol: &str) -> String {
    let first = HASHED.iter().filter_map(|mark| Some((symbol.find(mark)?, mark.len()))).min();
    let namespace = first.and_then(|(at, mark)| {
        let (hash, rest) = symbol[at + mark..].split_once('_')?;
        let least = mark + hash.len() + rest.split('_').next()?.parse::<usize>().ok()?;
        // The name before may end in a digit, so only the least length shows where this one starts.
        (at.saturating_sub(3)..at).rev().find_map(|start| {
            let length = symbol.get(start..at)?.parse::<usize>().ok()?;
            (least..least + MAX_TAG)
                .contains(&length)
                .then_some((start, symbol.get(at + length..)?))
        })
    });
    match namespace {
        Some((start, rest)) => format!("{}*{}", &symbol[..start], without_hashes(rest)),
        None => symbol.to_owned(),
    }
}
