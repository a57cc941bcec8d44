//! Compares two sides of one library on one target, and judges how far apart two types are.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::change::{Change, Severity};
use super::side::Side;
use super::sizes::Absorbers;
use crate::model::*;
use crate::project::annotations::Annotations;

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub annotations: &'a Annotations,
    /// Found only if some struct has changed size.
    pub absorbers: OnceCell<Absorbers<'a>>,
    /// Types, by old and new name.
    renames: HashSet<(&'a str, &'a str)>,
}

pub fn compare(scopes: [Scope; 2], annotations: &Annotations) -> Vec<Change> {
    let [old, new] = scopes.map(Side::new);
    let types = super::types::pair(&old, &new);
    let comparison =
        Comparison { old, new, annotations, absorbers: OnceCell::new(), renames: types.renames() };
    [comparison.types(types), comparison.values(), comparison.functions()].concat()
}

/// An old type, and the new one in its place.
type Pair<'a> = (ScopedType<'a>, ScopedType<'a>);

impl<'a> Comparison<'a> {
    pub fn is_same_type(&self, old: &str, new: &str) -> bool {
        old == new || self.renames.contains(&(old, new))
    }

    /// What it breaks to put `new` where `old` was. `None` if they are the same type: whatever
    /// happened to the items that they name is reported there, once.
    pub fn type_change(&self, old: &'a Type, new: &'a Type) -> Option<Severity> {
        self.worst(vec![(self.old.scope.of(old), self.new.scope.of(new))])
    }

    pub fn signature_change(&self, old: &'a Signature, new: &'a Signature) -> Option<Severity> {
        let mut pending = Vec::new();
        signatures((self.old.scope, old), (self.new.scope, new), &mut pending)
            .or_else(|| self.worst(pending))
    }

    /// What it breaks that the type `name` is declared in another way, say as an enum and no
    /// longer as a typedef of an integer.
    pub fn form_change(&self, name: &str) -> Severity {
        let (ty, mut pending) = (Type::named(name), Vec::new());
        let [old, new] = [&self.old, &self.new].map(|side| side.scope.of(&ty).resolve());
        outermost((old, new), &mut pending).max(self.worst(pending)).unwrap_or(Severity::Additive)
    }

    /// A list of work and not recursion, because structs may point to each other in circles.
    fn worst(&self, mut pending: Vec<Pair>) -> Option<Severity> {
        let is_same = |(old, new): Pair| {
            old.name().zip(new.name()).is_some_and(|(a, b)| self.is_same_type(a, b))
        };
        // The crate keeps an annotated handle apart from the integer inside.
        let handle = |ty: ScopedType| {
            let mut names = ty.chain().filter_map(ScopedType::name);
            names.find_map(|name| self.annotations.handles.get_key_value(name))
        };
        let (mut worst, mut seen) = (None, HashSet::new());
        while let Some((old, new)) = pending.pop() {
            if is_same((old, new)) || !seen.insert((&raw const *old.ty, &raw const *new.ty)) {
                continue;
            }
            if old.name().or(new.name()).is_some() {
                let same_handle = handle(old) == handle(new);
                worst = worst.max(Some(if same_handle {
                    Severity::Additive
                } else {
                    Severity::Source
                }));
            }
            let resolved = (old.resolve(), new.resolve());
            if !is_same(resolved) {
                worst = worst.max(outermost(resolved, &mut pending));
            }
        }
        worst
    }
}

/// Judges the outer layer of two types that are not typedefs, and queues what is inside.
fn outermost<'a>((old, new): Pair<'a>, inner: &mut Vec<Pair<'a>>) -> Option<Severity> {
    match (old.ty, new.ty) {
        (Type::Void, Type::Void) => None,
        (Type::Scalar(a), Type::Scalar(b)) if a.canonical() == b.canonical() => {
            (a != b).then_some(Severity::Additive)
        }
        (Type::Pointer(x, a), Type::Pointer(y, b)) => {
            if (**a == Type::Void) != (**b == Type::Void) {
                return Some(Severity::Source);
            }
            inner.push((old.beside(a), new.beside(b)));
            (x != y).then_some(Severity::Source)
        }
        (Type::Array(a, m), Type::Array(b, n)) if m == n => {
            inner.push((old.beside(a), new.beside(b)));
            None
        }
        (Type::Callback(a), Type::Callback(b)) => signatures((old.scope, a), (new.scope, b), inner),
        _ => Some(unlike((old, new), inner)),
    }
}

fn unlike<'a>((old, new): Pair<'a>, inner: &mut Vec<Pair<'a>>) -> Severity {
    let is_integer = |it: ScopedType| matches!(it.ty, Type::Scalar(s) if !matches!(s, Scalar::Float | Scalar::Double));
    let is_void_pointer =
        |it: ScopedType| matches!(it.ty, Type::Pointer(_, to) if **to == Type::Void);
    let same_extent = old.extent() == new.extent();
    let binaries_agree = match (old.item(), new.item()) {
        (Some(Item::Handle { tag: a }), Some(Item::Handle { tag: b })) if a == b => {
            return Severity::Additive;
        }
        (Some(Item::Record(a)), Some(Item::Record(b))) => {
            let fields = a.fields.iter().zip(&b.fields);
            inner.extend(fields.map(|(a, b)| (old.beside(&a.ty), new.beside(&b.ty))));
            let place = |field: &Field| (field.offset, field.bits);
            same_extent && a.fields.iter().map(place).eq(b.fields.iter().map(place))
        }
        (Some(Item::Enum(a)), Some(Item::Enum(b))) => same_extent && a.same_numbers(b),
        (Some(Item::Enum(_)), None) => same_extent && is_integer(new),
        (None, Some(Item::Enum(_))) => same_extent && is_integer(old),
        (Some(Item::Handle { .. }), None) => is_void_pointer(new),
        (None, Some(Item::Handle { .. })) => is_void_pointer(old),
        _ => same_extent && is_integer(old) && is_integer(new),
    };
    if binaries_agree { Severity::Source } else { Severity::Abi }
}

fn signatures<'a>(
    (old, a): (Scope<'a>, &'a Signature),
    (new, b): (Scope<'a>, &'a Signature),
    inner: &mut Vec<Pair<'a>>,
) -> Option<Severity> {
    if a.params.len() != b.params.len() || a.variadic != b.variadic {
        return Some(Severity::Abi);
    }
    inner.extend(a.types().zip(b.types()).map(|(a, b)| (old.of(a), new.of(b))));
    None
}
