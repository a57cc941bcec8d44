//! Lists the public API facts of a library's `checked` wrappers.

use super::text::{self, has, shortened};
use crate::bindings::lower::{Module, SubmoduleItems, checked_types};
use crate::model::surface::Fact;
use crate::model::{TargetSet, Type};

/// `earlier` has the facts of the library's previous release. They carry over, except for the
/// wrappers that `module` redefines or removes.
pub fn facts(module: &Module, earlier: Vec<(TargetSet, Fact)>) -> Vec<(TargetSet, Fact)> {
    let mut facts = if module.base.is_some() { earlier } else { Vec::new() };
    let Some(submodule) = module.checked() else { return facts };
    let SubmoduleItems::Checked(own) = &submodule.contents else { return facts };
    let path = |name: &str| format!("checked::{}", module.rust_names.of(name));

    let hidden = own.iter().map(|function| (&function.name, &function.targets));
    for (name, &hidden_on) in hidden.chain(&submodule.dropped) {
        let path = path(name);
        let start = facts.partition_point(|(_, fact)| fact.path < path);
        for (targets, _) in facts[start..].iter_mut().take_while(|(_, fact)| fact.path == path) {
            *targets = *targets - hidden_on;
        }
    }
    let type_text = |ty: &Type| text::of_type(&module.rust_names, ty);
    for function in own {
        let inputs = checked_types::inputs(function, &type_text).into_iter().map(|(_, ty)| ty);
        let inputs = Vec::from_iter(inputs).join(", ");
        let outputs = checked_types::outputs(function, &type_text).join(", ");
        let signature = format!("fn {}", shortened(format!("({inputs}) -> ({outputs})")));
        // `safe` is a separate fact, so that making a function safe only adds a fact and is not a
        // breaking change.
        let texts = [signature].into_iter().chain(function.safe.then(|| "safe".to_owned()));
        facts.extend(texts.map(|text| (function.targets, has(path(&function.name), text))));
    }
    facts.sort_by(|(_, a), (_, b)| a.path.cmp(&b.path));
    facts
}
