//! Finds how each struct is passed between a program of one release and a library of another, which
//! decides whether a change to its size matters. `guards.rs` and `codegen diff` both rely on this.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::catalog::Catalog;
use super::counterparts::{Exports, items_by_name};
use super::fields::FieldPairs;
use super::walk::{Likeness, Storage, TypePair, Walk};
use crate::model::{Item, Scope, Type};

/// The structs that two releases of one library use in corresponding parameters and fields, on one
/// target.
pub struct StructUses<'a> {
    structs: IndexMap<StructNames<'a>, PassedStruct<'a>, FxBuildHasher>,
}

/// A struct's name in each of the two releases. A struct may be renamed when it grows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StructNames<'a> {
    /// The library that declares the left struct.
    pub library: &'a str,
    pub left: &'a str,
    pub right: &'a str,
}

/// A struct whose size or alignment differs between the two releases.
pub struct ResizedStruct<'a> {
    pub names: StructNames<'a>,
    /// The functions in which the program or the library would access memory past the end of the
    /// struct.
    pub overruns: BTreeSet<&'a str>,
    /// Whether any function's signature refers to the struct, directly or not. If none does, the
    /// struct may still be passed as `void *`.
    pub is_passed: bool,
    /// If the struct is only used as a field of records that kept their size, those records.
    pub absorbed_by: Option<BTreeSet<&'a str>>,
}

struct PassedStruct<'a> {
    scopes: [Scope<'a>; 2],
    size_differs: bool,
    size_or_alignment_differs: bool,
    uses: Vec<(Referrer<'a>, Storage)>,
}

/// A declaration that refers to a struct.
#[derive(Clone, Copy)]
enum Referrer<'a> {
    Function(&'a str),
    /// An index into [`StructUses::structs`].
    Struct(usize),
    /// The typedef of a callback, which a program may cast to whatever type a function takes.
    Callback,
}

impl<'a> StructNames<'a> {
    pub(super) fn of(TypePair { left, right, .. }: TypePair<'a>) -> Self {
        let library = &left.scope.api.library;
        let [left, right] = [left, right].map(|ty| ty.name().unwrap_or_default());
        Self { library, left, right }
    }

    /// Whether the annotation `[resizable]` says that the library `callee` accepts either size.
    pub(super) fn is_resizable(self, catalog: &Catalog, callee: &str) -> bool {
        [callee, self.library].iter().any(|library| {
            catalog.annotations_of(library).why_resizable([self.left, self.right]).is_some()
        })
    }
}

impl<'a> StructUses<'a> {
    pub fn between(left: Scope<'a>, right: Scope<'a>) -> Self {
        let mut uses = Self { structs: IndexMap::default() };
        let mut exports = Exports::of(right);
        let anonymous = left.anonymous_records();
        // Most parameters are one of a few handles and enums, so each name is resolved only once.
        let mut by_name = FxHashMap::default();
        let mut may_lead_to_struct = |ty: &'a Type| match ty.pointee() {
            Type::Void | Type::Scalar(_) => false,
            ty @ Type::Named(name) => *by_name.entry(name).or_insert_with(|| {
                !matches!(left.of(ty).resolve().item(), Some(Item::Enum(_) | Item::Handle { .. }))
            }),
            _ => true,
        };
        for (name, item, right_item) in items_by_name(left, right) {
            match (item, right_item) {
                // Functions are paired by symbol. If a function gets a new symbol, the library
                // keeps the old symbol for the old struct.
                (Item::Function(own), _) if own.signature.types().any(&mut may_lead_to_struct) => {
                    let Some(other) = exports.find(&own.symbol, right_item) else { continue };
                    let types =
                        TypePair::in_signatures((left, &own.signature), (right, &other.signature));
                    let types = types.filter(|pair| may_lead_to_struct(pair.left.ty));
                    uses.add_uses(Referrer::Function(name), Walk::new(types));
                }
                (Item::Typedef(own @ Type::Callback(_)), Some(Item::Typedef(other))) => {
                    let types = TypePair::alone(left.of(own), right.of(other));
                    uses.add_uses(Referrer::Callback, Walk::new([types]));
                }
                // A struct that no function names may still be passed as `void *`.
                (Item::Record(_), Some(Item::Record(_))) if !anonymous.contains(name) => {
                    let names = StructNames { library: &left.api.library, left: name, right: name };
                    uses.add(names, [left, right]);
                }
                _ => {}
            }
        }
        let mut index = 0;
        while let Some((names, passed)) = uses.structs.get_index(index) {
            let [left, right] = passed.scopes;
            let fields = FieldPairs::new((left, names.left), (right, names.right));
            let types = fields.iter().filter(|(left, _)| may_lead_to_struct(&left.field.ty));
            let types = types.map(|(left, right)| fields.types(left, right));
            uses.add_uses(Referrer::Struct(index), Walk::new(types));
            index += 1;
        }
        uses
    }

    fn add(&mut self, names: StructNames<'a>, scopes: [Scope<'a>; 2]) -> &mut PassedStruct<'a> {
        self.structs.entry(names).or_insert_with(|| {
            let [left, right] = [scopes[0].record(names.left), scopes[1].record(names.right)]
                .map(|record| record.map_or((0, 0), |record| (record.size, record.align)));
            let (size_differs, size_or_alignment_differs) = (left.0 != right.0, left != right);
            PassedStruct { scopes, size_differs, size_or_alignment_differs, uses: Vec::new() }
        })
    }

    /// Records a use of each struct that the walk finds. It does not enter their fields.
    fn add_uses(&mut self, referrer: Referrer<'a>, mut walk: Walk<'a>) {
        while let Some(pair) = walk.pop() {
            if let Likeness::Records(pair) = walk.compare(pair) {
                let passed = self.add(StructNames::of(pair), [pair.left.scope, pair.right.scope]);
                passed.uses.push((referrer, pair.storage));
            }
        }
    }

    pub fn resized(&self) -> impl Iterator<Item = ResizedStruct<'a>> {
        (self.structs.iter().enumerate())
            .filter(|(_, (_, passed))| passed.size_or_alignment_differs)
            .map(|(index, (&names, passed))| {
                let overrun = (passed.uses.iter())
                    .filter(|(_, storage)| *storage == Storage::Alone && passed.size_differs);
                ResizedStruct {
                    names,
                    overruns: self.functions(overrun.map(|(referrer, _)| *referrer).collect()),
                    is_passed: !self.functions(vec![Referrer::Struct(index)]).is_empty(),
                    absorbed_by: self.absorbers(index),
                }
            })
    }

    /// The functions in `pending`, and those that refer to a struct in `pending`, directly or not.
    fn functions(&self, mut pending: Vec<Referrer<'a>>) -> BTreeSet<&'a str> {
        let (mut functions, mut seen) = (BTreeSet::new(), FxHashSet::default());
        while let Some(referrer) = pending.pop() {
            match referrer {
                Referrer::Function(name) => _ = functions.insert(name),
                Referrer::Struct(index) if seen.insert(index) => {
                    pending.extend(self.structs[index].uses.iter().map(|(referrer, _)| *referrer));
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
                let (Referrer::Struct(outer_index), Storage::Field) = used else { return None };
                let (names, outer) = self.structs.get_index(outer_index)?;
                if !outer.size_or_alignment_differs {
                    absorbers.insert(names.right);
                } else if seen.insert(outer_index) {
                    pending.push(outer_index);
                }
            }
        }
        Some(absorbers)
    }
}
