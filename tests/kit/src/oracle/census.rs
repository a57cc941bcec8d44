//! Compares the generator's list of names with the compiler's, in both directions.

use std::collections::{BTreeSet, HashSet};

use super::dwarf::Node;
use super::spelling::Spelling;
use super::text::Macro;
use super::view::{Sort, View};

pub struct Census {
    /// How many names the compiler found in the library's headers.
    pub declared: usize,
    pub failures: Vec<String>,
    /// The skipped names that are not internal, and that have a symbol, a value or a type.
    pub bindable: Vec<String>,
}

pub fn take(view: &View, spelling: &Spelling, covered: &BTreeSet<String>) -> Census {
    let (types, text) = (&view.object.types, &view.text);
    let functions = view.compiler.functions();
    // A symbol such as `f_v2` is accounted for by the name that links it.
    let mut accounted: HashSet<&str> = view.functions.iter().map(|it| &*it.symbol).collect();
    let mut declared: BTreeSet<&str> = functions.iter().map(|it| &*it.name).collect();
    declared.extend(types.variables.keys().map(String::as_str));
    declared.extend(types.typedefs().map(|(name, ..)| name));
    for (id, node) in &types.nodes {
        let (tag, values) = match node {
            Node::Enum { tag, values, .. } => (tag, &values[..]),
            Node::Record { tag, size: Some(_), .. } => (tag, &[][..]),
            _ => continue,
        };
        let names = || tag.iter().chain(values.iter().map(|(name, _)| name)).map(String::as_str);
        declared.extend(names());
        if spelling.named.contains_key(id) {
            accounted.extend(names());
        }
    }
    declared.retain(|name| text.owns(name));
    declared.extend(text.macros.keys().map(String::as_str));

    let is_missing = |name: &&&str| !view.names.contains_key(**name) && !accounted.contains(**name);
    let missing = declared.iter().filter(is_missing);
    let mut failures: Vec<_> = missing.map(|name| format!("{name} is missing")).collect();
    let (skipped, bound): (Vec<_>, Vec<_>) =
        view.names.iter().partition(|it| *it.1 == Sort::Skipped);
    let unknown = bound.iter().filter(|(name, _)| !covered.contains(*name));
    failures.extend(unknown.map(|(name, _)| format!("{name} is unknown to the C compiler")));

    let is_inline = |name: &str| functions.iter().any(|it| it.name == name && it.is_inline);
    let suspects = skipped.into_iter().map(|(name, _)| name.as_str());
    let suspects = suspects.filter(|name| !name.starts_with("__") && !name.ends_with(".h"));
    let bindable = suspects.filter(|name| match text.macros.get(*name) {
        Some(Macro::Plain) => means_something(view, name),
        Some(_) => false,
        None => !is_inline(name),
    });
    Census { declared: declared.len(), failures, bindable: bindable.map(Into::into).collect() }
}

/// Whether the macro is a constant, a function or a type.
fn means_something(view: &View, name: &str) -> bool {
    let uses = [format!("__typeof__({name}) *pointer;\n"), format!("int size = sizeof({name});\n")];
    !view.compiler.rejects(&uses.concat()).contains(&true)
}
