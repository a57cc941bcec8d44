//! Finds the entries of a library's annotations that match nothing in its headers.

use std::collections::BTreeSet;
use std::fmt;

use wildmatch::WildMatch;

use super::Annotations;
use super::roles::Roles;
use crate::common::suggest;
use crate::model::{Api, Item, Scalar};

/// An entry in an annotations file that has no effect, usually because of a typo.
pub struct UnusedEntry {
    table: &'static str,
    /// The name or pattern in the entry that matches nothing.
    name: String,
    /// The kind of declaration that `name` should have matched.
    kind: &'static str,
    nearest: Option<String>,
}

/// The names of all declarations of one kind, in any release.
struct DeclaredNames<'a> {
    kind: &'static str,
    all: BTreeSet<&'a str>,
}

struct DeclaredItems<'a>(Vec<(&'a str, &'a Item)>);

struct UnusedEntries<'a> {
    is_chosen: &'a dyn Fn(&str, &str) -> bool,
    all: Vec<UnusedEntry>,
}

/// Lists the entries that match nothing in any of `apis`, which are releases of one library. Only
/// the entries for which `is_chosen(table, key)` is true are checked.
pub fn unused_entries(
    annotations: &Annotations,
    apis: &[&Api],
    is_chosen: impl Fn(&str, &str) -> bool,
) -> Vec<UnusedEntry> {
    let all = apis.iter().flat_map(|api| &api.items);
    let all =
        all.flat_map(|(name, variants)| variants.values().map(move |item| (name.as_str(), item)));
    let items = DeclaredItems(all.collect());
    let enums = items.named("enum", |item| matches!(item, Item::Enum(_)));
    let constants = items.named("constant", |item| matches!(item, Item::Constant(_)));
    let functions = items.named("function", |item| matches!(item, Item::Function(_)));
    let skipped = items.named("declaration", |item| matches!(item, Item::Skipped { .. }));
    let records =
        items.named("struct", |item| matches!(item, Item::Record(_) | Item::Import { .. }));
    let typedefs =
        items.named("typedef of an integer or `void *`", |item| matches!(item, Item::Typedef(_)));
    let mut values =
        items.members("constant or enumerator", |_, item| matches!(item, Item::Enum(_)));
    values.all.extend(&constants.all);
    let status = annotations.status_type();
    let codes = items.members("status code", |name, _| Some(name) == status);

    let mut found = UnusedEntries { is_chosen: &is_chosen, all: Vec::new() };
    found.keys("handles", annotations.handles.keys(), &typedefs);
    found.keys("addresses", annotations.addresses.keys(), &typedefs);
    found.keys("flags", annotations.flags.keys(), &enums);
    found.keys("not_flags", annotations.not_flags.keys(), &enums);
    found.keys("counters", annotations.counters.keys(), &values);
    found.keys("harmless_values", annotations.harmless_values.keys(), &values);
    found.keys("not_exported", annotations.not_exported.keys(), &functions);
    found.keys("resizable", annotations.resizable.keys(), &records);
    found.patterns("exported_inlines", annotations.exported_inlines.keys(), &functions);
    found.patterns("skipped", annotations.skipped.keys(), &skipped);
    found.patterns("constant_types", annotations.constant_types.keys(), &constants);
    for (table, groups, among) in [
        ("groups", &annotations.groups, &functions),
        ("safety", &annotations.safety, &functions),
        ("confirmed_attributes", &annotations.confirmed_attributes, &values),
    ] {
        for (key, pattern) in groups.patterns().filter(|(key, _)| is_chosen(table, key)) {
            if !among.all.iter().any(|name| pattern.matches(name)) {
                found.name(table, key, &pattern.pattern(), among);
            }
        }
    }
    let types = items.named("type", Item::is_type);
    found.patterns("attribute_functions", annotations.attribute_functions.keys(), &functions);
    found.keys("attributes", annotations.attributes.keys(), &values);
    found.keys("element_types", annotations.element_types.keys(), &values);
    found.keys("unowned", annotations.unowned.keys(), &types);
    for (handle, function) in &annotations.destructors {
        found.name("destructors", handle, handle, &types);
        found.name("destructors", handle, function, &functions);
    }
    for (key, entry) in &annotations.constant_types {
        if Scalar::from_rust_name(&entry.ty).is_none() {
            found.name("constant_types", key, &entry.ty, &types);
        }
    }
    // If the status type is misspelt, report only that, and not every one of its codes too.
    if status.is_none_or(|status| enums.all.contains(status)) {
        found.keys("codes", annotations.codes.keys(), &codes);
        found.keys("summaries", annotations.summaries.keys(), &functions);
    }
    if let Some(status) = &annotations.status {
        found.name("status", "type", &status.ty, &enums);
        status.too_small.iter().for_each(|name| found.name("status", "too_small", name, &codes));
        status
            .text_macro
            .iter()
            .for_each(|name| found.name("status", "text_macro", name, &skipped));
        if let Some(wrapper) = &status.wrapper {
            let fields = items.members("field", |name, _| name == wrapper.ty);
            let names = [&wrapper.ty, &wrapper.code, &wrapper.detail, &wrapper.detail_when];
            for (name, among) in names.into_iter().zip([&records, &fields, &fields, &codes]) {
                found.name("status", "wrapper", name, among);
            }
        }
    }
    if let Some(rule) = &annotations.versioned_structs {
        let fields = items.members("field", |_, item| matches!(item, Item::Record(_)));
        found.name("versioned_structs", "field", &rule.field, &fields);
        if rule.constants.is_empty() && !records.all.iter().any(|name| name.ends_with(&rule.suffix))
        {
            found.name("versioned_structs", "suffix", &format!("*{}", rule.suffix), &records);
        }
        for (record, constant) in &rule.constants {
            found.name("versioned_structs", "constants", record, &records);
            found.name("versioned_structs", "constants", constant, &constants);
        }
    }
    found.quirks(annotations, &items, [&functions, &constants, &values]);
    found.roles(annotations, &items, &functions);
    found.all
}

