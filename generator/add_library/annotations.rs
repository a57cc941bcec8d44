//! Writes a new library's annotations: its status type, and the functions that its files lack.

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
    let mut lines = TomlWriter("format = 1\n".to_owned());
    if let Some(StatusEnum { ty, positive_warnings }) = status {
        lines.0 += "\n[status]\n";
        lines.put("type", ty);
        if positive_warnings {
            lines.put("positive_warnings", true);
        }
    }
    let (mut lacking, mut systems) = (BTreeMap::<&str, Vec<&str>>::new(), 0);
    for (key, os) in [("linux", Os::Linux), ("windows", Os::Windows)] {
        let (Some(set), Some(target)) = (files.on(os), (api.targets & os.into()).first()) else {
            continue;
        };
        systems += 1;
        for (name, item) in api.on(target) {
            if let Item::Function(function) = item
                && !set.all().any(|file| file.exports.contains(&function.symbol))
            {
                lacking.entry(name).or_default().push(key);
            }
        }
    }
    if !lacking.is_empty() {
        lines.0 += "\n[not_exported]\n";
        follow_ups.insert(format!(
            "no file exports {}; [not_exported] lists each, and a call gives SYMBOL_NOT_FOUND",
            first_few(lacking.keys())
        ));
    }
    for (name, on) in lacking {
        let os = (on.len() < systems).then(|| ("os", on[0]));
        let fields = os.into_iter().chain([("reason", "No file of the library exports it.")]);
        lines.put(&Key::new(name).to_string(), InlineTable::from_iter(fields));
    }
    lines.0
}
