//! Writes a new library's annotations: its status type, and the functions that the headers declare
//! but the shared libraries do not export.

use std::collections::BTreeMap;

use toml_edit::{InlineTable, Key};

use super::files::LibraryFiles;
use super::follow_ups::{FollowUps, first_few};
use super::status::StatusEnum;
use super::toml_writer::TomlWriter;
use crate::model::{Api, Item, Os};

pub fn text(
    api: &Api,
    status: Option<StatusEnum>,
    files: &LibraryFiles,
    follow_ups: &mut FollowUps,
) -> String {
    let mut toml = TomlWriter("format = 1\n".to_owned());
    if let Some(StatusEnum { ty, positive_warnings }) = status {
        toml.0 += "\n[status]\n";
        toml.put("type", ty);
        if positive_warnings {
            toml.put("positive_warnings", true);
        }
    }
    let (mut not_exported_on, mut systems) = (BTreeMap::<&str, Vec<&str>>::new(), 0);
    for (key, os) in [("linux", Os::Linux), ("windows", Os::Windows)] {
        let (Some(platform), Some(target)) = (files.on(os), (api.targets & os.into()).first())
        else {
            continue;
        };
        systems += 1;
        for (name, item) in api.on(target) {
            if let Item::Function(function) = item
                && !platform.all().any(|file| file.exports.contains(&function.symbol))
            {
                not_exported_on.entry(name).or_default().push(key);
            }
        }
    }
    if !not_exported_on.is_empty() {
        toml.0 += "\n[not_exported]\n";
        follow_ups.insert(format!(
            "the headers declare {}, which the shared libraries do not export, so calling them \
             returns SYMBOL_NOT_FOUND. The annotations list them under [not_exported]",
            first_few(not_exported_on.keys())
        ));
    }
    for (name, on) in not_exported_on {
        let os = (on.len() < systems).then(|| ("os", on[0]));
        let fields = os.into_iter().chain([("reason", "No file of the library exports it.")]);
        toml.put(&Key::new(name).to_string(), InlineTable::from_iter(fields));
    }
    toml.0
}
