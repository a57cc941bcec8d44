//! Writes the `# Safety` section of a checked function, from what its roles leave to the caller.

use std::collections::BTreeMap;

use super::plan::Planner;
use super::{Content, Param, Pass};
use crate::bindings::lower::view::View;
use crate::doxygen;
use crate::model::{Access, Item, Type};

/// What the types cannot promise of an argument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Duty {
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

impl Planner<'_> {
    pub fn safety(&self, name: &str, params: &[Param]) -> String {
        let mut duties: BTreeMap<Duty, Vec<&str>> = BTreeMap::new();
        for param in params {
            for duty in [duty(self.view, &param.pass), pointee(self.view, &param.pass)] {
                duty.into_iter().for_each(|it| duties.entry(it).or_default().push(&param.name));
            }
        }
        let of = |duty| duties.get(&duty).map(|names| list(names));
        let in_use = [
            of(Duty::Address)
                .map(|it| format!("the memory at {it} must be valid and large enough")),
            of(Duty::Read).map(|it| format!("{it} must be valid for reads")),
            of(Duty::Write).map(|it| format!("{it} must be valid for reads and writes")),
        ];
        let in_use = Vec::from_iter(in_use.into_iter().flatten()).join("; ");
        let mut sentences = vec![
            of(Duty::Handle).map(|it| format!("{it} must be live.")),
            of(Duty::Id).map(|it| format!("{it} must come from the library.")),
            (!in_use.is_empty()).then(|| format!("While in use, {in_use}.")),
            of(Duty::Callback)
                .map(|it| format!("{it} must be sound to call later, on any thread.")),
            of(Duty::Contents)
                .map(|it| format!("Each pointer or handle read from {it} must be valid.")),
        ];
        let mut own = self.view.annotations.safety.of(name).map(doxygen::escape);
        // With no pointer to blame, it is the library's state that makes the function unsafe.
        if duties.keys().all(|it| matches!(it, Duty::Id | Duty::Unchecked)) {
            sentences.push(of(Duty::Unchecked).map(|it| format!("Nothing here checks {it}.")));
            own.get_or_insert_with(|| "C's rules on threads and the order of calls apply.".into());
        }
        sentences.push(own);
        format!("# Safety\n{}", Vec::from_iter(sentences.into_iter().flatten()).join(" "))
    }
}

/// `None` for what the caller does not pass.
fn duty<'a>(view: View<'a>, pass: &'a Pass) -> Option<Duty> {
    let behind = |ty| match of_value(view, ty) {
        Duty::Id | Duty::Unchecked => Duty::Unchecked,
        _ => Duty::Contents,
    };
    Some(match pass {
        Pass::Value(ty) => of_value(view, ty),
        Pass::Reference { to, .. } => behind(&to.ty),
        Pass::Slice { of: Content::Elements, element, .. } => behind(element),
        Pass::Slice { .. } | Pass::Str { .. } | Pass::Enum { .. } => Duty::Unchecked,
        _ => return None,
    })
}

/// What a raw pointer points to may hold more of them.
fn pointee<'a>(view: View<'a>, pass: &'a Pass) -> Option<Duty> {
    let Pass::Value(Type::Pointer(_, to)) = pass else { return None };
    (!matches!(of_value(view, to), Duty::Id | Duty::Unchecked)).then_some(Duty::Contents)
}

fn of_value<'a>(view: View<'a>, ty: &'a Type) -> Duty {
    let holding = |is_plain| if is_plain { Duty::Unchecked } else { Duty::Contents };
    let is_plain = |view, ty| matches!(of_value(view, ty), Duty::Id | Duty::Unchecked);
    match ty {
        Type::Pointer(Access::Const, _) => Duty::Read,
        Type::Pointer(Access::Mut, _) => Duty::Write,
        Type::Callback(_) => Duty::Callback,
        Type::Array(element, _) => holding(is_plain(view, element)),
        Type::Void | Type::Scalar(_) => Duty::Unchecked,
        Type::Named(_) => {
            let Some(it) = view.resolve(ty) else { return Duty::Unchecked };
            match (it.view.handle_inner(it.name), it.item) {
                (Some(Type::Pointer(..)), _) | (_, Item::Handle { .. }) => Duty::Handle,
                (Some(_), _) if it.view.annotations.addresses.contains_key(it.name) => {
                    Duty::Address
                }
                (Some(_), _) => Duty::Id,
                (_, Item::Typedef(inner)) => of_value(it.view, inner),
                (_, Item::Record(record)) => {
                    holding(record.fields.iter().all(|field| is_plain(it.view, &field.ty)))
                }
                _ => Duty::Unchecked,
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
