//! Spells the Rust type that the crate promises for a C type. This states the naming rules a second
//! time, on the compiler's types, and shares no code with the generator.

use std::collections::{BTreeMap, HashMap};

use super::dwarf::{Id, Member, Node, Number, Types, VOID};
use super::view::{Sort, View};

pub struct Spelling<'a> {
    view: &'a View<'a>,
    types: &'a Types,
    /// Each struct, union and enum that the module has a name for.
    pub named: BTreeMap<Id, Named>,
    /// By undefined struct: the typedef that points to it.
    pub handles: BTreeMap<Id, &'a str>,
    /// By typedef: the annotated handle that it is, and the type inside.
    pub newtypes: HashMap<&'a str, (&'a str, Id)>,
}

#[derive(Clone)]
pub struct Named {
    pub rust: String,
    /// C has no way to name the type of an anonymous member.
    pub c: Option<String>,
}

/// A name as Rust code writes it.
pub fn identifier(name: &str) -> String {
    let is_keyword = name == "gen" || syn::parse_str::<syn::Ident>(name).is_err();
    if is_keyword { format!("{name}_") } else { name.to_owned() }
}

/// The members that have storage of their own, under their Rust names.
pub fn fields(members: &[Member]) -> impl Iterator<Item = (String, &Member)> {
    let mut anonymous = ["anon".to_owned()].into_iter().chain((2..).map(|n| format!("anon{n}")));
    members.iter().filter_map(move |member| match (&member.name, member.width) {
        (Some(name), _) => Some((name.clone(), member)),
        (None, None) => Some((anonymous.next()?, member)),
        (None, Some(_)) => None,
    })
}

impl<'a> Spelling<'a> {
    pub fn new(view: &'a View) -> Self {
        let types = &view.object.types;
        let (named, handles, newtypes) = Default::default();
        let mut this = Self { view, types, named, handles, newtypes };
        // The first typedef names a type, and clang does not list them in the header's order.
        let mut typedefs = Vec::from_iter(types.typedefs().filter(|(name, ..)| view.is_type(name)));
        typedefs.sort_by_cached_key(|(name, ..)| view.text.rank(name));
        for (name, _, to) in typedefs {
            this.learn_typedef(name, to);
        }
        for (&id, node) in &types.nodes {
            let (keyword, tag) = match node {
                Node::Record { tag: Some(tag), is_union: true, .. } => ("union", tag),
                Node::Record { tag: Some(tag), .. } => ("struct", tag),
                Node::Enum { tag: Some(tag), .. } => ("enum", tag),
                _ => continue,
            };
            let mut names = [format!("{tag}_tag"), tag.clone()].into_iter();
            if let Some(rust) = names.find(|name| view.is_type(name)) {
                this.named.entry(id).or_insert(Named { rust, c: Some(format!("{keyword} {tag}")) });
            }
        }
        for (name, _, to) in types.typedefs() {
            this.learn_inner(to, format!("{name}_inner"), Some(format!("(*({name} *)0)")));
        }
        for (id, Named { rust, c }) in this.named.clone() {
            this.learn_members(id, &rust, c.map(|c| format!("(*({c} *)0)")));
        }
        this
    }

    fn learn_typedef(&mut self, name: &'a str, to: Id) {
        let types = self.types;
        if self.view.annotations.values().any(|it| it.handles.contains_key(name)) {
            // `typedef H_v2 H` makes one handle with two names.
            let (other, inner) = match &types[to] {
                Node::Alias(Some(other), inner) if other.starts_with(name) => (&**other, *inner),
                _ => (name, to),
            };
            self.newtypes.extend([(name, (name, inner)), (other, (name, inner))]);
        }
        match types[types.bare(to)] {
            Node::Record { .. } | Node::Enum { .. } => {
                let named = Named { rust: name.to_owned(), c: Some(name.to_owned()) };
                self.named.entry(types.bare(to)).or_insert(named);
            }
            Node::Pointer(to)
                if matches!(types[types.bare(to)], Node::Record { size: None, .. }) =>
            {
                self.handles.entry(types.bare(to)).or_insert(name);
            }
            _ => {}
        }
    }

