//! Writes the parameter and result types of a `checked` wrapper. Both `render` and the public API
//! listing in `surface` use this file, so they cannot disagree.

use super::{CallKind, CheckedFunction, Content, ParamKind, Pointee};
use crate::model::{Access, Type};

/// Writes a C type as Rust.
type TypeText<'a> = &'a dyn Fn(&Type) -> String;

/// The name and type of each parameter that the caller passes.
pub fn inputs<'a>(function: &'a CheckedFunction, text: TypeText) -> Vec<(&'a str, String)> {
    let params = function.params.iter();
    params.filter_map(|param| Some((&*param.name, input(&param.kind, text)?))).collect()
}

/// The types of the values that a successful call returns.
pub fn outputs(function: &CheckedFunction, text: TypeText) -> Vec<String> {
    match &function.call {
        CallKind::Ready { .. } => vec!["bool".to_owned()],
        CallKind::Transfer { .. } => vec!["usize".to_owned()],
        CallKind::Text => vec!["String".to_owned()],
        CallKind::Value(ty) => vec![text(ty)],
        _ => function.params.iter().filter_map(|param| output(&param.kind, text)).collect(),
    }
}

fn input(kind: &ParamKind, text: TypeText) -> Option<String> {
    let reference = |access, to: &str, optional| {
        let reference = if access == Access::Mut { format!("&mut {to}") } else { format!("&{to}") };
        if optional { format!("Option<{reference}>") } else { reference }
    };
    Some(match *kind {
        ParamKind::Value(ref ty) => text(ty),
        ParamKind::Enum { ref name, .. } => text(&Type::named(name)),
        ParamKind::Reference { ref to, access, optional, .. } => {
            reference(access, &pointee(to, text), optional)
        }
        ParamKind::Str { optional, kept, .. } => {
            reference(Access::Const, if kept { "'static CStr" } else { "CStr" }, optional)
        }
        ParamKind::Slice { of, ref element, access, optional } => {
            let element = match of {
                Content::Elements => &text(element),
                Content::Bytes | Content::Terminated => "u8",
                Content::Text => "&CStr",
            };
            reference(access, &format!("[{element}]"), optional)
        }
        _ => return None,
    })
}

fn output(kind: &ParamKind, text: TypeText) -> Option<String> {
    Some(match kind {
        ParamKind::Out(element) => pointee(element, text),
        ParamKind::Text(_)
        | ParamKind::TextPointer
        | ParamKind::Sized { of: Content::Text, .. } => "String".into(),
        ParamKind::Sized { of: Content::Bytes, .. } => "Vec<u8>".into(),
        ParamKind::Sized { element, .. } | ParamKind::Gathered(element) => {
            format!("Vec<{}>", pointee(element, text))
        }
        _ => return None,
    })
}

fn pointee(element: &Pointee, text: TypeText) -> String {
    match element.length {
        Some(length) => format!("[{}; {length}]", text(&element.ty)),
        None => text(&element.ty),
    }
}
