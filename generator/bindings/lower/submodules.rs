//! Decides what goes into the submodules that have one item for each function: `symbols`,
//! `per_thread` and `checked`.
//!
//! Each re-exports its namesake of the earlier release, and holds only what differs. It imports
//! types by name, since a second glob would make the functions' names ambiguous.

use std::collections::BTreeMap;

use super::checked::Checked;
use super::{Function, Module, Namespace, SHARED, Shape};
use crate::model::TargetSet;

/// Names, each with the targets on which it applies.
pub type Names = BTreeMap<String, TargetSet>;

pub struct Submodule {
    pub stream: Stream,
    pub contents: Contents,
    /// What its items name of the library's module.
    pub imports: Names,
    /// The functions that it shares with its parent, since the stream makes no difference to them.
    pub reexports: Names,
    /// What it must hide of the earlier release's.
    pub dropped: Names,
}

/// Which stream a null stream means, and so which symbol a function calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Legacy,
    PerThread,
}

pub enum Contents {
    /// The static that holds each function's address.
    Symbols(Vec<Entry>),
    Raw(Vec<Entry>),
    Checked(Vec<Checked>),
}

/// A function as some of the targets declare it, with the symbol of the submodule's stream.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub targets: TargetSet,
    pub function: Function,
    /// Markdown.
    pub docs: String,
}

/// Adds nothing if the earlier release's submodules serve as they are.
pub fn add_raw(module: &mut Module) {
    let mut entries = Vec::new();
    for (name, definition) in module.own() {
        entries.extend(definition.functions().map(|(targets, function)| Entry {
            name: name.to_owned(),
            targets,
            function: function.clone(),
            docs: String::new(),
        }));
    }
    let dropped =
        module.dropped.iter().filter(|it| it.was_function && it.namespace == Namespace::Value);
    let dropped = collect(dropped.map(|it| (it.name.as_str(), it.targets)));
    if module.library == SHARED
        || (module.base.is_some() && entries.is_empty() && dropped.is_empty())
    {
        return;
    }
    if module.has_per_thread {
        let special: Vec<Entry> = entries.iter().filter_map(|it| per_thread(it, module)).collect();
        let plain = entries.iter().filter(|it| it.function.per_thread_symbol.is_none());
        let plain = collect(plain.map(|it| (it.name.as_str(), it.targets)));
        for contents in [Contents::Symbols(special.clone()), Contents::Raw(special)] {
            module.submodules.push(Submodule::new(Stream::PerThread, contents, &plain, &dropped));
        }
    }
    let symbols = Contents::Symbols(entries);
    module.submodules.push(Submodule::new(Stream::Legacy, symbols, &Names::new(), &dropped));
}

/// Adds nothing if the earlier release's `checked` serves as it is.
pub fn add_checked(module: &mut Module, own: Vec<Checked>, dropped: &Names) {
    if module.base.is_some() && own.is_empty() && dropped.is_empty() {
        return;
    }
    if module.has_per_thread {
        // The functions are the same: only what `raw` and `symbols` stand for differs.
        let special =
            Contents::Checked(own.iter().filter(|it| it.has_per_thread).cloned().collect());
        let plain = own.iter().filter(|it| !it.has_per_thread);
        let plain = collect(plain.map(|it| (it.name.as_str(), it.targets)));
        module.submodules.push(Submodule::new(Stream::PerThread, special, &plain, dropped));
    }
    let all = Contents::Checked(own);
    module.submodules.push(Submodule::new(Stream::Legacy, all, &Names::new(), dropped));
}

fn per_thread(entry: &Entry, module: &Module) -> Option<Entry> {
    let symbol = entry.function.per_thread_symbol.clone()?;
    let means = match &symbol.flag {
        Some(flag) => format!("by adding `{}` unless the flags choose a stream", flag.name),
        None => format!("by the symbol `{}`", symbol.name),
    };
    let plain = module.rust_names.of(&entry.name);
    let docs = format!("[`super::{plain}`] on the per-thread default stream, {means}.");
    Some(Entry { function: Function { symbol, ..entry.function.clone() }, docs, ..entry.clone() })
}

