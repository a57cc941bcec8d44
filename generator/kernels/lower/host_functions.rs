//! Builds the Rust declaration of each `extern "C"` host function.

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use super::comments;
use super::ir::HostFunction;
use super::merge::{Bound, Merged};
use super::spelling::{Names, SourceNames};
use crate::model::Type;
use crate::rust::names::NameAllocator;

pub fn all(merged: &[Merged], names: &mut Names) -> Result<Vec<HostFunction>> {
    let mut functions: IndexMap<&str, (&str, HostFunction)> = IndexMap::new();
    for (source, own) in merged.iter().enumerate() {
        for bound in &own.declarations {
            let (symbol, place) = (&bound.declaration.name, &bound.declaration.place);
            let function = declare(bound, names.of_source(source));
            let types = |it: &HostFunction| {
                (Vec::from_iter(it.params.iter().map(|it| it.1.clone())), it.result.clone())
            };
            let wanted = types(&function);
            let (first_place, first) = functions.entry(symbol).or_insert((place, function));
            ensure!(
                types(first) == wanted,
                "{first_place} and {place} both define `{symbol}`, with different types; leave out one \
                 of the sources"
            );
        }
    }
    let named =
        functions.into_values().map(|(_, it)| HostFunction { name: names.fresh(&it.symbol), ..it });
    Ok(named.collect())
}

fn declare(Bound { declaration, signature, .. }: &Bound, names: SourceNames) -> HostFunction {
    let mut speller = NameAllocator::default();
    let params = signature
        .params
        .iter()
        .map(|it| (speller.fresh(&it.name, |_| false), names.passed(&it.ty)));
    HostFunction {
        doc: comments::markdown(declaration.comment.as_ref())
            .unwrap_or_else(|| format!("`{}` in the source.", declaration.name)),
        name: String::new(),
        symbol: declaration.name.clone(),
        params: params.collect(),
        result: (signature.result != Type::Void).then(|| names.passed(&signature.result)),
    }
}
