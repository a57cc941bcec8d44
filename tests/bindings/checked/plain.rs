//! Runs checked functions whose C result is `void` or a plain `int`, in a crate made for the test.

use std::process::Command;

use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::Demo;
use ctk_testkit::package::Package;
use ctk_testkit::{c, output, scratch, write};

const HEADER: &str = "
typedef enum { FINE, FULL } Status;
void about(int *major, char *name);
int make(int code, long *team);
";

const LIBRARY: &str = r#"
void about(int *major, char *name) { *major = 3; __builtin_strcpy(name, "demo"); }
int make(int code, long *team) { *team = 7; return code; }
"#;

const ANNOTATIONS: &str = "
status.type = 'Status'
codes.FULL.explanation = 'No room.'
[roles]
about = { major = 'out', name = 'text(8)', safe = true }
'{make,absent}' = { team = 'out', return = 'status', safe = true }
";

const PROGRAM: &str = r#"
use ctk_bindings::v13_0::demo::checked::*;

fn main() {
    println!("{:?}", about().map_err(|error| error.kind()));
    for code in [0, 1, -1] {
        let parts = |error: ctk_bindings::Error| (error.function(), error.code(), error.name());
        println!("{:?}", make(code).map_err(parts));
    }
}
"#;

#[test]
fn outputs_come_back_and_any_other_number_than_zero_is_an_error() {
    let folder = scratch("plain");
    let demo = Demo::new(HEADER.as_bytes(), ANNOTATIONS, 1, DocSource::Own).unwrap();
    for (path, text) in &demo.files {
        write(&folder.join(path), text);
    }
    let program = Package::new("plain", &folder).program("main", PROGRAM).build("main");
    let library = c::library_of(LIBRARY, folder.join("libdemo.so"), &[]);
    let run = |library| output(Command::new(&program).env("CTK_DEMO_PATH", library));

    let expected = r#"Ok((3, "demo"))
Ok(7)
Err((Some("make"), Some(1), Some("FULL")))
Err((Some("make"), Some(-1), None))
"#;
    assert_eq!(run(library), expected);
    let unloaded = run(folder.join("absent.so"));
    assert_eq!(unloaded.lines().filter(|line| line.starts_with("Err")).count(), 4, "{unloaded}");
}
