//! Compiles the golden cases and calls a C library through them. Their expected files only say what
//! we write; this says that it compiles cleanly, and agrees with C.

use std::fs;

use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::{Case, Demo};
use ctk_testkit::{c, cargo, output, scratch, write};

#[test]
fn the_cases_behave_as_in_c() {
    // The C library is of one release.
    let cases = Case::all().into_iter().filter(|case| case.minors() == 1);
    let (header, annotations): (String, String) =
        cases.map(|case| (case.header, case.annotations)).collect();
    let demo = Demo::new(header.as_bytes(), &annotations, 1, DocSource::Header).unwrap();

    let root = scratch("golden");
    let _ = fs::remove_dir_all(root.join("src"));
    for (path, text) in &demo.files {
        write(&root.join(path), text);
    }
    write(&root.join("Cargo.toml"), format!("{}\n[workspace]\n", demo.files["Cargo.toml"]));
    write(&root.join("demo.h"), header);
    write(&root.join("src/main.rs"), include_str!("caller.rs"));
    let library =
        c::library_of(include_str!("library.c"), root.join("libdemo.so"), &["-std=c11", "-w"]);

    let run = |arguments: &[&str]| {
        output(cargo(&root, &root.join("target")).env("CTK_DEMO_PATH", &library).args(arguments))
    };
    run(&["clippy", "--quiet", "--lib", "--", "-D", "warnings"]);
    assert_eq!(run(&["run", "--quiet"]), "agreed\n");
}
