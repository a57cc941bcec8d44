//! Decides what goes into the submodules that have one item for each function: `symbols`,
//! `per_thread` and `checked`.
//!
//! Each submodule re-exports its counterpart in the previous release, and defines only what
//! differs. It imports types by name, since a second glob import would make the functions' names
//! ambiguous.

use super::{
    CheckedFunction, DefaultStream, Module, Namespace, RawFunction, RustFunction, SHARED,
    Submodule, SubmoduleItems, TargetsByName, merge_targets,
};

/// Adds the submodules `symbols` and `per_thread`, unless the previous release's can be re-exported
/// unchanged.
pub fn add_raw(module: &mut Module) {
    let mut entries = Vec::new();
    for (name, definition) in module.own() {
        entries.extend(definition.functions().map(|(targets, function)| RawFunction {
            name: name.to_owned(),
            targets,
            function: function.clone(),
            docs: String::new(),
        }));
    }
    let dropped = module.dropped.iter().filter(|gone| gone.was_function);
    let dropped = dropped.filter(|gone| gone.namespace == Namespace::Value);
    let dropped = merge_targets(dropped.map(|gone| (gone.name.as_str(), gone.targets)));
    if module.library == SHARED
        || (module.base.is_some() && entries.is_empty() && dropped.is_empty())
    {
        return;
    }
    if module.has_per_thread {
        let differing: Vec<RawFunction> =
            entries.iter().filter_map(|entry| per_thread(entry, module)).collect();
        let unchanged = entries.iter().filter(|entry| entry.function.per_thread_symbol.is_none());
        let unchanged = merge_targets(unchanged.map(|entry| (entry.name.as_str(), entry.targets)));
        for contents in [SubmoduleItems::Symbols(differing.clone()), SubmoduleItems::Raw(differing)]
        {
            module.submodules.push(submodule(
                DefaultStream::PerThread,
                contents,
                &unchanged,
                &dropped,
            ));
        }
    }
    let symbols = SubmoduleItems::Symbols(entries);
    module.submodules.push(submodule(
        DefaultStream::Legacy,
        symbols,
        &TargetsByName::new(),
        &dropped,
    ));
}

/// Adds the submodule `checked`, unless the previous release's can be re-exported unchanged.
pub fn add_checked(module: &mut Module, own: Vec<CheckedFunction>, dropped: &TargetsByName) {
    if module.base.is_some() && own.is_empty() && dropped.is_empty() {
        return;
    }
    if module.has_per_thread {
        // A per-thread wrapper has the same source text as the ordinary one. Its submodule imports
        // the per-thread functions and symbols under the names `raw` and `symbols`.
        let differing = SubmoduleItems::Checked(
            own.iter().filter(|checked| checked.has_per_thread).cloned().collect(),
        );
        let unchanged = own.iter().filter(|checked| !checked.has_per_thread);
        let unchanged =
            merge_targets(unchanged.map(|checked| (checked.name.as_str(), checked.targets)));
        module.submodules.push(submodule(DefaultStream::PerThread, differing, &unchanged, dropped));
    }
    let all = SubmoduleItems::Checked(own);
    module.submodules.push(submodule(DefaultStream::Legacy, all, &TargetsByName::new(), dropped));
}

fn per_thread(entry: &RawFunction, module: &Module) -> Option<RawFunction> {
    let symbol = *entry.function.per_thread_symbol.clone()?;
    let means = match &symbol.flag {
        Some(flag) => format!("by adding `{}` unless the flags choose a stream", flag.name),
        None => format!("by the symbol `{}`", symbol.name),
    };
    let unchanged = module.rust_names.of(&entry.name);
    let docs = format!("[`super::{unchanged}`] on the per-thread default stream, {means}.");
    Some(RawFunction {
        function: RustFunction { symbol, ..entry.function.clone() },
        docs,
        ..entry.clone()
    })
}

fn submodule(
    stream: DefaultStream,
    contents: SubmoduleItems,
    reexports: &TargetsByName,
    dropped: &TargetsByName,
) -> Submodule {
    let imports = match &contents {
        SubmoduleItems::Symbols(_) => TargetsByName::new(),
        SubmoduleItems::Raw(entries) => merge_targets(entries.iter().flat_map(|entry| {
            entry.function.signature.names().into_iter().map(|name| (name, entry.targets))
        })),
        SubmoduleItems::Checked(functions) => {
            merge_targets(functions.iter().flat_map(|function| {
                function.imports.iter().map(|name| (name.as_str(), function.targets))
            }))
        }
    };
    Submodule { stream, contents, imports, reexports: reexports.clone(), dropped: dropped.clone() }
}
