//! Walks two types side by side, and says how they differ at each level.
//!
//! The walk follows typedefs, pointers, arrays and callbacks. It stops at an enum or a record, and
//! the calling code decides whether to continue into the fields that `FieldPairs` pairs. It keeps a
//! work list and does not recurse, because structs may point to each other in a cycle.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::model::{Enum, Item, Scope, ScopedType, Signature, Type};

/// The types that two releases give to one parameter, field or typedef. `left` is from the calling
/// release or, in a diff, from the older one.
#[derive(Clone, Copy)]
pub struct TypePair<'a> {
    pub left: ScopedType<'a>,
    pub right: ScopedType<'a>,
    pub storage: Storage,
    /// Whether two pointers point to these types, so that `void` may stand for any other type.
    is_pointee: bool,
}

/// Where a value is stored, which decides whether its size matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    /// The value is not inside a record, so either the program or the library chose the size of its
    /// memory.
    Alone,
    /// The value is a field of a record, so only the size of that record matters.
    Field,
    /// The value is in an array inside a record, where its size decides where the next element
    /// starts.
    Element,
}

/// How the outermost levels of two types compare.
pub enum Likeness<'a> {
    /// The types are equal, or this walk has already compared them.
    Equal,
    /// One type has two names, such as `int` and `int32_t`.
    Renamed,
    /// The types differ only in ways that machine code does not see, such as `const` or the sign.
    SameBits,
    /// Both types name the same struct, but one release does not define it.
    Undefined,
    Different,
    /// Two enums of the same size, with the pair of types that names them.
    Enums(TypePair<'a>, &'a Enum, &'a Enum),
    /// Two records, as the pair of types that names them.
    Records(TypePair<'a>),
}

#[derive(Default)]
pub struct Walk<'a> {
    pending: Vec<TypePair<'a>>,
    /// The addresses of the definitions that have been compared.
    visited: IndexSet<(usize, usize, Storage), FxBuildHasher>,
}

impl<'a> TypePair<'a> {
    pub fn alone(left: ScopedType<'a>, right: ScopedType<'a>) -> Self {
        Self::new(left, right, Storage::Alone)
    }

    pub fn new(left: ScopedType<'a>, right: ScopedType<'a>, storage: Storage) -> Self {
        Self { left, right, storage, is_pointee: false }
    }

    pub fn resolve(self) -> Self {
        Self { left: self.left.resolve(), right: self.right.resolve(), ..self }
    }

    /// The parameters that both signatures have, by position, and the return types.
    pub fn in_signatures(
        (left_scope, left): (Scope<'a>, &'a Signature),
        (right_scope, right): (Scope<'a>, &'a Signature),
    ) -> impl Iterator<Item = Self> {
        (left.params.iter().zip(&right.params).map(|(left, right)| (&left.ty, &right.ty)))
            .chain([(&left.returns, &right.returns)])
            .map(move |(left, right)| Self::alone(left_scope.of(left), right_scope.of(right)))
    }
}

pub fn same_arity(left: &Signature, right: &Signature) -> bool {
    (left.params.len(), left.variadic) == (right.params.len(), right.variadic)
}

impl<'a> Walk<'a> {
    pub fn new(pairs: impl IntoIterator<Item = TypePair<'a>>) -> Self {
        Self { pending: pairs.into_iter().collect(), visited: IndexSet::default() }
    }

    pub fn extend(&mut self, pairs: impl IntoIterator<Item = TypePair<'a>>) {
        self.pending.extend(pairs);
    }