    /// `value` is a C expression through which the record's members are reached.
    fn learn_members(&mut self, id: Id, parent: &str, value: Option<String>) {
        let Node::Record { members, .. } = &self.types[id] else { return };
        for (field, member) in fields(members) {
            let rust = format!("{parent}_{field}");
            if member.name.is_some() {
                self.learn_inner(member.ty, rust, value.as_ref().map(|it| format!("{it}.{field}")));
            } else if !self.named.contains_key(&self.types.bare(member.ty)) {
                self.learn_members(self.types.bare(member.ty), &rust, value.clone());
                self.named.insert(self.types.bare(member.ty), Named { rust, c: None });
            }
        }
    }

    /// Names the nameless type, if any, that `value` is or leads to.
    fn learn_inner(&mut self, id: Id, rust: String, value: Option<String>) {
        match &self.types[id] {
            Node::Const(to) | Node::Alias(None, to) => self.learn_inner(*to, rust, value),
            Node::Pointer(to) => self.learn_inner(*to, rust, value.map(|it| it + "[0]")),
            Node::Array(to, lengths) => {
                self.learn_inner(*to, rust, value.map(|it| it + &"[0]".repeat(lengths.len())));
            }
            Node::Record { .. } | Node::Enum { .. }
                if !self.named.contains_key(&id) && self.view.is_type(&rust) =>
            {
                let c = value.as_ref().map(|value| format!("__typeof__({value})"));
                self.named.insert(id, Named { rust: rust.clone(), c });
                self.learn_members(id, &rust, value);
            }
            _ => {}
        }
    }

    /// Typedefs are looked through, so that a wrong one cannot hide behind its own name.
    pub fn of(&self, id: Id) -> String {
        if let Some(named) = self.named.get(&id) {
            return format!("m::{}", identifier(&named.rust));
        }
        match &self.types[id] {
            Node::Void => "c_void".into(),
            Node::Number { kind: Number::Bool, .. } => "bool".into(),
            Node::Number { kind: Number::Signed, size } => format!("i{}", 8 * size),
            Node::Number { kind: Number::Unsigned, size } => format!("u{}", 8 * size),
            Node::Number { kind: Number::Float, size } => format!("f{}", 8 * size),
            Node::Alias(Some(name), to) => {
                match (name.as_str(), self.newtypes.get(name.as_str())) {
                    (_, Some((handle, _))) => format!("m::{handle}"),
                    ("size_t" | "uintptr_t", _) => "usize".into(),
                    ("ssize_t" | "ptrdiff_t" | "intptr_t", _) => "isize".into(),
                    _ => match (self.of(*to), self.view.names.get(name)) {
                        // A callback is judged in its own library, which has the types in it.
                        (ty, Some(Sort::ImportFrom(_))) if ty.starts_with("Option<") => {
                            format!("m::{name}")
                        }
                        (ty, _) => ty,
                    },
                }
            }
            Node::Alias(None, to) | Node::Const(to) => self.of(*to),
            Node::Pointer(to) => {
                let bare = self.types.bare(*to);
                match (self.handles.get(&bare), &self.types[bare]) {
                    (Some(handle), _) => format!("m::{handle}"),
                    (_, Node::Function { .. }) => self.of(bare),
                    _ if self.types.is_const(*to) => format!("*const {}", self.of(*to)),
                    _ => format!("*mut {}", self.of(*to)),
                }
            }
            Node::Array(element, lengths) => {
                lengths.iter().rfold(self.of(*element), |inner, n| format!("[{inner}; {n}]"))
            }
            Node::Function { returns, params, variadic } => {
                let (params, returns) = (self.params(params, *variadic), self.returns(*returns));
                format!("Option<unsafe extern \"C\" fn({params}) -> {returns}>")
            }
            // A system's enum that the module does not bind is passed as its integer.
            Node::Enum { integer, .. } => self.of(*integer),
            Node::Record { tag, .. } => format!("unbound::{}", tag.as_deref().unwrap_or("record")),
        }
    }

    pub fn params(&self, params: &[Id], variadic: bool) -> String {
        let params = params.iter().map(|param| self.of(*param));
        params.chain(variadic.then(|| "...".into())).collect::<Vec<_>>().join(", ")
    }

    pub fn returns(&self, id: Id) -> String {
        if self.types.bare(id) == VOID { "()".into() } else { self.of(id) }
    }

    /// The type that has this name in the module.
    pub fn find(&self, name: &str) -> Option<Id> {
        let typedef = self.types.typedefs().find(|(it, ..)| *it == name).map(|(_, id, _)| id);
        typedef.or_else(|| self.named.iter().find(|(_, it)| it.rust == name).map(|(id, _)| *id))
    }
}
