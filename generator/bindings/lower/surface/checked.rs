//! The facts of a module's checked functions.

use super::text::{self, has, shortened};
use crate::bindings::lower::checked::{Call, Checked, Content, Element, Pass};
use crate::bindings::lower::{Contents, Module};
use crate::model::surface::Fact;
use crate::model::{Access, TargetSet};
use crate::rust::names::RustNames;

/// `earlier` is what this returned for the library's previous release.
pub fn facts(module: &Module, earlier: Vec<(TargetSet, Fact)>) -> Vec<(TargetSet, Fact)> {
    let mut facts = if module.base.is_some() { earlier } else { Vec::new() };
    let Some(submodule) = module.checked() else { return facts };
    let Contents::Checked(own) = &submodule.contents else { return facts };
    let path = |name: &str| format!("checked::{}", module.rust_names.of(name));

    let hidden = own.iter().map(|function| (&function.name, &function.targets));
    for (name, &hidden_on) in hidden.chain(&submodule.dropped) {
        let path = path(name);
        let start = facts.partition_point(|(_, fact)| fact.path < path);
        for (targets, _) in facts[start..].iter_mut().take_while(|(_, fact)| fact.path == path) {
            *targets = *targets - hidden_on;
        }
    }
    for function in own {
        let signature = format!("fn {}", shortened(signature(&module.rust_names, function)));
        // Being safe is a fact of its own, so that a function can become safe and lose nothing.
        let texts = [signature].into_iter().chain(function.safe.then(|| "safe".to_owned()));
        facts.extend(texts.map(|text| (function.targets, has(path(&function.name), text))));
    }
    facts.sort_by(|(_, a), (_, b)| a.path.cmp(&b.path));
    facts
}

fn signature(names: &RustNames, function: &Checked) -> String {
    let passes = || function.params.iter().map(|param| &param.pass);
    let inputs = Vec::from_iter(passes().filter_map(|pass| input_type(names, pass)));
    let outputs = match &function.call {
        Call::Ready { .. } => vec!["bool".to_owned()],
        Call::Transfer { .. } => vec!["usize".to_owned()],
        Call::Text => vec!["String".to_owned()],
        Call::Value(ty) => vec![text::of_type(names, ty)],
        Call::Status
        | Call::Create { .. }
        | Call::Sized { .. }
        | Call::Gather { .. }
        | Call::Integer { .. }
        | Call::Void => passes().filter_map(|pass| output_type(names, pass)).collect(),
    };
    format!("({}) -> ({})", inputs.join(", "), outputs.join(", "))
}

/// `None` for a parameter that the caller does not pass.
fn input_type(names: &RustNames, pass: &Pass) -> Option<String> {
    let reference = |access, to: String, optional| {
        let reference = if access == Access::Mut { format!("&mut {to}") } else { format!("&{to}") };
        if optional { format!("Option<{reference}>") } else { reference }
    };
    Some(match *pass {
        Pass::Value(ref ty) => text::of_type(names, ty),
        Pass::Enum { ref name, .. } => names.of(name).to_owned(),
        Pass::Reference { ref to, access, optional, .. } => {
            reference(access, element_type(names, to), optional)
        }
        Pass::Str { optional, kept, .. } => {
            let text = if kept { "'static CStr" } else { "CStr" };
            reference(Access::Const, text.to_owned(), optional)
        }
        Pass::Slice { of, ref element, access, optional } => {
            let element = match of {
                Content::Elements => text::of_type(names, element),
                Content::Bytes | Content::Terminated => "u8".to_owned(),
                Content::Text => "&CStr".to_owned(),
            };
            reference(access, format!("[{element}]"), optional)
        }
        Pass::Length(_) | Pass::Capacity { .. } | Pass::Count { .. } => return None,
        Pass::Out(_)
        | Pass::Text(_)
        | Pass::TextPointer
        | Pass::Sized { .. }
        | Pass::Gathered(_) => {
            return None;
        }
    })
}

fn output_type(names: &RustNames, pass: &Pass) -> Option<String> {
    Some(match pass {
        Pass::Out(element) => element_type(names, element),
        Pass::Text(_) | Pass::TextPointer | Pass::Sized { of: Content::Text, .. } => {
            "String".into()
        }
        Pass::Sized { of: Content::Bytes, .. } => "Vec<u8>".into(),
        Pass::Sized { element, .. } | Pass::Gathered(element) => {
            format!("Vec<{}>", element_type(names, element))
        }
        _ => return None,
    })
}

fn element_type(names: &RustNames, element: &Element) -> String {
    let ty = text::of_type(names, &element.ty);
    match element.length {
        Some(length) => format!("[{ty}; {length}]"),
        None => ty,
    }
}
