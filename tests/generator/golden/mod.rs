//! Compares the snapshot and the Rust of each small header in `cases/` with the `.snap` beside it.
//!
//! A new header is a new case. `INSTA_UPDATE=always cargo test -p ctk-codegen golden` writes the
//! expected files. `tests/commands/pipeline` also compiles the cases as one header, so keep their names apart.

mod calls;
mod cpp;
mod exact;
mod headers;
mod initializers;
mod layout;
mod stand_ins;

use std::thread;

use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::{Case, Demo};
use ctk_testkit::files;

#[test]
fn each_header_gives_its_expected_file() {
    // A thread for each, so that one run names every case that fails.
    thread::scope(|scope| {
        for case in Case::all() {
            let thread = thread::Builder::new().name(case.name.clone());
            thread.spawn_scoped(scope, move || compare(&case)).unwrap();
        }
    });
}

#[test]
fn each_file_of_a_case_has_its_header() {
    let files = files(&Case::folder());
    assert!(!files.is_empty());
    for file in files {
        let header = file.with_extension("").with_extension("h");
        assert!(header.exists(), "nothing reads {file:?}");
    }
}

fn compare(case: &Case) {
    let demo = Demo::new(case.header.as_bytes(), &case.annotations, case.minors(), DocSource::Own)
        .unwrap();
    let mut text = String::new();
    for toolkit in &demo.toolkits {
        text +=
            &format!("==== snapshot\n{}\n", ctk_codegen::model::snapshot::write(&toolkit.apis[0]));
    }
    for (path, file) in demo.files.iter().filter(|(path, _)| path.contains("/demo/")) {
        text += &format!("==== {path}\n{}\n", file.split_once("\n\n").unwrap().1);
    }
    insta::with_settings!({ snapshot_path => "cases", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(case.name.as_str(), text);
    });
}
