//! Tells whether a call that was written for one release means the same to a library of another.
//!
//! Only what reaches the machine code counts: not names, `const` or signs. Nor do added
//! enumerators, added members of a union, or reserved space that was put to use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalog::Catalog;
use super::passing::StructNames;
use crate::model::{
    Enum, Item, Member, RecordKind, Scalar, Scope, ScopedType, Signature, Type, is_reserved,
};

/// Compares two releases of one library on one target.
pub struct AbiCheck<'a> {
    pub caller: Scope<'a>,
    pub callee: Scope<'a>,
    catalog: &'a Catalog<'a>,
    /// The pairs of enums and records that are known to agree, with all that they lead to.
    sound: FxHashSet<Key>,
    /// Whether a name is the same sort of type on both sides. A few names make up most signatures.
    alike: FxHashMap<&'a str, bool>,
    /// Whether its layout and values agree too.
    same: FxHashMap<&'a str, bool>,
}

/// Two types in the same place. `is_alone` unless they are members of a struct, whose size is then
/// the one that counts.
#[derive(Clone, Copy)]
struct Pair<'a> {
    ours: ScopedType<'a>,
    theirs: ScopedType<'a>,
    is_alone: bool,
}

type Key = (*const Item, *const Item, bool);

impl<'a> AbiCheck<'a> {
    pub fn new(catalog: &'a Catalog<'a>, caller: Scope<'a>, callee: Scope<'a>) -> Self {
        let (sound, alike, same) = Default::default();
        Self { caller, callee, catalog, sound, alike, same }
    }

    /// Whether the signatures agree, whatever their structs and enums hold.
    pub fn signatures_match(&mut self, ours: &'a Signature, theirs: &'a Signature) -> bool {
        (ours.same_as(theirs) && ours.types().all(|ty| self.is_plainly_alike(ty)))
            || in_signatures((self.caller, ours), (self.callee, theirs)).and_then(named).is_some()
    }

    /// For a type that both sides spell the same. `false` if it takes a closer look.
    fn is_plainly_alike(&mut self, ty: &'a Type) -> bool {
        match ty.pointee() {
            Type::Void | Type::Scalar(_) => true,
            ty @ Type::Named(name) => *self.alike.entry(name).or_insert_with(|| {
                let (ours, theirs) = (self.caller.of(ty), self.callee.of(ty));
                named(vec![Pair { ours, theirs, is_alone: true }]).is_some()
            }),
            _ => false,
        }
    }

    /// Whether the signatures agree, and the layouts and shared enumerators that they lead to.
    pub fn layouts_match(&mut self, ours: &'a Signature, theirs: &'a Signature) -> bool {
        (ours.same_as(theirs) && ours.types().all(|ty| self.is_plainly_same(ty)))
            || in_signatures((self.caller, ours), (self.callee, theirs))
                .is_some_and(|pairs| self.agree(pairs))
    }

    /// Like [`Self::is_plainly_alike`], with all that the type leads to.
    fn is_plainly_same(&mut self, ty: &'a Type) -> bool {
        let ty @ Type::Named(name) = ty.pointee() else { return self.is_plainly_alike(ty) };
        self.same.get(name.as_str()).copied().unwrap_or_else(|| {
            let (ours, theirs) = (self.caller.of(ty), self.callee.of(ty));
            let is_same = self.agree(vec![Pair { ours, theirs, is_alone: true }]);
            self.same.insert(name, is_same);
            is_same
        })
    }

    fn agree(&mut self, pairs: Vec<Pair<'a>>) -> bool {
        let Some(mut pending) = named(pairs) else { return false };
        let mut seen = FxHashSet::default();
        while let Some(pair) = pending.pop() {
            let (Some(a), Some(b)) = (pair.ours.item(), pair.theirs.item()) else { return false };
            let key = (&raw const *a, &raw const *b, pair.is_alone);
            if self.sound.contains(&key) || !seen.insert(key) {
                continue;
            }
            let inner = match (a, b) {
                (Item::Enum(a), Item::Enum(b)) => self.numbers_agree(pair, a, b).then(Vec::new),
                _ => self.in_records(pair).and_then(named),
            };
            let Some(inner) = inner else { return false };
            pending.extend(inner);
        }
        self.sound.extend(seen);
        true
    }

    fn numbers_agree(&self, pair: Pair, ours: &Enum, theirs: &Enum) -> bool {
        let library = &pair.ours.scope.api.library;
        let values: FxHashMap<_, _> =
            theirs.enumerators.iter().map(|it| (&it.name, it.value)).collect();
        let shared = ours.enumerators.iter().filter_map(|it| Some((it, *values.get(&it.name)?)));
        let mut shared = shared.peekable();
        match shared.peek() {
            None => ours.same_numbers(theirs),
            _ => shared.all(|(it, value)| {
                it.value == value
                    || self.catalog.annotations_of(library).counters.contains_key(&it.name)
            }),
        }
    }

