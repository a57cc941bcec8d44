//! Writes the `# Safety` section of a checked function, from what its roles leave to the caller.

use std::collections::BTreeMap;

use super::plan::CheckedPlanner;
use crate::bindings::lower::view::View;
use crate::bindings::lower::{CheckedParam, Content, ParamKind};
use crate::doxygen;
use crate::model::{Access, Item, Type};

/// What the types cannot promise of an argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obligation {
    Handle,
    /// An integer that names something in the library.
    Id,
    Address,
    Read,
    Write,
    Callback,
    /// It is valid itself, and holds pointers, handles or addresses.
    Contents,
    Unchecked,
}

impl CheckedPlanner<'_> {
    pub fn safety(&self, name: &str, params: &[CheckedParam]) -> String {
        let mut obligations: BTreeMap<Obligation, Vec<&str>> = BTreeMap::new();
        for param in params {
            for obligation in [obligation(self.view, &param.kind), pointee(self.view, &param.kind)]
            {
                obligation
                    .into_iter()
                    .for_each(|it| obligations.entry(it).or_default().push(&param.name));
            }
        }
        let of = |obligation| obligations.get(&obligation).map(|names| list(names));
        let in_use = [
            of(Obligation::Address)
                .map(|it| format!("the memory at {it} must be valid and large enough")),
            of(Obligation::Read).map(|it| format!("{it} must be valid for reads")),
            of(Obligation::Write).map(|it| format!("{it} must be valid for reads and writes")),
        ];
        let in_use = Vec::from_iter(in_use.into_iter().flatten()).join("; ");
        let mut sentences = vec![
            of(Obligation::Handle).map(|it| format!("{it} must be live.")),
            of(Obligation::Id).map(|it| format!("{it} must come from the library.")),
            (!in_use.is_empty()).then(|| format!("While in use, {in_use}.")),
            of(Obligation::Callback)
                .map(|it| format!("{it} must be sound to call later, on any thread.")),
            of(Obligation::Contents)
                .map(|it| format!("Each pointer or handle read from {it} must be valid.")),
        ];
        let mut own = self.view.annotations.safety.of(name).map(doxygen::escape);
        // With no pointer to blame, it is the library's state that makes the function unsafe.
        if obligations.keys().all(|it| matches!(it, Obligation::Id | Obligation::Unchecked)) {
            sentences
                .push(of(Obligation::Unchecked).map(|it| format!("Nothing here checks {it}.")));
            own.get_or_insert_with(|| "C's rules on threads and the order of calls apply.".into());
        }
        sentences.push(own);
        format!("# Safety\n{}", Vec::from_iter(sentences.into_iter().flatten()).join(" "))
    }
}

/// `None` for what the caller does not pass.
fn obligation<'a>(view: View<'a>, kind: &'a ParamKind) -> Option<Obligation> {
    let behind_pointer = |ty| match of_value(view, ty) {
        Obligation::Id | Obligation::Unchecked => Obligation::Unchecked,
        _ => Obligation::Contents,
    };
    Some(match kind {
        ParamKind::Value(ty) => of_value(view, ty),
        ParamKind::Reference { to, .. } => behind_pointer(&to.ty),
        ParamKind::Slice { of: Content::Elements, element, .. } => behind_pointer(element),
        ParamKind::Slice { .. } | ParamKind::Str { .. } | ParamKind::Enum { .. } => {
            Obligation::Unchecked
        }
        _ => return None,
    })
}

/// What a raw pointer points to may hold more of them.
fn pointee<'a>(view: View<'a>, kind: &'a ParamKind) -> Option<Obligation> {
    let ParamKind::Value(Type::Pointer(_, to)) = kind else { return None };
    (!matches!(of_value(view, to), Obligation::Id | Obligation::Unchecked))
        .then_some(Obligation::Contents)
}

fn of_value<'a>(view: View<'a>, ty: &'a Type) -> Obligation {
    let of_aggregate =
        |is_plain| if is_plain { Obligation::Unchecked } else { Obligation::Contents };
    let is_plain = |view, ty| matches!(of_value(view, ty), Obligation::Id | Obligation::Unchecked);
    match ty {
        Type::Pointer(Access::Const, _) => Obligation::Read,
        Type::Pointer(Access::Mut, _) => Obligation::Write,
        Type::Callback(_) => Obligation::Callback,
        Type::Array(element, _) => of_aggregate(is_plain(view, element)),
        Type::Void | Type::Scalar(_) => Obligation::Unchecked,
        Type::Named(_) => {
            let Some(it) = view.resolve(ty) else { return Obligation::Unchecked };
            match (it.view.handle_inner(it.name), it.item) {
                (Some(Type::Pointer(..)), _) | (_, Item::Handle { .. }) => Obligation::Handle,
                (Some(_), _) if it.view.annotations.addresses.contains_key(it.name) => {
                    Obligation::Address
                }
                (Some(_), _) => Obligation::Id,
                (_, Item::Typedef(inner)) => of_value(it.view, inner),
                (_, Item::Record(record)) => {
                    of_aggregate(record.fields.iter().all(|field| is_plain(it.view, &field.ty)))
                }
                _ => Obligation::Unchecked,
            }
        }
    }
}

fn list(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("`{}` and `{last}`", first.join("`, `")),
        _ => format!("`{}`", names.concat()),
    }
}
