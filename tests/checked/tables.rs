//! The `[roles]` tables against the committed snapshots.

use ctk_codegen::annotations::roles::Roles;
use ctk_codegen::model::{Item, Signature};
use ctk_codegen::project::Project;

pub fn roles(project: &Project, library: &str) -> Roles {
    Roles::parse(project.annotations(&[library]).unwrap()[library].roles.as_ref().unwrap()).unwrap()
}

/// Each function's signatures, on any target, in each release for which `wanted` holds.
pub fn functions(
    project: &Project,
    library: &str,
    wanted: impl Fn(&str) -> bool,
) -> Vec<(String, Signature)> {
    let store = project.snapshots().unwrap();
    let mut functions = Vec::new();
    for release in store.releases().into_iter().filter(|release| wanted(&release.to_string())) {
        for (name, variants) in store.api(release, library).unwrap().unwrap().items {
            functions.extend(variants.values().filter_map(|item| match item {
                Item::Function(function) => Some((name.clone(), function.signature.clone())),
                _ => None,
            }));
        }
    }
    functions
}

#[test]
fn every_function_has_an_entry_and_every_entry_a_function() {
    let project = Project::find(None).unwrap();
    for library in ["driver", "runtime", "nvrtc", "nvjitlink", "nvfatbin", "nvvm", "nvml", "cufile"]
    {
        let (roles, functions) = (roles(&project, library), functions(&project, library, |_| true));
        assert!(!functions.is_empty());
        for (name, signature) in &functions {
            assert!(roles.get(name, signature).is_some(), "no entry for {name}{signature}");
        }
        for (name, entry) in roles.iter() {
            let is_used = functions.iter().any(|(n, s)| n == name && s.same_as(&entry.signature));
            assert!(is_used, "no release has {name}{}", entry.signature);
        }
    }
}
