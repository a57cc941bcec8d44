//! Tells how each struct is passed between a program of one release and a library of another, and
//! so whether its size matters. The diff and the guards both judge by this.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::catalog::Catalog;
use super::counterparts::{Exports, items_by_name};
use crate::model::{Item, Member, Scope, ScopedType, Signature, Type};

/// The structs that two releases of one library have in the same places, on one target.
pub struct Passing<'a> {
    structs: IndexMap<StructNames<'a>, Struct<'a>, FxBuildHasher>,
}

/// A struct may be renamed as it grows, so it has a name on each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructNames<'a> {
    /// The library that declares ours.
    pub library: &'a str,
    pub left: &'a str,
    pub right: &'a str,
}

impl StructNames<'_> {
    /// Whether the annotations say that the library `user` is told the struct's size by its caller.
    pub(super) fn is_resizable(self, catalog: &Catalog, user: &str) -> bool {
        [user, self.library].iter().any(|library| {
            catalog.annotations_of(library).why_resizable([self.left, self.right]).is_some()
        })
    }
}

/// What follows when a struct has another size or alignment on the other side.
#[derive(Debug)]
pub struct ResizedStruct<'a> {
    pub names: StructNames<'a>,
    /// The functions in which one side would read or write past the other's memory.
    pub overruns: BTreeSet<&'a str>,
    /// Whether any function is declared to pass it. If none is, it may travel as `void *`.
    pub is_passed: bool,
    /// The structs that take up the difference, if every use of it lies within one of them.
    pub absorbed_by: Option<BTreeSet<&'a str>>,
}

