//! Finds the entries of a library's annotations that match nothing in its headers.

use std::collections::BTreeSet;
use std::fmt;

use wildmatch::WildMatch;

use super::Annotations;
use super::roles::Roles;
use crate::common::suggest;
use crate::model::{Api, Item, Scalar};

/// An entry that does nothing.
#[derive(Debug)]
pub struct Stray {
    table: &'static str,
    /// The name or pattern in the entry that matches nothing.
    name: String,
    /// What that should have been.
    kind: &'static str,
    nearest: Option<String>,
}

/// Everything of one kind that any release declares.
struct Names<'a> {
    kind: &'static str,
    all: BTreeSet<&'a str>,
}

struct Items<'a>(Vec<(&'a str, &'a Item)>);

struct Strays<'a> {
    is_chosen: &'a dyn Fn(&str, &str) -> bool,
    all: Vec<Stray>,
}

/// `apis` are the library in any number of releases. One match in one of them is enough.
/// `is_chosen` tells, by table and key, which entries to look at.
pub fn unused_entries(
    notes: &Annotations,
    apis: &[&Api],
    is_chosen: impl Fn(&str, &str) -> bool,
) -> Vec<Stray> {
    let all = apis.iter().flat_map(|api| &api.items);
    let all = all.flat_map(|(name, variants)| variants.values().map(move |it| (name.as_str(), it)));
    let items = Items(all.collect());
    let enums = items.named("enum", |it| matches!(it, Item::Enum(_)));
    let constants = items.named("constant", |it| matches!(it, Item::Constant(_)));
    let functions = items.named("function", |it| matches!(it, Item::Function(_)));
    let skipped = items.named("declaration", |it| matches!(it, Item::Skipped { .. }));
    let records = items.named("struct", |it| matches!(it, Item::Record(_) | Item::Import { .. }));
    let typedefs =
        items.named("typedef of an integer or `void *`", |it| matches!(it, Item::Typedef(_)));
    let mut values = items.members("constant or enumerator", |_, it| matches!(it, Item::Enum(_)));
    values.all.extend(&constants.all);
    let status = notes.status_type();
    let codes = items.members("status code", |name, _| Some(name) == status);

    let mut found = Strays { is_chosen: &is_chosen, all: Vec::new() };
    found.keys("handles", notes.handles.keys(), &typedefs);
    found.keys("addresses", notes.addresses.keys(), &typedefs);
    found.keys("flags", notes.flags.keys(), &enums);
    found.keys("not_flags", notes.not_flags.keys(), &enums);
    found.keys("counters", notes.counters.keys(), &values);
    found.keys("not_exported", notes.not_exported.keys(), &functions);
    found.keys("resizable", notes.resizable.keys(), &records);
    found.patterns("exported_inlines", notes.exported_inlines.keys(), &functions);
    found.patterns("skipped", notes.skipped.keys(), &skipped);
    found.patterns("constant_types", notes.constant_types.keys(), &constants);
    for (table, groups) in [("groups", &notes.groups), ("safety", &notes.safety)] {
        for (key, pattern) in groups.patterns().filter(|(key, _)| is_chosen(table, key)) {
            if !functions.all.iter().any(|name| pattern.matches(name)) {
                found.name(table, key, &pattern.pattern(), &functions);
            }
        }
    }
    let types = items.named("type", Item::is_type);
    for (key, entry) in &notes.constant_types {
        if Scalar::from_rust_name(&entry.ty).is_none() {
            found.name("constant_types", key, &entry.ty, &types);
        }
    }
    // A misspelt status type is one fault, and not one for each code.
    if status.is_none_or(|status| enums.all.contains(status)) {
        found.keys("codes", notes.codes.keys(), &codes);
        found.keys("summaries", notes.summaries.keys(), &functions);
    }
    if let Some(status) = &notes.status {
        found.name("status", "type", &status.ty, &enums);
        status.too_small.iter().for_each(|it| found.name("status", "too_small", it, &codes));
        status.text_macro.iter().for_each(|it| found.name("status", "text_macro", it, &skipped));
        if let Some(wrapper) = &status.wrapper {
            let fields = items.members("field", |name, _| name == wrapper.ty);
            let names = [&wrapper.ty, &wrapper.code, &wrapper.detail, &wrapper.detail_when];
            for (name, among) in names.into_iter().zip([&records, &fields, &fields, &codes]) {
                found.name("status", "wrapper", name, among);
            }
        }
    }
    if let Some(rule) = &notes.versioned_structs {
        let fields = items.members("field", |_, it| matches!(it, Item::Record(_)));
        found.name("versioned_structs", "field", &rule.field, &fields);
        if rule.constants.is_empty() && !records.all.iter().any(|it| it.ends_with(&rule.suffix)) {
            found.name("versioned_structs", "suffix", &format!("*{}", rule.suffix), &records);
        }
        for (record, constant) in &rule.constants {
            found.name("versioned_structs", "constants", record, &records);
            found.name("versioned_structs", "constants", constant, &constants);
        }
    }
    found.quirks(notes, &items, [&functions, &constants, &values]);
    found.roles(notes, &items, &functions);
    found.all
}

