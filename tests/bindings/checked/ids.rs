//! Passes renumbered ids in each form that a function can take them, in a crate made for the test.

use std::process::Command;

use ctk_testkit::package::Package;
use ctk_testkit::stages::{Inputs, read_annotations, snapshot_text, store};
use ctk_testkit::{assert_has, c, host, output, scratch, write};

const FACTS: &str = "enum Status size=4
enum Status::FINE = 0
function by_value(query: Query) -> c_int
function of_unknown_length(queries: *mut Query) -> Status
function only_read(queries: *const Query, count: usize) -> c_int
function written(query: *mut Query) -> Status
struct Query size=8 align=4
struct Query.answer: c_int offset=0
struct Query.type: u8 offset=4";

const ANNOTATIONS: &str = "format = 1
status.type = 'Status'
codes.FINE.explanation = 'Fine.'
ids.'ID_*' = { reason = 'They moved.', type = 'Query', field = 'type' }
[roles]
'{by_value,of_unknown_length}' = {}
only_read = { queries = 'slice(count)' }
written = { query = 'in_out?' }";

const LIBRARY: &str = "
typedef struct { int answer; unsigned char type; } Query;
int nvmlSystemGetCudaDriverVersion(int *version) { *version = 12040; return 0; }
int by_value(Query query) { return query.type; }
int only_read(const Query *queries, unsigned long count) { return queries[count - 1].type; }
int written(Query *query) { if (query) query->answer = query->type; return 0; }
";

const PROGRAM: &str = r#"
use ctk_bindings::v13_0::nvml::*;

/// It is in read-only memory, so translating it in place would crash.
static QUERIES: [Query; 2] =
    [Query { answer: 0, type_: ID_KEPT as u8 }, Query { answer: 0, type_: ID_MOVED as u8 }];

fn main() -> Result<(), ctk_bindings::Error> {
    let (mut moved, new) = (QUERIES[1], Query { answer: 0, type_: ID_NEW as u8 });
    unsafe {
        assert_eq!([by_value(moved)?, checked::by_value(moved)?], [1; 2]);
        assert_eq!([only_read(QUERIES.as_ptr(), 2)?, checked::only_read(&QUERIES)?], [1; 2]);
        checked::written(None)?;
        checked::written(Some(&mut moved))?;
        assert_eq!((moved.type_, moved.answer), (2, 1));
        println!("{}\n{}", by_value(new).unwrap_err(), only_read(&new, 1).unwrap_err());
    }
    Ok(())
}
"#;

#[test]
fn ids_are_translated_in_values_and_behind_pointers_and_an_unknown_length_is_reported() {
    let snapshots = [
        ("12.4.0", "constant ID_KEPT = 0\nconstant ID_MOVED = 1"),
        ("13.0.0", "constant ID_KEPT = 0\nconstant ID_MOVED = 2\nconstant ID_NEW = 1"),
    ];
    let snapshots = snapshots.map(|(release, ids)| {
        (release, snapshot_text("nvml", release, host().short_name(), &format!("{ids}\n{FACTS}")))
    });
    let annotations = read_annotations("nvml", ANNOTATIONS);
    let inputs = Inputs { history: store("nvml", snapshots), ..Inputs::new(annotations) };
    let rendered = inputs.render(&[inputs.release("13.0.0")]).unwrap();
    let [warning] = &rendered.warnings[..] else { panic!("{:?}", rendered.warnings) };
    assert_has(warning, &["`of_unknown_length`", "untranslated", "annotations/nvml.toml"]);

    let folder = scratch("ids");
    for (path, text) in &rendered.bindings {
        write(&folder.join(path), text);
    }
    let program = Package::new("ids", &folder).program("main", PROGRAM).build("main");
    let library = c::library_of(LIBRARY, folder.join("libids.so"), &[]);
    let refusals = output(Command::new(program).env("CTK_NVML_PATH", library));
    let refusal = ": invalid argument: the loaded library does not have `ID_NEW`";
    assert_has(&refusals, &[&format!("by_value{refusal}"), &format!("only_read{refusal}")]);
}
