//! `--format json` keeps every key, type of value and fixed word that the releases printed:
//! `pins/diff.json` for the first project, and `pins/used.json` for the second.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::project::Project;
use crate::{assert_kept, assert_reports, here};

/// Together they give every key.
const COMMANDS: [&str; 3] = [
    "diff 20.0.0 20.1.0 --format json --text header",
    "diff 20.1.0 20.2.0 --format json --lib alpha",
    "diff 20.2.0 20.1.0 --format json --lib alpha",
];

const USED_COMMANDS: [&str; 2] = [
    "min-version src --format json",
    "diff 20.0.0 20.1.0 --used-by src --accept accepted.txt --format json --text header",
];

/// The keys whose values are a fixed set of words, or must read as they did.
const WORDS: [&str; 7] = ["format", "kind", "change", "severity", "form", "property", "only_in"];

/// Adds a line such as `.changes[record].old.size: number` for each value.
fn describe(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let ty = match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, it)| describe(&format!("{path}.{key}"), it, lines));
            "object"
        }
        Value::Array(items) => {
            for item in items {
                let label = ["kind", "property"].into_iter().find_map(|key| item[key].as_str());
                describe(&format!("{path}[{}]", label.unwrap_or_default()), item, lines);
            }
            "array"
        }
        _ if WORDS.contains(&path.rsplit('.').next().unwrap()) => {
            // Which change has which severity may be corrected.
            lines.insert(format!("{} = {value}", path.rsplit('.').next().unwrap()));
            if value.is_string() { "string" } else { "number" }
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    lines.insert(format!("{path}: {ty}"));
}

fn shape(documents: &str) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for document in serde_json::Deserializer::from_str(documents).into_iter() {
        describe("", &document.unwrap(), &mut lines);
    }
    lines
}

fn gone(project: &Project, pins: &str, commands: &[&str]) -> Vec<String> {
    let pinned = shape(&fs::read_to_string(here(pins)).unwrap());
    let present = shape(&String::from_iter(commands.iter().map(|it| project.run(it).output())));
    pinned.difference(&present).map(|line| format!("`{line}` is gone")).collect()
}

#[test]
fn every_key_is_kept() {
    assert_kept(&gone(&Project::new(), "pins/diff.json", &COMMANDS));
    assert_kept(&gone(&Project::second(), "pins/used.json", &USED_COMMANDS));
}

#[test]
fn a_removed_key_or_another_type_is_reported() {
    let script = r#""$0" "$@" | sed -E 's/"old_name"/"was"/; s/"align": ?([0-9]+)/"align": "\1"/'"#;
    let gone = gone(&Project::new().spoiled_by(script), "pins/diff.json", &COMMANDS);
    assert_reports(&gone, &[".old_name: string", ".align: number"]);
}