impl Module {
    /// `None` if it has no `checked`, or takes the earlier release's as it is.
    pub fn checked(&self) -> Option<&Submodule> {
        self.submodules.iter().find(|it| it.path() == "checked")
    }

    /// The symbol that a search should find the function by, unless that is an item's own name.
    pub fn search_alias(&self, name: &str, targets: TargetSet, stream: Stream) -> Option<&str> {
        let Shape::Function(function) = self.definitions.get(name)?.shapes.get(targets.first()?)?
        else {
            return None;
        };
        let per_thread =
            function.per_thread_symbol.as_ref().filter(|_| stream == Stream::PerThread);
        let symbol = &per_thread.unwrap_or(&function.symbol).name;
        // An assembler label may hold what `doc(alias)` refuses.
        let is_word = symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_other = !self.definitions.contains_key(symbol) && symbol != self.rust_names.of(name);
        (is_word && is_other && !symbol.is_empty()).then_some(symbol)
    }
}

impl Contents {
    pub fn names(&self) -> Names {
        match self {
            Self::Symbols(all) | Self::Raw(all) => {
                collect(all.iter().map(|it| (&*it.name, it.targets)))
            }
            Self::Checked(all) => collect(all.iter().map(|it| (&*it.name, it.targets))),
        }
    }
}

impl Submodule {
    /// Below the library's module.
    pub fn path(&self) -> &'static str {
        match (&self.contents, self.stream) {
            (Contents::Symbols(_), Stream::Legacy) => "symbols",
            (Contents::Symbols(_), Stream::PerThread) => "symbols/per_thread",
            (Contents::Raw(_), _) => "per_thread",
            (Contents::Checked(_), Stream::Legacy) => "checked",
            (Contents::Checked(_), Stream::PerThread) => "checked/per_thread",
        }
    }

    fn new(stream: Stream, contents: Contents, reexports: &Names, dropped: &Names) -> Self {
        let imports = match &contents {
            Contents::Symbols(_) => Names::new(),
            Contents::Raw(entries) => collect(entries.iter().flat_map(|entry| {
                entry.function.signature.names().into_iter().map(|name| (name, entry.targets))
            })),
            Contents::Checked(functions) => collect(functions.iter().flat_map(|function| {
                function.imports.iter().map(|name| (name.as_str(), function.targets))
            })),
        };
        Self { stream, contents, imports, reexports: reexports.clone(), dropped: dropped.clone() }
    }
}

pub fn collect<'a>(each: impl Iterator<Item = (&'a str, TargetSet)>) -> Names {
    let mut names = Names::new();
    for (name, targets) in each {
        let known = names.entry(name.to_owned()).or_default();
        *known = *known | targets;
    }
    names
}

/// Each of `names` on the targets where `others` lacks it.
pub fn without(names: &Names, others: &Names) -> Names {
    let left = names.iter().map(|(name, &targets)| {
        (name.as_str(), targets - others.get(name).copied().unwrap_or_default())
    });
    collect(left.filter(|(_, targets)| !targets.is_empty()))
}

/// `modules` grouped by library and major release, each group oldest first and inheriting in turn.
pub fn lines<'a>(modules: impl Iterator<Item = &'a mut Module>) -> Vec<Vec<&'a mut Module>> {
    let mut lines: Vec<Vec<&mut Module>> = Vec::new();
    for module in modules.filter(|it| it.library != SHARED) {
        let is_base =
            |it: &&mut Module| it.library == module.library && Some(it.release) == module.base;
        match lines.iter_mut().find(|line| line.last().is_some_and(is_base)) {
            Some(line) => line.push(module),
            None => lines.push(vec![module]),
        }
    }
    lines
}
