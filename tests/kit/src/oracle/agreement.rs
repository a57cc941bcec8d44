//! Tells from two compilations' debug information whether a function means the same in both.

use std::collections::{BTreeMap, HashMap};

use super::dwarf::{Id, Node, Number, Types};
use super::view::{Function, View};

/// Compares one library in two releases.
pub struct Agreement<'a> {
    sides: [&'a View<'a>; 2],
    /// A pair that is being compared counts as agreeing, since structs point to each other.
    verdicts: HashMap<([Id; 2], bool), bool>,
}

impl<'a> Agreement<'a> {
    pub fn new(ours: &'a View, theirs: &'a View) -> Self {
        Self { sides: [ours, theirs], verdicts: HashMap::new() }
    }

    pub fn functions(&mut self, a: &Function, b: &Function) -> bool {
        let agrees =
            a.variadic == b.variadic && self.calls((a.returns, &a.params), (b.returns, &b.params));
        if !agrees {
            // Some were taken to agree on the way to the one that does not.
            self.verdicts.clear();
        }
        agrees
    }

    fn calls(&mut self, a: (Id, &[Id]), b: (Id, &[Id])) -> bool {
        let mut types = a.1.iter().zip(b.1).chain([(&a.0, &b.0)]);
        a.1.len() == b.1.len() && types.all(|(a, b)| self.types([*a, *b], true))
    }

    fn types(&mut self, ids: [Id; 2], has_own_memory: bool) -> bool {
        let [ours, theirs] = self.sides.map(|view| &view.object.types);
        let key = ([ours.bare(ids[0]), theirs.bare(ids[1])], has_own_memory);
        if let Some(&known) = self.verdicts.get(&key) {
            return known;
        }
        self.verdicts.insert(key, true);
        let is_void = |types: &Types, id| matches!(types[types.bare(id)], Node::Void);
        let agrees = match (&ours[key.0[0]], &theirs[key.0[1]]) {
            (Node::Void, Node::Void) => true,
            (&Node::Pointer(a), &Node::Pointer(b)) => {
                is_void(ours, a) || is_void(theirs, b) || self.types([a, b], true)
            }
            (Node::Array(a, m), Node::Array(b, n)) => m == n && self.types([*a, *b], true),
            (
                Node::Function { returns: a, params: p, .. },
                Node::Function { returns: b, params: q, .. },
            ) => self.calls((*a, p), (*b, q)),
            (Node::Record { size: None, tag: a, .. }, Node::Record { size: None, tag: b, .. }) => {
                a == b
            }
            (Node::Record { size: a, .. }, Node::Record { size: b, .. }) => {
                let [our_fields, their_fields] =
                    [0, 1].map(|side| fields([ours, theirs][side], key.0[side], 0));
                let mut shared =
                    our_fields.iter().filter_map(|(name, a)| Some((a, their_fields.get(name)?)));
                self.is_resizable(key.0)
                    || ((a == b || !has_own_memory)
                        && shared.all(|(a, b)| a.0 == b.0 && self.types([a.1, b.1], false)))
            }
            (
                Node::Enum { size: a, values: ours, .. },
                Node::Enum { size: b, values: theirs, .. },
            ) => {
                let theirs: HashMap<_, _> =
                    theirs.iter().map(|(name, value)| (name, value)).collect();
                let counts = |name| {
                    self.sides[0].annotations.values().any(|it| it.counters.contains_key(name))
                };
                a == b
                    && ours.iter().all(|(name, value)| {
                        theirs.get(name).is_none_or(|it| *it == value) || counts(name)
                    })
            }
            (a, b) => number(a).is_some() && number(a) == number(b),
        };
        self.verdicts.insert(key, agrees);
        agrees
    }

    fn is_resizable(&self, records: [Id; 2]) -> bool {
        let listed = |name: &str| {
            self.sides[0].annotations.values().any(|it| it.resizable.contains_key(name))
        };
        self.sides.iter().zip(records).any(|(view, record)| {
            view.object.types.typedefs().any(|(name, _, to)| to == record && listed(name))
        })
    }
}

/// Whether it is a float, and its size.
fn number(node: &Node) -> Option<(bool, u64)> {
    match *node {
        Node::Number { kind, size } => Some((kind == Number::Float, size)),
        Node::Enum { size, .. } => Some((false, size)),
        _ => None,
    }
}

/// By name, the first bit and the type of each field that holds something.
fn fields(types: &Types, record: Id, start: u64) -> BTreeMap<&str, (u64, Id)> {
    let Node::Record { members, .. } = &types[types.bare(record)] else { return BTreeMap::new() };
    let mut all = BTreeMap::new();
    for member in members {
        let bit = start + member.bit_offset;
        match member.name.as_deref() {
            None => all.append(&mut fields(types, member.ty, bit)),
            Some(name)
                if ["reserved", "pad", "oversize"]
                    .iter()
                    .any(|it| name.to_lowercase().contains(it)) => {}
            Some(name) => drop(all.insert(name, (bit, member.ty))),
        }
    }
    all
}
