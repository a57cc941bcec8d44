//! Checks whether a call that was compiled for one release means the same to another release's
//! library.
//!
//! Only what the machine code sees is compared, so names, `const` and signs may differ. A release
//! may also add enumerators or members of a union, and may start to use reserved space.

use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::fields::{FieldPairs, same_position};
use super::uses::StructNames;
use super::walk::{Likeness, Storage, TypePair, Walk, same_arity};
use crate::model::{Enum, Scope, ScopedType, Signature, Type, is_reserved};

/// Compares two releases of one library on one target.
pub struct AbiCheck<'a> {
    pub caller: Scope<'a>,
    pub callee: Scope<'a>,
    exemptions: Exemptions<'a>,
    signatures: Results<'a>,
    layouts: Results<'a>,
}

/// The cached results of one kind of check, which pay off because most signatures share a few
/// types.
#[derive(Default)]
struct Results<'a> {
    walk: Walk<'a>,
    /// For each type name that both releases use, whether its two definitions match.
    by_name: FxHashMap<&'a str, bool>,
}

/// Compares enums and records, and allows the differences that the annotations declare harmless.
#[derive(Clone, Copy)]
struct Exemptions<'a> {
    catalog: &'a Catalog<'a>,
    /// The library whose functions are called.
    library: &'a str,
}

impl<'a> AbiCheck<'a> {
    pub fn new(catalog: &'a Catalog<'a>, caller: Scope<'a>, callee: Scope<'a>) -> Self {
        let exemptions = Exemptions { catalog, library: &caller.api.library };
        let (signatures, layouts) = Default::default();
        Self { caller, callee, exemptions, signatures, layouts }
    }

    /// Whether the signatures match, without looking inside their structs and enums.
    pub fn signatures_match(&mut self, caller: &'a Signature, callee: &'a Signature) -> bool {
        self.signatures.check((self.caller, caller), (self.callee, callee), |likeness, _| {
            !matches!(likeness, Likeness::Different)
        })
    }

    /// Whether the signatures match, and so do all the structs and enums that they refer to,
    /// directly or not.
    pub fn layouts_match(&mut self, caller: &'a Signature, callee: &'a Signature) -> bool {
        let exemptions = self.exemptions;
        self.layouts.check((self.caller, caller), (self.callee, callee), |likeness, walk| {
            match likeness {
                Likeness::Enums(pair, left, right) => exemptions.enums_match(pair, left, right),
                Likeness::Records(pair) => exemptions.records_match(pair, walk),
                other => !matches!(other, Likeness::Different),
            }
        })
    }
}

impl<'a> Results<'a> {
    fn check(
        &mut self,
        left: (Scope<'a>, &'a Signature),
        right: (Scope<'a>, &'a Signature),
        accepts: impl Fn(Likeness<'a>, &mut Walk<'a>) -> bool,
    ) -> bool {
        // Most signatures are identical in both releases, so only the types that they name need
        // checking.
        let name_matches = |ty: &'a Type| match ty.pointee() {
            Type::Void | Type::Scalar(_) => true,
            ty @ Type::Named(name) => *self.by_name.entry(name).or_insert_with(|| {
                self.walk.all([TypePair::alone(left.0.of(ty), right.0.of(ty))], &accepts)
            }),
            _ => false,
        };
        (left.1.same_as(right.1) && left.1.types().all(name_matches))
            || (same_arity(left.1, right.1)
                && self.walk.all(TypePair::in_signatures(left, right), &accepts))
    }
}

impl<'a> Exemptions<'a> {
    fn enums_match(self, pair: TypePair, left: &Enum, right: &Enum) -> bool {
        let counters = &self.catalog.annotations_of(&pair.left.scope.api.library).counters;
        let right_values: FxHashMap<_, _> = right
            .enumerators
            .iter()
            .map(|enumerator| (&enumerator.name, enumerator.value))
            .collect();
        let mut shared = (left.enumerators.iter())
            .filter_map(|enumerator| Some((enumerator, *right_values.get(&enumerator.name)?)))
            .peekable();
        match shared.peek() {
            None => left.same_numbers(right),
            _ => shared.all(|(own, value)| own.value == value || counters.contains_key(&own.name)),
        }
    }

    /// Compares the sizes and offsets, and queues the types of the fields.
    fn records_match(self, pair: TypePair<'a>, walk: &mut Walk<'a>) -> bool {
        if StructNames::of(pair).is_resizable(self.catalog, self.library) {
            return true;
        }
        let size = |ty: ScopedType| ty.extent().map(|extent| extent.size);
        if pair.storage != Storage::Field && size(pair.left) != size(pair.right) {
            return false;
        }
        let fields = FieldPairs::of(pair);
        for (left, right) in fields.iter() {
            if is_reserved(&left.field.name) || is_reserved(&right.field.name) {
                continue;
            }
            if !same_position(left, right) {
                return false;
            }
            walk.extend([fields.types(left, right)]);
        }
        true
    }
}
