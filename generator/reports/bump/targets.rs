//! Reads the `cfg` attributes of a generated item.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use crate::model::{Os, Target, TargetSet};

/// Where the item is compiled, with every feature on.
pub fn targets(attributes: &[Attribute]) -> TargetSet {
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
