//! Finds the flag that a function's `per_thread` version adds to an argument, according to
//! `[per_thread_flags]` in the annotations.

use super::DefaultFlag;
use super::view::View;
use crate::model::{Function, Item};

/// `None` if the function has no `[per_thread_flags]` entry, or this release does not declare the
/// parameter or a constant that the entry names.
pub fn flag<'a>(view: View<'a>, name: &str, function: &'a Function) -> Option<DefaultFlag> {
    let entry = view.annotations.per_thread_flags.get(name)?;
    let params = &function.signature.params;
    let param = params.iter().position(|param| param.name == entry.param)?;
    view.integer(&params[param].ty)?;
    let bits = value(view, &entry.flag)?;
    let mask = entry.unless.iter().try_fold(bits, |mask, name| Some(mask | value(view, name)?))?;
    Some(DefaultFlag { param, name: entry.flag.clone(), bits, mask })
}

/// The value of a constant or an enumerator.
fn value(view: View, wanted: &str) -> Option<i128> {
    view.api.on(view.target).find_map(|(name, item)| match item {
        Item::Constant(_) if name == wanted => item.integer(),
        Item::Enum(enumeration) => {
            Some(enumeration.enumerators.iter().find(|member| member.name == wanted)?.value)
        }
        _ => None,
    })
}
