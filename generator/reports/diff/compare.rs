//! Compares the old and new release of one library on one target, and decides the severity of a
//! changed type.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::change::Severity;
use super::side::DiffSide;
use crate::compat::{FieldPairs, Likeness, TypePair, Walk, same_arity, same_position};
use crate::model::{ScopedType, Signature, Type};
use crate::project::annotations::Annotations;

/// For each resized struct, by its old name, the records that contain it and kept their size. The
/// value is `None` if the struct is also passed in some other way.
pub type Absorbers<'a> = HashMap<&'a str, Option<BTreeSet<&'a str>>>;

pub struct Comparison<'a> {
    pub old: DiffSide<'a>,
    pub new: DiffSide<'a>,
    pub annotations: &'a Annotations,
    /// Computed only if some struct has changed size.
    pub absorbers: OnceCell<Absorbers<'a>>,
    /// The old and the new name of each renamed type.
    pub renames: HashSet<(&'a str, &'a str)>,
}

impl<'a> Comparison<'a> {
    pub fn is_same_type(&self, old: &str, new: &str) -> bool {
        old == new || self.renames.contains(&(old, new))
    }

    /// The severity of replacing `old` with `new`, or `None` if they are the same type. A change
    /// inside a named type is reported once, at its declaration, and not at each use.
    pub fn type_change(&self, old: &'a Type, new: &'a Type) -> Option<Severity> {
        self.worst(Walk::new([TypePair::alone(self.old.scope.of(old), self.new.scope.of(new))]))
    }

    pub fn signature_change(&self, old: &'a Signature, new: &'a Signature) -> Option<Severity> {
        if !same_arity(old, new) {
            return Some(Severity::Abi);
        }
        self.worst(Walk::new(TypePair::in_signatures((self.old.scope, old), (self.new.scope, new))))
    }

    /// The severity of declaring the type `name` in another form, for example as an enum where it
    /// was a typedef of an integer.
    pub fn form_change(&self, name: &str) -> Severity {
        let (ty, mut walk) = (Type::named(name), Walk::default());
        let pair = TypePair::alone(self.old.scope.of(&ty), self.new.scope.of(&ty));
        outer_severity(pair, &mut walk).max(self.worst(walk)).unwrap_or(Severity::Additive)
    }

    fn worst(&self, mut walk: Walk) -> Option<Severity> {
        let is_same = |pair: TypePair| {
            let names = pair.left.name().zip(pair.right.name());
            names.is_some_and(|(old, new)| self.is_same_type(old, new))
        };
        // In the generated crate, an integer that is annotated as a handle becomes a distinct
        // newtype.
        let handle = |ty: ScopedType| {
            let mut names = ty.chain().filter_map(ScopedType::name);
            names.find_map(|name| self.annotations.handles.get_key_value(name))
        };
        let mut worst = None;
        while let Some(pair) = walk.pop() {
            if is_same(pair) {
                continue;
            }
            if pair.left.name().or(pair.right.name()).is_some() {
                let same_handle = handle(pair.left) == handle(pair.right);
                let severity = if same_handle { Severity::Additive } else { Severity::Source };
                worst = worst.max(Some(severity));
            }
            if !is_same(pair.resolve()) {
                worst = worst.max(outer_severity(pair, &mut walk));
            }
        }
        worst
    }
}

/// The severity of the outermost level of two types. The levels inside are queued in `walk`.
fn outer_severity<'a>(pair: TypePair<'a>, walk: &mut Walk<'a>) -> Option<Severity> {
    let has_same_bits = match walk.compare(pair) {
        Likeness::Equal => return None,
        Likeness::Renamed => return Some(Severity::Additive),
        Likeness::SameBits => true,
        Likeness::Undefined | Likeness::Different => false,
        Likeness::Enums(_, old, new) => old.same_numbers(new),
        Likeness::Records(records) => {
            let fields = FieldPairs::of(records);
            walk.extend(fields.iter().map(|(old, new)| fields.types(old, new)));
            records.left.extent() == records.right.extent()
                && fields.is_complete()
                && fields.iter().all(|(old, new)| same_position(old, new))
        }
    };
    Some(if has_same_bits { Severity::Source } else { Severity::Abi })
}
