//! Prints the statements with which a raw function adjusts its arguments before the call, and the
//! tables that translate `[ids]` constants for the loaded library.

use std::fmt::Write;

use super::layout;
use crate::bindings::lower::{DefaultFlag, Form, Length, RustFunction};
use crate::compat::{IdTable, RenumberedId};
use crate::model::Access;
use crate::rust::names::identifier;

/// The statements that add a default flag and renumber `[ids]` constants before the call. `name` is
/// the function's Rust name.
pub fn statements(name: &str, function: &RustFunction) -> String {
    let param = |at: usize| identifier(&function.signature.params[at].name);
    let mut text = String::new();
    if let Some(DefaultFlag { param: at, bits, mask, .. }) = function.symbol.flag {
        let flags = param(at);
        let _ = writeln!(
            text,
            "    let {flags} = if {flags} & {mask} == 0 {{ {flags} | {bits} }} else {{ {flags} }};"
        );
    }
    for ids in &function.symbol.ids {
        for carrier in &ids.carriers {
            let (records, field) = (param(carrier.param), identifier(&carrier.field));
            let place = match carrier.form {
                Form::Value => format!("{records}.{field}"),
                Form::Pointer { length, access } => {
                    let length = match length {
                        Length::Fixed(length) => format!("{length}usize"),
                        Length::Param(at) => param(at).into_owned(),
                    };
                    format!("{records}[{length}].{field}, writes = {}", access == Access::Mut)
                }
                Form::Unknown => continue,
            };
            let arguments = format!("{name}, {:?}, {place}", ids.pattern);
            layout::list(&mut text, "    renumber!(", &arguments, "    );");
        }
    }
    text
}

/// The `numbering!` table, which is the last argument of a symbol's `renumbered` rule.
pub fn numbering(pattern: &str, table: &IdTable) -> String {
    let version_function = table.version_function.as_deref().unwrap_or_default();
    let mut text = format!("numbering!({pattern:?}, {version_function:?}");
    for RenumberedId { name, in_module, in_library } in &table.ids {
        let _ = write!(text, ", {} = {in_module}", identifier(name));
        text.extend(in_library.map(|number| format!(" -> {number}")));
    }
    text + ")"
}
