//! Walks the releases and libraries of a crate, and states a fact for each public name.
//!
//! A type's fields, methods and traits are stated where it is first met. Everywhere else the one
//! fact is that it is that type.

use std::collections::{BTreeMap, HashMap};

use released::pins::{Fact, HERE, ROOT};
use rustdoc_types::{
    Crate, GenericParamDefKind, Id, Impl, Item, ItemEnum, StructKind, Type, Visibility,
};

use crate::names::{self, Names, Namespace};
use crate::spelling::Speller;

/// No stable program can name these.
const UNSTABLE_TRAITS: [&str; 4] = ["Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

/// `features` gives the order of the libraries, in which each follows those that it needs.
pub fn of(docs: &Crate, features: &[String]) -> Vec<Fact> {
    let root = names::public(docs, &docs.index[&docs.root]);
    let mut walk = Walk { docs, facts: Vec::new(), spellings: type_names(&root), homes: [].into() };
    walk.module([HERE, ROOT, HERE], &root);
    let mut at_root = walk.spellings.clone();
    // The keys of the `typed` modules are of these types.
    for (_, module) in modules(&root).filter(|(name, _)| *name == "attribute") {
        let mut types = type_names(&names::public(docs, module));
        types.retain(|id, _| !matches!(docs.index[id].inner, ItemEnum::Trait(_)));
        at_root.extend(types.into_iter().map(|(id, name)| (id, format!("attribute::{name}"))));
    }

    for (release, module) in modules(&root) {
        let mut libraries: Vec<_> = modules(&names::public(docs, module)).collect();
        libraries.sort_by_key(|(name, _)| features.iter().position(|feature| feature == name));
        let mut in_release = at_root.clone();
        for (library, module) in libraries {
            let names = names::public(docs, module);
            let own = type_names(&names);
            walk.spellings = in_release.clone().into_iter().chain(own.clone()).collect();
            walk.module([release, library, HERE], &names);
            for (id, name) in own {
                let path = format!("{library}::{name}");
                walk.homes.entry(id).or_insert(format!("{release}::{path}"));
                in_release.entry(id).or_insert(path);
            }
        }
    }
    walk.facts
}

fn modules<'a>(names: &Names<'a>) -> impl Iterator<Item = (&'a str, &'a Item)> {
    let all = names.iter().map(|((_, name), item)| (*name, *item));
    all.filter(|(_, item)| matches!(item.inner, ItemEnum::Module(_)))
}

/// One name for each type: the one that it was defined with, if that is among them.
fn type_names(names: &Names) -> HashMap<Id, String> {
    let mut chosen = HashMap::new();
    for (&(namespace, name), item) in names {
        let is_better = item.name.as_deref() == Some(name) || !chosen.contains_key(&item.id);
        if namespace == Namespace::Type && is_better {
            chosen.insert(item.id, name.to_owned());
        }
    }
    chosen
}

struct Walk<'a> {
    docs: &'a Crate,
    facts: Vec<Fact>,
    /// How the present library names each type.
    spellings: HashMap<Id, String>,
    /// Where each type of the libraries so far was first met.
    homes: HashMap<Id, String>,
}

