//! Gives every word of Rust's and our own vocabulary to every kind of C name, and compiles that.

mod vocabulary;

use ctk_codegen::project::manifest::Manifest;
use ctk_codegen::rust::names::{is_keyword, is_reserved};

use crate::project::Project;

const BASE: &str = include_str!("base.h");
const ANNOTATIONS: &str = include_str!("base.toml");

/// A library, its declaration of the word `@` with the number `%`, and Rust that is that number.
const ITEMS: &[(&str, &str, &str)] = &[
    ("constants", "enum { @ = % };", "@ as usize"),
    ("newtypes", "typedef enum { V% = % } @;", "@::V%.0 as usize"),
    // With these, the types move to the shared module.
    ("twins", "typedef enum { V% = % } @;", "@(%).0"),
    ("structs", "typedef struct { char x[%]; } @;", "size_of::<@>()"),
    ("aliases", "typedef char @[%];", "size_of::<@>()"),
    ("functions", "/** \\ingroup @ */\nB_Status @(char (*b)[%]);", "length(@)"),
];

const PROGRAM: &str = "use ctk_bindings::v13_3 as all;
const fn length<const N: usize, R>(_: unsafe fn(*mut [core::ffi::c_char; N]) -> R) -> usize { N }";

/// Each word, and a neighbour whose name it would take if it only got an underscore.
fn words() -> Vec<String> {
    let plain = vocabulary::words();
    for word in ["Copy", "name", "call", "succeeded", "LIBRARY", "Result", "type", "c_void"] {
        assert!(plain.contains(word), "{word} is not in {plain:?}");
    }
    let mut words = Vec::from_iter(plain.iter().flat_map(|it| [it.clone(), format!("{it}_")]));
    words.retain(|word| !word.starts_with("__"));
    words.sort();
    words.dedup();
    words
}

fn each(words: &[String], pattern: &str) -> String {
    let fill = |(n, word): (usize, &str)| {
        pattern.replace('%', &(n + 200).to_string()).replace('@', word) + "\n"
    };
    words.iter().map(String::as_str).enumerate().map(fill).collect()
}

/// Checked functions whose parameters are called by the words, and have those types if there are any.
fn users(words: &[String], are_types: bool) -> (String, String) {
    let (mut header, mut roles) = (String::new(), String::new());
    for (n, words) in words.chunks(12).enumerate() {
        let (c, model) = if are_types { ("@", "\"@\"") } else { ("int", "c_int") };
        let line = |pattern: &str| each(words, pattern).replace('\n', "");
        header += &format!("B_Status use{n}(unsigned *b_count{});\n", line(&format!(", {c} *@")));
        roles += &format!(
            "'use{n}(n: *mut c_uint{}) -> B_Status' = {{ safe = false{} }}\n",
            line(&format!(", a%: *mut {model}")),
            line(", a% = 'vec(n)'"),
        );
    }
    (header, roles)
}

/// The prefix keeps the base's types out of the shared module, and so among the awkward names.
fn add(project: &mut Project, library: &str, header: &str, annotations: &str) {
    let own = |text: &str| text.replace("B_", &format!("B{library}_"));
    project.library(
        library,
        &own(header),
        "headers.per_thread_macro = 'PER_THREAD'",
        &own(annotations),
    );
}

#[test]
fn no_c_name_collides_with_ours_or_with_another() {
    let (words, mut project) = (words(), Project::new("names"));
    let mut checks = String::new();
    for (library, declaration, number) in ITEMS {
        let (users, roles) = match *library {
            "newtypes" | "structs" => users(&words, true),
            "constants" => users(&words, false),
            _ => Default::default(),
        };
        add(
            &mut project,
            library,
            &format!("{BASE}{}{users}", each(&words, declaration)),
            &format!("{ANNOTATIONS}{roles}"),
        );
        // Users get every item under its C name, but for Rust's keywords and what a module exports.
        let public = words.iter().map(|word| match is_keyword(word) || is_reserved(word) {
            true => format!("all::{library}::{word}{}", if word == "_" { "_" } else { "__" }),
            false => format!("all::{library}::{word}"),
        });
        checks += &each(&Vec::from_iter(public), &format!("const _: () = assert!({number} == %);"));
    }

    let (values, fields) = (each(&words, "@ = %,"), each(&words, "int @;"));
    let bits = each(&words, "int @ : 2, set_@ : 2;") + "int a$ : 1, a_u24_ : 1;";
    for (library, after, members) in [
        ("codes", "B_OK,", &values),
        ("flags", "B_READ = 1,", &values),
        ("values", "B_LEFT,", &values),
        ("wrapper", "b_code, b_detail;", &bits),
        ("versioned", "unsigned b_version;", &bits),
        ("fields", "b_many[1000];", &fields),
        ("members", "union { int b_int;", &fields),
    ] {
        assert!(BASE.contains(after));
        let header = BASE.replacen(after, &format!("{after}{members}"), 1);
        add(&mut project, library, &header, ANNOTATIONS);
    }
    let callback = format!("typedef void (*B_Callback)({} int b_last);", each(&words, "int @,"));
    add(&mut project, "callbacks", &callback, "");

    project.generate(&["13.2.2", "13.3.0"]);
    assert!(project.source("v13_2/newtypes/checked.rs").contains("fn use0("));
    let main = "fn main() {
        use all::codes::Bcodes_Status as Status;
        println!(\"{:?} {:?} {:?}\", Status::name__, Status::name_, Status::LIBRARY_NOT_LOADED__.name());
    }";
    let printed = project.run(&[String::new()], &format!("{PROGRAM}\n{checks}{main}"));
    assert_eq!(printed, "name name_ Some(\"LIBRARY_NOT_LOADED\")\n");
}

#[test]
fn a_group_becomes_a_file_that_every_system_can_hold() {
    let groups = ["CON", "com1", "Same", "SAME", "mod", &"x".repeat(300)];
    let function =
        |n: usize| format!("/** \\ingroup {} */\nvoid f{n}(void);\n", groups[n % groups.len()]);
    let mut project = Project::new("groups");
    project.library("grouped", &(0..120).map(function).collect::<String>(), "", "");
    project.generate(&["13.3.0"]);
    for (file, count) in
        [("con_", 20), ("com1_", 20), ("same", 40), ("mod_", 20), (&"x".repeat(100), 20)]
    {
        let text = project.source(&format!("v13_3/grouped/functions/{file}.rs"));
        assert_eq!(text.matches("pub unsafe fn").count(), count, "{file}");
    }
}

#[test]
fn a_library_compiles_under_any_name_that_the_manifest_takes() {
    let is_accepted = |name: &String| {
        let table =
            format!("[libraries.'{name}']\ncomponents = ['runtime']\nheaders.required = ['a.h']");
        Manifest::parse("test", &format!("format = 1\n{table}")).is_ok()
    };
    let crates = "core std alloc libloading ffi libraries releases support checked raw symbols \
        per_thread default shared v13_3 v12_9 self super crate gen try mod lib main library";
    let names = Vec::from_iter(crates.split_whitespace().map(String::from).filter(is_accepted));
    let mut project = Project::new("libraries");
    let header =
        "typedef struct { int a; } Common; typedef int u32; int call(Common it, u32 count);";
    let roles = "[roles]\n'call(a: Common, b: c_int) -> c_int' = {}";
    names.iter().for_each(|name| project.library(name, header, "", roles));
    project.generate(&["13.2.2", "13.3.0"]);
    let calls = each(&names, "let _ = ctk_bindings::v13_3::@::checked::call;");
    project.run(&[String::new()], &format!("fn main() {{ {calls} }}"));
}