impl<'a> DeclaredItems<'a> {
    fn named(&self, kind: &'static str, is: fn(&Item) -> bool) -> DeclaredNames<'a> {
        DeclaredNames {
            kind,
            all: self.0.iter().filter(|(_, item)| is(item)).map(|(name, _)| *name).collect(),
        }
    }

    /// The enumerators, fields and parameters of the chosen items.
    fn members(&self, kind: &'static str, of: impl Fn(&str, &Item) -> bool) -> DeclaredNames<'a> {
        let mut all = BTreeSet::new();
        for (_, item) in self.0.iter().filter(|(name, item)| of(name, item)) {
            match item {
                Item::Enum(values) => {
                    all.extend(values.enumerators.iter().map(|value| &*value.name))
                }
                Item::Record(record) => all.extend(record.fields.iter().map(|field| &*field.name)),
                Item::Function(function) => {
                    all.extend(function.signature.params.iter().map(|param| param.name.as_str()));
                }
                _ => {}
            }
        }
        DeclaredNames { kind, all }
    }
}

type Keys<'a, T> = std::collections::btree_map::Keys<'a, String, T>;

impl UnusedEntries<'_> {
    fn name(&mut self, table: &'static str, key: &str, name: &str, among: &DeclaredNames) {
        if (self.is_chosen)(table, key) && !among.all.contains(name) {
            let nearest = suggest::nearest(name, among.all.iter().copied());
            let nearest = nearest.first().map(ToString::to_string);
            self.all.push(UnusedEntry { table, name: name.into(), kind: among.kind, nearest });
        }
    }

    fn keys<T>(&mut self, table: &'static str, keys: Keys<T>, among: &DeclaredNames) {
        keys.for_each(|key| self.name(table, key, key, among));
    }

    fn patterns<T>(&mut self, table: &'static str, keys: Keys<T>, among: &DeclaredNames) {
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
        annotations: &Annotations,
        items: &DeclaredItems,
        [functions, constants, values]: [&DeclaredNames; 3],
    ) {
        let types = items.named("struct", Item::is_type);
        self.keys("resized_builds", annotations.resized_builds.keys(), &types);
        for (key, builds) in &annotations.resized_builds {
            for function in builds.instead.keys().chain([&builds.told_by]) {
                self.name("resized_builds", key, function, functions);
            }
        }
        self.patterns("ids", annotations.ids.keys(), constants);
        let records = items.named("struct", |item| matches!(item, Item::Record(_)));
        for (key, ids) in &annotations.ids {
            self.name("ids", key, &ids.ty, &records);
            self.name("ids", key, &ids.field, &items.members("field", |name, _| name == ids.ty));
            ids.builds.iter().for_each(|builds| self.name("ids", key, &builds.told_by, functions));
        }
        self.keys("per_thread_flags", annotations.per_thread_flags.keys(), functions);
        for (key, entry) in &annotations.per_thread_flags {
            for flag in entry.unless.iter().chain([&entry.flag]) {
                self.name("per_thread_flags", key, flag, values);
            }
            if functions.all.contains(key.as_str()) {
                let params = items.members("parameter", |name, _| name == key);
                self.name("per_thread_flags", key, &entry.param, &params);
            }
        }
    }

    fn roles(
        &mut self,
        annotations: &Annotations,
        items: &DeclaredItems,
        functions: &DeclaredNames,
    ) {
        let is_chosen = self.is_chosen;
        for (key, entry) in
            annotations.roles.iter().flatten().filter(|(key, _)| is_chosen("roles", key))
        {
            // A `[roles]` entry that does not parse is reported as an error when the roles are
            // used.
            let Ok(alone) =
                Roles::parse(&[(key.clone(), entry.clone())].into(), &annotations.families)
            else {
                continue;
            };
            let is_used = items.0.iter().any(|(name, item)| {
                let Item::Function(function) = item else { return false };
                alone.find(name, &function.signature).is_some()
            });
            if !is_used {
                let kind = if key.contains('(') { "function with those types" } else { "function" };
                self.name("roles", key, key, &DeclaredNames { kind, all: functions.all.clone() });
            }
        }
        let keys = annotations.roles.iter().flat_map(|table| table.keys());
        let lists = keys.flat_map(|key| key.split('$').skip(1));
        let all = lists.filter_map(|rest| rest.split([',', '{', '}', ' ']).next()).collect();
        self.keys(
            "families",
            annotations.families.keys(),
            &DeclaredNames { kind: "`$list` under [roles]", all },
        );
    }
}

impl fmt::Display for UnusedEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { table, name, kind, .. } = self;
        write!(f, "[{table}] `{}` matches no {kind}", name.escape_debug())?;
        self.nearest.iter().try_for_each(|nearest| write!(f, " (the nearest is `{nearest}`)"))
    }
}
