//! Decides what goes into the submodules that have one item for each function: `symbols`,
//! `per_thread` and `checked`.
//!
//! Each re-exports its namesake of the earlier release, and holds only what differs. It imports
//! types by name, since a second glob would make the functions' names ambiguous.

use super::{
    CheckedFunction, DefaultStream, Module, Namespace, RawFunction, RustFunction, SHARED,
    Submodule, SubmoduleItems, TargetsByName, merge_targets,
};

/// Adds nothing if the earlier release's submodules serve as they are.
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
    let dropped =
        module.dropped.iter().filter(|it| it.was_function && it.namespace == Namespace::Value);
    let dropped = merge_targets(dropped.map(|it| (it.name.as_str(), it.targets)));
    if module.library == SHARED
        || (module.base.is_some() && entries.is_empty() && dropped.is_empty())
    {
        return;
    }
    if module.has_per_thread {
        let differing: Vec<RawFunction> =
            entries.iter().filter_map(|it| per_thread(it, module)).collect();
        let unchanged = entries.iter().filter(|it| it.function.per_thread_symbol.is_none());
        let unchanged = merge_targets(unchanged.map(|it| (it.name.as_str(), it.targets)));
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

/// Adds nothing if the earlier release's `checked` serves as it is.
pub fn add_checked(module: &mut Module, own: Vec<CheckedFunction>, dropped: &TargetsByName) {
    if module.base.is_some() && own.is_empty() && dropped.is_empty() {
        return;
    }
    if module.has_per_thread {
        // The functions are the same: only what `raw` and `symbols` stand for differs.
        let differing =
            SubmoduleItems::Checked(own.iter().filter(|it| it.has_per_thread).cloned().collect());
        let unchanged = own.iter().filter(|it| !it.has_per_thread);
        let unchanged = merge_targets(unchanged.map(|it| (it.name.as_str(), it.targets)));
        module.submodules.push(submodule(DefaultStream::PerThread, differing, &unchanged, dropped));
    }
    let all = SubmoduleItems::Checked(own);
    module.submodules.push(submodule(DefaultStream::Legacy, all, &TargetsByName::new(), dropped));
}

fn per_thread(entry: &RawFunction, module: &Module) -> Option<RawFunction> {
    let symbol = entry.function.per_thread_symbol.clone()?;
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