impl<'a> Items<'a> {
    fn named(&self, kind: &'static str, is: fn(&Item) -> bool) -> Names<'a> {
        Names { kind, all: self.0.iter().filter(|(_, it)| is(it)).map(|(name, _)| *name).collect() }
    }

    /// The enumerators, fields and parameters of the chosen items.
    fn members(&self, kind: &'static str, of: impl Fn(&str, &Item) -> bool) -> Names<'a> {
        let mut all = BTreeSet::new();
        for (_, item) in self.0.iter().filter(|(name, item)| of(name, item)) {
            match item {
                Item::Enum(it) => all.extend(it.enumerators.iter().map(|it| it.name.as_str())),
                Item::Record(it) => all.extend(it.fields.iter().map(|it| it.name.as_str())),
                Item::Function(function) => {
                    all.extend(function.signature.params.iter().map(|param| param.name.as_str()));
                }
                _ => {}
            }
        }
        Names { kind, all }
    }
}

type Keys<'a, T> = std::collections::btree_map::Keys<'a, String, T>;

impl Strays<'_> {
    fn name(&mut self, table: &'static str, key: &str, name: &str, among: &Names) {
        if (self.is_chosen)(table, key) && !among.all.contains(name) {
            let nearest = suggest::nearest(name, among.all.iter().copied());
            let nearest = nearest.first().map(ToString::to_string);
            self.all.push(Stray { table, name: name.into(), kind: among.kind, nearest });
        }
    }

    fn keys<T>(&mut self, table: &'static str, keys: Keys<T>, among: &Names) {
        keys.for_each(|key| self.name(table, key, key, among));
    }

    fn patterns<T>(&mut self, table: &'static str, keys: Keys<T>, among: &Names) {
        let is_chosen = self.is_chosen;
        for key in keys.filter(|key| is_chosen(table, key)) {
            let pattern = WildMatch::new(key);
            if !among.all.iter().any(|name| pattern.matches(name)) {
                self.name(table, key, key, among);
            }
        }
    }

    fn quirks(
        &mut self,
        notes: &Annotations,
        items: &Items,
        [functions, constants, values]: [&Names; 3],
    ) {
        let types = items.named("struct", Item::is_type);
        self.keys("resized_builds", notes.resized_builds.keys(), &types);
        for (key, builds) in &notes.resized_builds {
            for function in builds.instead.keys().chain([&builds.told_by]) {
                self.name("resized_builds", key, function, functions);
            }
        }
        self.patterns("ids", notes.ids.keys(), constants);
        for (key, ids) in &notes.ids {
            self.name(
                "ids",
                key,
                &ids.ty,
                &items.named("struct", |it| matches!(it, Item::Record(_))),
            );
            self.name("ids", key, &ids.field, &items.members("field", |name, _| name == ids.ty));
            ids.builds.iter().for_each(|builds| self.name("ids", key, &builds.told_by, functions));
        }
        self.keys("per_thread_flags", notes.per_thread_flags.keys(), functions);
        for (key, entry) in &notes.per_thread_flags {
            for flag in entry.unless.iter().chain([&entry.flag]) {
                self.name("per_thread_flags", key, flag, values);
            }
            if functions.all.contains(key.as_str()) {
                let params = items.members("parameter", |name, _| name == key);
                self.name("per_thread_flags", key, &entry.param, &params);
            }
        }
    }

    fn roles(&mut self, notes: &Annotations, items: &Items, functions: &Names) {
        let is_chosen = self.is_chosen;
        for (key, entry) in notes.roles.iter().flatten().filter(|(key, _)| is_chosen("roles", key))
        {
            // An entry that cannot be read is an error where the table is used.
            let Ok(alone) = Roles::parse(&[(key.clone(), entry.clone())].into(), &notes.families)
            else {
                continue;
            };
            let is_used = items.0.iter().any(|(name, item)| {
                matches!(item, Item::Function(it) if alone.find(name, &it.signature).is_some())
            });
            if !is_used {
                let kind = if key.contains('(') { "function with those types" } else { "function" };
                self.name("roles", key, key, &Names { kind, all: functions.all.clone() });
            }
        }
        let keys = notes.roles.iter().flat_map(|table| table.keys());
        let lists = keys.flat_map(|key| key.split('$').skip(1));
        let all = lists.filter_map(|rest| rest.split([',', '{', '}', ' ']).next()).collect();
        self.keys("families", notes.families.keys(), &Names { kind: "`$list` under [roles]", all });
    }
}

impl fmt::Display for Stray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { table, name, kind, .. } = self;
        write!(f, "[{table}] `{}` matches no {kind}", name.escape_debug())?;
        self.nearest.iter().try_for_each(|nearest| write!(f, " (the nearest is `{nearest}`)"))
    }
}