    /// The next pair, with its typedefs still unresolved. Pass it to [`Self::compare`], or drop it
    /// to skip it.
    pub fn pop(&mut self) -> Option<TypePair<'a>> {
        self.pending.pop()
    }

    /// Walks from `pairs` until `accepts` rejects a level. A walk that succeeds is remembered, so a
    /// later call with the same `accepts` skips the types that it covered.
    pub fn all(
        &mut self,
        pairs: impl IntoIterator<Item = TypePair<'a>>,
        mut accepts: impl FnMut(Likeness<'a>, &mut Self) -> bool,
    ) -> bool {
        let accepted = self.visited.len();
        self.extend(pairs);
        while let Some(pair) = self.pop() {
            if !accepts(self.compare(pair), self) {
                self.pending.clear();
                self.visited.truncate(accepted);
                return false;
            }
        }
        true
    }

    /// Compares the outermost level of the two types, and queues the levels inside it.
    pub fn compare(&mut self, written: TypePair<'a>) -> Likeness<'a> {
        let pair @ TypePair { left, right, storage, is_pointee } = written.resolve();
        if is_pointee && matches!(left.ty, Type::Void) != matches!(right.ty, Type::Void) {
            return Likeness::SameBits;
        }
        let items = (left.item(), right.item());
        // Only a named type can lead to the same type a second time.
        if let Type::Named(_) = written.left.ty {
            let key = (address(left, items.0), address(right, items.1), storage);
            if !self.visited.insert(key) {
                return Likeness::Equal;
            }
        }
        let inner = |a, b, storage| TypePair::new(left.beside(a), right.beside(b), storage);
        let equal_if = |is_equal| if is_equal { Likeness::Equal } else { Likeness::Different };
        match (left.ty, right.ty, items) {
            (Type::Void, Type::Void, _) => Likeness::Equal,
            (Type::Scalar(a), Type::Scalar(b), _) if a == b => Likeness::Equal,
            (Type::Scalar(a), Type::Scalar(b), _) if a.canonical() == b.canonical() => {
                Likeness::Renamed
            }
            (Type::Pointer(left_access, a), Type::Pointer(right_access, b), _) => {
                self.pending.push(TypePair { is_pointee: true, ..inner(a, b, Storage::Alone) });
                if left_access == right_access { Likeness::Equal } else { Likeness::SameBits }
            }
            (Type::Array(a, length), Type::Array(b, right_length), _) => {
                let storage = match (storage, length) {
                    // A flexible array member lies beyond the end of its struct.
                    (Storage::Alone, _) | (_, 0) => Storage::Alone,
                    (_, 1) => storage,
                    _ => Storage::Element,
                };
                self.pending.push(inner(a, b, storage));
                equal_if(length == right_length)
            }
            (Type::Callback(a), Type::Callback(b), _) => {
                self.extend(TypePair::in_signatures((left.scope, a), (right.scope, b)));
                equal_if(same_arity(a, b))
            }
            (.., (Some(Item::Record(_)), Some(Item::Record(_)))) => Likeness::Records(pair),
            (.., (Some(Item::Enum(a)), Some(Item::Enum(b)))) if a.size == b.size => {
                Likeness::Enums(pair, a, b)
            }
            (.., (Some(Item::Handle { tag: a }), Some(Item::Handle { tag: b }))) => {
                let is_same = a == b || left.name() == right.name();
                if is_same { Likeness::Renamed } else { Likeness::Different }
            }
            _ => compare_kinds(left, right),
        }
    }
}

/// Compares two resolved types that are of different kinds, or that have no definition.
fn compare_kinds<'a>(left: ScopedType, right: ScopedType) -> Likeness<'a> {
    let either_way =
        |test: fn(ScopedType, ScopedType) -> bool| test(left, right) || test(right, left);
    let is_handle_as_void = either_way(|handle, other| {
        matches!(handle.item(), Some(Item::Handle { .. })) && is_void_pointer(other)
    });
    let is_same_struct = either_way(|undefined, other| match (undefined.item(), other.ty) {
        (Some(Item::Handle { tag }), Type::Pointer(_, to)) => {
            other.beside(to).resolve().item().and_then(Item::tag) == Some(tag)
        }
        (Some(Item::Opaque { tag }), _) if other.item().and_then(Item::tag) == Some(tag) => true,
        _ => undefined.extent().is_none() && undefined.name().is_some() && undefined.ty == other.ty,
    });
    if is_handle_as_void
        || (left.is_integer() && right.is_integer() && left.extent() == right.extent())
    {
        Likeness::SameBits
    } else if is_same_struct {
        Likeness::Undefined
    } else {
        Likeness::Different
    }
}

fn address(ty: ScopedType, item: Option<&Item>) -> usize {
    item.map_or(std::ptr::from_ref(ty.ty).addr(), |item| std::ptr::from_ref(item).addr())
}

fn is_void_pointer(ty: ScopedType) -> bool {
    matches!(ty.ty, Type::Pointer(_, to) if *ty.beside(to).resolve().ty == Type::Void)
}
