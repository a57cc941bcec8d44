//! Tests that use the support code the way generated code does, and their shared fixtures.

mod arguments;
mod bits;
mod errors;
mod lists;
#[cfg(target_os = "linux")]
mod loading;
mod types;

use crate::support::{Code, Library, Spec, StatusTable, Symbol};

const SPEC: Spec = Spec {
    title: "Test",
    major: Some(13),
    variables: &[],
    files: &["libabsent.so.13"],
    other_files: &[],
    wheel_folder: None,
    toolkit_folder: None,
    companions: &[],
    parts: &[],
    pieces: &[],
    homes: &[],
    folders: &[],
    needs: &[],
    release_probe: None,
    major_probe: None,
    version_probe: None,
    own_major: None,
    cross_major: None,
    own_major_only: None,
    includes: None,
    hint: "Install it.",
};

static ABSENT: Library = Library::new(SPEC);
static FUNCTION: Symbol = Symbol::new(&ABSENT, "run", "run_v2", "13.1");
static CODES: StatusTable = StatusTable {
    library: &ABSENT,
    type_name: "Outcome",
    codes: &[
        Code { value: -1, name: "BARE", explanation: "", hint: "" },
        Code { value: 7, name: "BUSY", explanation: "It is busy.", hint: "Wait." },
    ],
};

#[track_caller]
fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    let mut rest = text.as_str();
    for part in parts {
        let found = rest.split_once(part);
        rest = found.unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{text}")).1;
    }
}