struct Struct<'a> {
    scopes: [Scope<'a>; 2],
    is_resized: bool,
    /// In size or in alignment.
    is_reshaped: bool,
    uses: Vec<(User<'a>, Way)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum User<'a> {
    Function(&'a str),
    /// By its index.
    Struct(usize),
    /// The typedef of a callback, which a program may cast to whatever a function takes.
    Callback,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    /// In memory of its own, whose size one side chose.
    Alone,
    /// As a member of another struct, whose size is the one that counts.
    Member,
    /// In an array within another struct, where its size says where the next one starts.
    Element,
}

type Pair<'a> = (ScopedType<'a>, ScopedType<'a>);

impl<'a> Passing<'a> {
    pub fn between(ours: Scope<'a>, theirs: Scope<'a>) -> Self {
        let mut passing = Self { structs: IndexMap::default() };
        let mut exports = Exports::of(theirs);
        let anonymous = ours.anonymous_records();
        // Most parameters are a few handles and enums, which need be looked up only once.
        let mut known = FxHashMap::default();
        let mut may_lead_on = |ty: &'a Type| match ty.pointee() {
            Type::Void | Type::Scalar(_) => false,
            ty @ Type::Named(name) => *known.entry(name).or_insert_with(|| {
                !matches!(ours.of(ty).resolve().item(), Some(Item::Enum(_) | Item::Handle { .. }))
            }),
            _ => true,
        };
        for (name, item, namesake) in items_by_name(ours, theirs) {
            match (item, namesake) {
                // Under a new symbol, the library keeps the old one for the old struct.
                (Item::Function(our), _) if our.signature.types().any(&mut may_lead_on) => {
                    let Some(their) = exports.find(&our.symbol, namesake) else { continue };
                    let types = in_signatures((ours, &our.signature), (theirs, &their.signature));
                    let types = types.filter(|((our, _), _)| may_lead_on(our.ty));
                    passing.follow(User::Function(name), types.collect());
                }
                (Item::Typedef(our @ Type::Callback(_)), Some(Item::Typedef(their))) => {
                    let types = (ours.of(our), theirs.of(their));
                    passing.follow(User::Callback, vec![(types, Way::Alone)]);
                }
                // One that no function names may still travel as `void *`, with all that it holds.
                (Item::Record(_), Some(Item::Record(_))) if !anonymous.contains(name) => {
                    passing.add((ours, name), (theirs, name));
                }
                _ => {}
            }
        }
        let mut index = 0;
        while let Some((&names, it)) = passing.structs.get_index(index) {
            passing.follow(User::Struct(index), in_records(it.scopes, names));
            index += 1;
        }
        passing
    }

    /// `None` unless both are records.
    fn add(
        &mut self,
        (our_scope, ours): (Scope<'a>, &'a str),
        (their_scope, theirs): (Scope<'a>, &'a str),
    ) -> Option<&mut Struct<'a>> {
        let (a, b) = (our_scope.record(ours)?, their_scope.record(theirs)?);
        let names = StructNames { library: &our_scope.api.library, left: ours, right: theirs };
        Some(self.structs.entry(names).or_insert(Struct {
            scopes: [our_scope, their_scope],
            is_resized: a.size != b.size,
            is_reshaped: (a.size, a.align) != (b.size, b.align),
            uses: Vec::new(),
        }))
    }

    /// Notes each struct that the types lead to without passing through another.
    fn follow(&mut self, user: User<'a>, mut pending: Vec<(Pair<'a>, Way)>) {
        let mut seen = FxHashSet::default();
        while let Some(((ours, theirs), way)) = pending.pop() {
            let (ours, theirs) = (ours.resolve(), theirs.resolve());
            let inner = |a, b| (ours.beside(a), theirs.beside(b));
            let mut is_new = || seen.insert((&raw const *ours.ty, &raw const *theirs.ty, way));
            match (ours.ty, theirs.ty) {
                (Type::Pointer(_, a), Type::Pointer(_, b)) if is_new() => {
                    pending.push((inner(a, b), Way::Alone));
                }
                (Type::Array(a, length), Type::Array(b, _)) if is_new() => {
                    let way = match (way, length) {
                        // A flexible array lies beyond the size of its struct.
                        (Way::Alone, _) | (_, 0) => Way::Alone,
                        (_, 1) => way,
                        _ => Way::Element,
                    };
                    pending.push((inner(a, b), way));
                }
                (Type::Callback(a), Type::Callback(b)) if is_new() => {
                    pending.extend(in_signatures((ours.scope, a), (theirs.scope, b)));
                }
                (Type::Named(a), Type::Named(b)) => {
                    if let Some(it) = self.add((ours.scope, a), (theirs.scope, b)) {
                        it.uses.push((user, way));
                    }
                }
                _ => {}
            }
        }
    }

    /// Each struct whose size or alignment differs.
    pub fn resized(&self) -> impl Iterator<Item = ResizedStruct<'a>> {
        let all = self.structs.iter().enumerate().filter(|(_, (_, it))| it.is_reshaped);
        all.map(|(index, (&names, it))| {
            let alone = it.uses.iter().filter(|(_, way)| *way == Way::Alone && it.is_resized);
            ResizedStruct {
                names,
                overruns: self.functions(alone.map(|(user, _)| *user).collect()),
                is_passed: !self.functions(vec![User::Struct(index)]).is_empty(),
                absorbed_by: self.absorbers(index),
            }
        })
    }

    /// The functions that lead to these users.
    fn functions(&self, mut pending: Vec<User<'a>>) -> BTreeSet<&'a str> {
        let (mut functions, mut seen) = (BTreeSet::new(), FxHashSet::default());
        while let Some(user) = pending.pop() {
            match user {
                User::Function(name) => drop(functions.insert(name)),
                User::Struct(index) if seen.insert(index) => {
                    pending.extend(self.structs[index].uses.iter().map(|(user, _)| *user));
                }
                _ => {}
            }
        }
        functions
    }

    fn absorbers(&self, index: usize) -> Option<BTreeSet<&'a str>> {
        let (mut absorbers, mut seen, mut pending) =
            (BTreeSet::new(), FxHashSet::default(), vec![index]);
        while let Some(index) = pending.pop() {
            let uses = &self.structs[index].uses;
            if uses.is_empty() {
                return None;
            }
            for &used in uses {
                let (User::Struct(holder), Way::Member) = used else { return None };
                let (names, outer) = self.structs.get_index(holder)?;
                if !outer.is_reshaped {
                    absorbers.insert(names.right);
                } else if seen.insert(holder) {
                    pending.push(holder);
                }
            }
        }
        Some(absorbers)
    }
}

fn in_signatures<'a>(
    (ours, a): (Scope<'a>, &'a Signature),
    (theirs, b): (Scope<'a>, &'a Signature),
) -> impl Iterator<Item = (Pair<'a>, Way)> {
    let params = a.params.iter().zip(&b.params).map(|(a, b)| (&a.ty, &b.ty));
    let types = params.chain([(&a.returns, &b.returns)]);
    types.map(move |(a, b)| ((ours.of(a), theirs.of(b)), Way::Alone))
}

/// The fields that both records have: under one name, or renamed in the same place.
fn in_records<'a>([ours, theirs]: [Scope<'a>; 2], names: StructNames<'a>) -> Vec<(Pair<'a>, Way)> {
    let (a, b) = (ours.members(names.left), theirs.members(names.right));
    let by_name: FxHashMap<_, _> = b.iter().map(|member| (&member.field.name, member)).collect();
    let pairs = a.iter().filter_map(|our| {
        let is_renamed =
            |their: &&Member| their.offset == our.offset && their.field.ty.same_as(&our.field.ty);
        let their = by_name.get(&our.field.name).copied().or_else(|| b.iter().find(is_renamed))?;
        Some(((ours.of(&our.field.ty), theirs.of(&their.field.ty)), Way::Member))
    });
    pairs.collect()
}
