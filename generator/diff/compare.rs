//! Two sides of one library on one target in, their changes out; and how far apart two types are.

use std::collections::HashSet;

use super::change::{Change, Severity};
use super::side::{Side, named};
use crate::annotations::Annotations;
use crate::model::*;

pub struct Comparison<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub annotations: &'a Annotations,
    /// Types, by old and new name.
    renames: HashSet<(&'a str, &'a str)>,
}

pub fn compare(old: &Api, new: &Api, target: Target, annotations: &Annotations) -> Vec<Change> {
    let (old, new) = (Side::new(old, target), Side::new(new, target));
    let types = super::types::pair(&old, &new);
    let comparison = Comparison { old, new, annotations, renames: types.renames() };
    [comparison.types(types), comparison.values(), comparison.functions()].concat()
}

type Pending<'a> = Vec<(&'a Type, &'a Type)>;

impl<'a> Comparison<'a> {
    pub fn is_same_type(&self, old: &str, new: &str) -> bool {
        old == new || self.renames.contains(&(old, new))
    }

    /// What it breaks to put `new` where `old` was. `None` if they are the same type: whatever
    /// happened to the items that they name is reported there, once.
    pub fn type_change(&self, old: &'a Type, new: &'a Type) -> Option<Severity> {
        self.worst(vec![(old, new)])
    }

    pub fn signature_change(&self, old: &'a Signature, new: &'a Signature) -> Option<Severity> {
        let mut pending = Vec::new();
        signatures(old, new, &mut pending).or_else(|| self.worst(pending))
    }

    /// What it breaks that the type `name` is declared in another way, say as an enum and no
    /// longer as a typedef of an integer.
    pub fn form_change(&self, name: &str) -> Severity {
        let ty = Type::named(name);
        let mut pending = Vec::new();
        let outer = self.outermost(self.old.resolve(&ty), self.new.resolve(&ty), &mut pending);
        outer.max(self.worst(pending)).unwrap_or(Severity::Additive)
    }

    /// A list of work and not recursion, because structs may point to each other in circles.
    fn worst(&self, mut pending: Pending<'a>) -> Option<Severity> {
        let is_same =
            |old, new| named(old).zip(named(new)).is_some_and(|(a, b)| self.is_same_type(a, b));
        let (mut worst, mut seen) = (None, HashSet::new());
        while let Some((old, new)) = pending.pop() {
            if is_same(old, new) || !seen.insert((old as *const Type, new as *const Type)) {
                continue;
            }
            if named(old).or(named(new)).is_some() {
                let same_newtype = self.newtype(&self.old, old) == self.newtype(&self.new, new);
                worst = worst.max(Some(if same_newtype {
                    Severity::Additive
                } else {
                    Severity::Source
                }));
            }
            let (old, new) = (self.old.resolve(old), self.new.resolve(new));
            if !is_same(old, new) {
                worst = worst.max(self.outermost(old, new, &mut pending));
            }
        }
        worst
    }

    /// The annotated handle that `ty` is. The crate keeps it apart from the integer inside.
    fn newtype(&self, side: &Side<'a>, ty: &'a Type) -> Option<&'a str> {
        side.chain(ty).filter_map(named).find(|name| self.annotations.handles.contains_key(*name))
    }

    /// Judges the outer layer of two types that are not typedefs, and queues what is inside.
    fn outermost(&self, old: &'a Type, new: &'a Type, inner: &mut Pending<'a>) -> Option<Severity> {
        match (old, new) {
            (Type::Void, Type::Void) => None,
            (Type::Scalar(a), Type::Scalar(b)) if a.canonical() == b.canonical() => {
                (a != b).then_some(Severity::Additive)
            }
            (Type::Pointer(x, a), Type::Pointer(y, b)) => {
                if (**a == Type::Void) != (**b == Type::Void) {
                    return Some(Severity::Source);
                }
                inner.push((a, b));
                (x != y).then_some(Severity::Source)
            }
            (Type::Array(a, m), Type::Array(b, n)) if m == n => {
                inner.push((a, b));
                None
            }
            (Type::Callback(a), Type::Callback(b)) => signatures(a, b, inner),
            _ => Some(self.unlike(old, new, inner)),
        }
    }

    fn unlike(&self, old: &'a Type, new: &'a Type, inner: &mut Pending<'a>) -> Severity {
        let item = |side: &Side<'a>, ty| named(ty).and_then(|name| side.get(name));
        let is_integer = |ty: &Type| matches!(ty, Type::Scalar(s) if !matches!(s, Scalar::Float | Scalar::Double));
        let is_void_pointer = |ty: &Type| matches!(ty, Type::Pointer(_, to) if **to == Type::Void);
        let same_size = self.old.size_of(old) == self.new.size_of(new);
        let binaries_agree = match (item(&self.old, old), item(&self.new, new)) {
            (Some(Item::Handle { tag: a }), Some(Item::Handle { tag: b })) if a == b => {
                return Severity::Additive;
            }
            (Some(Item::Record(a)), Some(Item::Record(b))) => {
                inner.extend(a.fields.iter().zip(&b.fields).map(|(a, b)| (&a.ty, &b.ty)));
                let place = |field: &Field| (field.offset, field.bits);
                let same_places = a.fields.iter().map(place).eq(b.fields.iter().map(place));
                same_size && a.align == b.align && same_places
            }
            (Some(Item::Enum(a)), Some(Item::Enum(b))) => {
                let value = |enumerator: &Enumerator| enumerator.value;
                same_size && a.enumerators.iter().map(value).eq(b.enumerators.iter().map(value))
            }
            (Some(Item::Enum(_)), None) => same_size && is_integer(new),
            (None, Some(Item::Enum(_))) => same_size && is_integer(old),
            (Some(Item::Handle { .. }), None) => is_void_pointer(new),
            (None, Some(Item::Handle { .. })) => is_void_pointer(old),
            _ => same_size && is_integer(old) && is_integer(new),
        };
        if binaries_agree { Severity::Source } else { Severity::Abi }
    }
}

fn signatures<'a>(a: &'a Signature, b: &'a Signature, inner: &mut Pending<'a>) -> Option<Severity> {
    if a.params.len() != b.params.len() || a.variadic != b.variadic {
        return Some(Severity::Abi);
    }
    inner.extend(a.types().zip(b.types()));
    None
}