impl Walk<'_> {
    fn module(&mut self, [release, library, module]: [&str; 3], names: &Names) {
        let mut lines = vec!["mod".to_owned()];
        // A prelude only repeats other modules' items, and the tests of the bindings show that it has them all.
        for (&(namespace, name), item) in names.iter().filter(|_| module != "prelude") {
            lines.extend(self.item(namespace, name, item));
        }
        self.facts.extend(lines.into_iter().map(|line| Fact {
            library: library.into(),
            release: release.into(),
            module: module.into(),
            line,
        }));
        for (name, inner) in modules(names).filter(|_| library != ROOT) {
            let path = if module == HERE { name.into() } else { format!("{module}::{name}") };
            self.module([release, library, &path], &names::public(self.docs, inner));
        }
    }

    fn item(&self, namespace: Namespace, name: &str, item: &Item) -> Vec<String> {
        let speller = Speller { docs: self.docs, names: &self.spellings, this: name };
        let line = match (&item.inner, namespace) {
            (ItemEnum::Module(_), _) => return Vec::new(),
            _ if is_generic(item) => format!("generic {name}"),
            (ItemEnum::Function(_), _) => function(speller, name, item),
            (ItemEnum::Constant { type_, .. }, _) => format!("const {name}: {}", speller.ty(type_)),
            (ItemEnum::Static(it), _) => format!("static {name}: {}", speller.ty(&it.type_)),
            (ItemEnum::TypeAlias(it), _) => format!("type {name} = {}", speller.ty(&it.type_)),
            (_, Namespace::Value) => match self.fields(speller, item) {
                (fields, false) => {
                    let types: Vec<_> = fields.into_iter().map(|(_, ty)| ty).collect();
                    format!("fn {name}: fn({}) -> {name}", types.join(", "))
                }
                (_, true) => return Vec::new(),
            },
            _ => match self.homes.get(&item.id).unwrap_or(&self.spellings[&item.id]) {
                home if home == name => return self.definition(speller, item),
                home => format!("type {name} = {home}"),
            },
        };
        vec![line]
    }

    /// The public fields with their types, and whether there are others.
    fn fields(&self, speller: Speller, item: &Item) -> (Vec<(String, String)>, bool) {
        let ids = match &item.inner {
            ItemEnum::Union(it) => it.fields.clone(),
            ItemEnum::Struct(it) => match &it.kind {
                StructKind::Plain { fields, .. } => fields.clone(),
                StructKind::Tuple(fields) => fields.iter().flatten().copied().collect(),
                StructKind::Unit => Vec::new(),
            },
            _ => Vec::new(),
        };
        let public = self.items(&ids).filter(|field| field.visibility == Visibility::Public);
        let fields: Vec<_> = public
            .map(|field| match &field.inner {
                ItemEnum::StructField(ty) => (field.name.clone().unwrap(), speller.ty(ty)),
                _ => unreachable!(),
            })
            .collect();
        let has_others = fields.len() < ids.len();
        (fields, has_others)
    }

    fn definition(&self, speller: Speller, item: &Item) -> Vec<String> {
        let name = speller.this;
        let (kind, impls, variants) = match &item.inner {
            ItemEnum::Struct(it) => ("struct", &it.impls, &[][..]),
            ItemEnum::Union(it) => ("union", &it.impls, &[][..]),
            ItemEnum::Enum(it) => ("enum", &it.impls, &it.variants[..]),
            _ => panic!("cannot pin {item:?}"),
        };
        let (fields, has_others) = self.fields(speller, item);
        let fields = fields.iter().map(|(name, ty)| format!("{name}: {ty}"));
        let fields: Vec<_> = fields.chain(has_others.then(|| "..".into())).collect();
        let mut lines = vec![format!("{kind} {name} {{ {} }}", fields.join(", "))];

        let mut values: Vec<_> = self.items(variants).flat_map(|it| &it.name).collect();
        let mut traits = BTreeMap::<String, Vec<String>>::new();
        for block in self.items(impls).filter(|block| !is_generic(block)) {
            let ItemEnum::Impl(block) = &block.inner else { unreachable!() };
            if block.trait_.is_some() {
                if let Some(bound) = self.bound(speller, block) {
                    traits.entry(speller.ty(&block.for_)).or_default().push(bound);
                }
                continue;
            }
            for member in self.items(&block.items).filter(|it| it.visibility == Visibility::Public)
            {
                let own_name = member.name.as_ref().unwrap();
                let path = format!("{name}::{own_name}");
                match &member.inner {
                    ItemEnum::AssocConst { type_, .. } => match speller.ty(type_) {
                        ty if ty == name => values.push(own_name),
                        ty => lines.push(format!("const {path}: {ty}")),
                    },
                    _ if is_generic(member) => {}
                    _ => lines.push(function(speller, &path, member)),
                }
            }
        }
        lines.extend(values.iter().map(|value| format!("value {name}::{value}")));
        lines.extend(values.first().map(|value| format!("pattern {name}::{value}")));
        for (ty, mut bounds) in traits {
            bounds.sort();
            lines.push(format!("impl {ty}: {}", bounds.join(" + ")));
        }
        lines
    }

    /// The trait with its associated types, if users can rely on it and it is the type's own.
    fn bound(&self, speller: Speller, block: &Impl) -> Option<String> {
        let path = block.trait_.as_ref()?;
        let is_private = self.docs.index.get(&path.id).is_some_and(|item| item.crate_id == 0)
            && !self.spellings.contains_key(&path.id);
        if is_private || block.is_negative || block.blanket_impl.is_some() {
            return None;
        }
        let bindings = self.items(&block.items).filter_map(|member| {
            let ItemEnum::AssocType { type_, .. } = &member.inner else { return None };
            let ty: &Type = type_.as_ref()?;
            Some(format!("{} = {}", member.name.as_ref()?, speller.ty(ty)))
        });
        Some(speller.path(path, bindings.collect())).filter(|it| !UNSTABLE_TRAITS.contains(&&**it))
    }

    fn items(&self, ids: &[Id]) -> impl Iterator<Item = &Item> {
        ids.iter().map(|id| &self.docs.index[id])
    }
}

/// Whether it is a trait, or has a type parameter other than an `impl Trait`.
fn is_generic(item: &Item) -> bool {
    let generics = match &item.inner {
        ItemEnum::Function(function) => &function.generics,
        ItemEnum::Impl(block) => &block.generics,
        ItemEnum::Struct(record) => &record.generics,
        other => return matches!(other, ItemEnum::Trait(_)),
    };
    let mut kinds = generics.params.iter().map(|param| &param.kind);
    kinds.any(|kind| matches!(kind, GenericParamDefKind::Type { is_synthetic: false, .. }))
}

fn function(speller: Speller, path: &str, item: &Item) -> String {
    let ItemEnum::Function(it) = &item.inner else { panic!("cannot pin {item:?}") };
    let kind = if it.header.is_const { "const fn" } else { "fn" };
    format!("{kind} {path}: {}", speller.signature(&it.header, &it.sig))
}
