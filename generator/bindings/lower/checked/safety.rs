//! Writes the `# Safety` section of a `checked` wrapper, from the types and roles of its
//! parameters.

use std::collections::BTreeMap;

use super::plan::CheckedPlanner;
use crate::bindings::lower::view::View;
use crate::bindings::lower::{CheckedParam, Content, ParamKind};
use crate::doxygen;
use crate::model::{Access, Item, Type};

/// Ends the section of a function that takes no pointer and has no entry under `[safety]`.
const C_RULES: &str = "Follow the C function's rules on arguments, threads and call order; \
                       there is no other duty.";

/// What the caller must ensure about an argument, because the argument's type does not guarantee
/// it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obligation {
    Handle,
    /// An integer handle.
    Id,
    Address,
    Read,
    Write,
    Callback,
    /// A struct, reference or array that contains pointers, handles or addresses.
    Contents,
    Enum,
    /// Numbers and text, which ask for nothing beyond what the C function does.
    Plain,
}

impl Obligation {
    /// Whether the argument is plain data, with no pointer or address in it.
    fn is_plain(&self) -> bool {
        matches!(self, Self::Id | Self::Enum | Self::Plain)
    }
}

impl CheckedPlanner<'_> {
    pub fn safety(&self, name: &str, params: &[CheckedParam]) -> String {
        let mut obligations: BTreeMap<Obligation, Vec<&str>> = BTreeMap::new();
        for param in params {
            let both = [obligation(self.view, &param.kind), pointee(self.view, &param.kind)];
            for obligation in both.into_iter().flatten() {
                obligations.entry(obligation).or_default().push(&param.name);
            }
        }
        let of = |obligation| obligations.get(&obligation).map(|names| list(names));
        let in_use = [
            of(Obligation::Address)
                .map(|args| format!("the memory at {args} must be valid and large enough")),
            of(Obligation::Read).map(|args| format!("{args} must be valid for reads")),
            of(Obligation::Write).map(|args| format!("{args} must be valid for reads and writes")),
        ];
        let in_use = Vec::from_iter(in_use.into_iter().flatten()).join("; ");
        let mut sentences = vec![
            of(Obligation::Handle).map(|args| format!("{args} must be live.")),
            of(Obligation::Id).map(|args| format!("{args} must come from the library.")),
            (!in_use.is_empty()).then(|| format!("While in use, {in_use}.")),
            of(Obligation::Callback)
                .map(|args| format!("{args} must be sound to call later, on any thread.")),
            of(Obligation::Contents)
                .map(|args| format!("Each pointer or handle read from {args} must be valid.")),
        ];
        let mut own = self.view.annotations.safety.of(name).map(doxygen::escape);
        // If no argument is a pointer, the function is unsafe because of the library's internal
        // state.
        if obligations.keys().all(Obligation::is_plain) {
            sentences.push(
                of(Obligation::Enum)
                    .map(|args| format!("{args} must hold only values that C defines.")),
            );
            own.get_or_insert_with(|| C_RULES.into());
        }
        sentences.push(own);
        format!("# Safety\n{}", Vec::from_iter(sentences.into_iter().flatten()).join(" "))
    }
}

/// `None` for a parameter that the wrapper fills in itself, such as an output or a length.
fn obligation<'a>(view: View<'a>, kind: &'a ParamKind) -> Option<Obligation> {
    let behind_pointer = |ty| of_aggregate(of_value(view, ty).is_plain());
    Some(match kind {
        ParamKind::Value(ty) => of_value(view, ty),
        ParamKind::Reference { to, .. } => behind_pointer(&to.ty),
        ParamKind::Slice { of: Content::Elements, element, .. } => behind_pointer(element),
        ParamKind::Slice { .. } | ParamKind::Str { .. } => Obligation::Plain,
        ParamKind::Enum { .. } => Obligation::Enum,
        _ => return None,
    })
}

/// The obligation for the memory behind a raw pointer, which may contain further pointers.
fn pointee<'a>(view: View<'a>, kind: &'a ParamKind) -> Option<Obligation> {
    let ParamKind::Value(Type::Pointer(_, to)) = kind else { return None };
    (!of_value(view, to).is_plain()).then_some(Obligation::Contents)
}

fn of_value<'a>(view: View<'a>, ty: &'a Type) -> Obligation {
    let is_plain = |view, ty| of_value(view, ty).is_plain();
    match ty {
        Type::Pointer(Access::Const, _) => Obligation::Read,
        Type::Pointer(Access::Mut, _) => Obligation::Write,
        Type::Callback(_) => Obligation::Callback,
        Type::Array(element, _) => of_aggregate(is_plain(view, element)),
        Type::Void | Type::Scalar(_) => Obligation::Plain,
        Type::Named(_) => {
            let Some(resolved) = view.resolve(ty) else { return Obligation::Plain };
            match (resolved.view.handle_inner(resolved.name), resolved.item) {
                (Some(Type::Pointer(..)), _) | (_, Item::Handle { .. }) => Obligation::Handle,
                (Some(_), _) if resolved.view.annotations.addresses.contains_key(resolved.name) => {
                    Obligation::Address
                }
                (Some(_), _) => Obligation::Id,
                (_, Item::Typedef(inner)) => of_value(resolved.view, inner),
                (_, Item::Record(record)) => of_aggregate(
                    record.fields.iter().all(|field| is_plain(resolved.view, &field.ty)),
                ),
                (_, Item::Enum(_)) => Obligation::Enum,
                _ => Obligation::Plain,
            }
        }
    }
}

fn of_aggregate(is_plain: bool) -> Obligation {
    if is_plain { Obligation::Plain } else { Obligation::Contents }
}

fn list(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("`{}` and `{last}`", first.join("`, `")),
        _ => format!("`{}`", names.concat()),
    }
}