    /// The fields that both have, under one name or in one place. `None` if the layouts differ.
    fn in_records(&self, pair: Pair<'a>) -> Option<Vec<Pair<'a>>> {
        let Pair { ours, theirs, is_alone } = pair;
        let library = &ours.scope.api.library;
        let names = StructNames { library, left: ours.name()?, right: theirs.name()? };
        if names.is_resizable(self.catalog, &self.caller.api.library) {
            return Some(Vec::new());
        }
        if is_alone && ours.extent()?.size != theirs.extent()?.size {
            return None;
        }
        let [our_members, their_members] =
            [(ours, names.left), (theirs, names.right)].map(|(ty, name)| {
                let mut members = ty.scope.members(name);
                members.retain(|it| !is_reserved(&it.field.name));
                members
            });
        let is_overlaid = |scope: Scope, name, member: &Member| {
            let outer = scope.record(name).map(|it| it.kind);
            member.within.iter().copied().chain(outer).any(|kind| kind == RecordKind::Union)
        };
        let bytes = |ty: ScopedType<'a>, it: &Member<'a>| {
            let size = ty.beside(&it.field.ty).extent().map_or(0, |it| it.size);
            it.offset..it.offset.saturating_add(size)
        };
        let mut pairs = Vec::new();
        for our in &our_members {
            let is_replacement = |their: &&Member<'a>| {
                let (a, b) = (bytes(ours, our), bytes(theirs, their));
                a.start < b.end
                    && b.start < a.end
                    && our_members.iter().all(|it| it.field.name != their.field.name)
                    && !is_overlaid(ours.scope, names.left, our)
                    && !is_overlaid(theirs.scope, names.right, their)
            };
            let namesake = their_members.iter().find(|it| it.field.name == our.field.name);
            let Some(their) = namesake.or_else(|| their_members.iter().find(is_replacement)) else {
                continue;
            };
            if (our.offset, our.field.bits) != (their.offset, their.field.bits) {
                return None;
            }
            let (ours, theirs) = (ours.beside(&our.field.ty), theirs.beside(&their.field.ty));
            pairs.push(Pair { ours, theirs, is_alone: false });
        }
        Some(pairs)
    }
}

fn in_signatures<'a>(
    (ours, a): (Scope<'a>, &'a Signature),
    (theirs, b): (Scope<'a>, &'a Signature),
) -> Option<Vec<Pair<'a>>> {
    let pair = |(a, b)| Pair { ours: ours.of(a), theirs: theirs.of(b), is_alone: true };
    ((a.params.len(), a.variadic) == (b.params.len(), b.variadic))
        .then(|| a.types().zip(b.types()).map(pair).collect())
}

/// The enums and records that the types lead to without passing through one. `None` if two types
/// on the way are not alike.
fn named(mut pending: Vec<Pair>) -> Option<Vec<Pair>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(Pair { ours: written, theirs, is_alone }) = pending.pop() {
        let (ours, theirs) = (written.resolve(), theirs.resolve());
        let inner =
            |a, b, is_alone| Pair { ours: ours.beside(a), theirs: theirs.beside(b), is_alone };
        // Only a typedef can bring a type up a second time.
        let mut is_new = || {
            std::ptr::eq(written.ty, ours.ty)
                || seen.insert((&raw const *ours.ty, &raw const *theirs.ty))
        };
        match (ours.ty, theirs.ty) {
            (Type::Pointer(_, a), Type::Pointer(_, b)) => {
                let is_typed = ![ours.beside(a), theirs.beside(b)]
                    .iter()
                    .any(|it| *it.resolve().ty == Type::Void);
                pending.extend((is_typed && is_new()).then(|| inner(a, b, true)));
            }
            (Type::Array(a, m), Type::Array(b, n)) if m == n => {
                pending.extend(is_new().then(|| inner(a, b, is_alone || *m != 1)));
            }
            (Type::Callback(a), Type::Callback(b)) if is_new() => {
                pending.extend(in_signatures((ours.scope, a), (theirs.scope, b))?);
            }
            (Type::Callback(_), Type::Callback(_)) | (Type::Void, Type::Void) => {}
            _ => match (ours.item(), theirs.item()) {
                (Some(Item::Enum(a)), Some(Item::Enum(b))) if a.size != b.size => return None,
                (Some(Item::Enum(_)), Some(Item::Enum(_)))
                | (Some(Item::Record(_)), Some(Item::Record(_))) => {
                    found.push(Pair { ours, theirs, is_alone })
                }
                (Some(Item::Handle { tag: a }), Some(Item::Handle { tag: b })) => {
                    (a == b || ours.name() == theirs.name()).then_some(())?;
                }
                _ if class(ours) == class(theirs) => {}
                _ if [class(ours), class(theirs)].contains(&Class::Unknown) => {}
                _ => return None,
            },
        }
    }
    Some(found)
}

/// How a value travels.
#[derive(PartialEq)]
enum Class {
    Void,
    Integer(u64),
    Float(u64),
    Address,
    Record,
    Array(u64),
    /// A struct that is never defined.
    Unknown,
}

fn class(ty: ScopedType) -> Class {
    let size = ty.extent().map_or(0, |it| it.size);
    match (ty.ty, ty.item()) {
        (Type::Void, _) => Class::Void,
        (Type::Scalar(Scalar::Float | Scalar::Double), _) => Class::Float(size),
        (Type::Scalar(_), _) | (_, Some(Item::Enum(_))) => Class::Integer(size),
        (Type::Pointer(..) | Type::Callback(_), _) | (_, Some(Item::Handle { .. })) => {
            Class::Address
        }
        (Type::Array(_, length), _) => Class::Array(*length),
        (_, Some(Item::Record(_))) => Class::Record,
        _ => Class::Unknown,
    }
}
