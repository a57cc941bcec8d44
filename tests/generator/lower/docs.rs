//! Checks what the documentation says of made-up functions and releases.

use ctk_codegen::project::manifest::Manifest;
use ctk_testkit::assert_has;

use super::checked::{checked, run};

const TYPES: [&str; 9] = [
    "enum Mode size=4",
    "enum Mode::FAST = 0",
    "handle Queue tag=Queue_st",
    "typedef Place = u64",
    "typedef Plan = c_int",
    "struct Plain size=4 align=4",
    "struct Plain.n: c_int offset=0",
    "struct Job size=8 align=8",
    "struct Job.queue: Queue offset=0",
];
const HANDLES: &str = "handles = { Place = 'An address.', Plan = 'A number.' }\n\
                       addresses.Place = 'The same.'\n";

/// The Safety section of the one function, or `None`.
fn safety(prototype: &str, roles: &str, more: &str) -> Option<String> {
    let annotations = format!("{HANDLES}{more}\n[roles]\n'{prototype}' = {{ {roles} }}");
    let rendered = run(&[&[&TYPES[..], &[prototype]].concat()], &annotations).unwrap();
    let (_, section) = checked(&rendered, 0).unwrap().split_once("/// # Safety\n/// ")?;
    section.lines().next().map(str::to_owned)
}

#[test]
fn safety_says_what_each_role_leaves_to_the_caller() {
    for (prototype, roles, expected) in [
        ("f(a: Queue, n: c_int, b: Queue) -> S", "", "`a` and `b` must be live."),
        (
            "f(at: Place) -> S",
            "",
            "While in use, the memory at `at` must be valid and large enough.",
        ),
        (
            "f(x: *const c_int, y: *mut c_int, z: *mut c_int) -> S",
            "x = 'raw', y = 'raw', z = 'out'",
            "While in use, `x` must be valid for reads; `y` must be valid for reads and writes.",
        ),
        (
            "f(all: *mut *mut c_void) -> S",
            "all = 'raw'",
            "While in use, `all` must be valid for reads and writes. \
             Each pointer or handle read from `all` must be valid.",
        ),
        (
            "f(jobs: *const Job, n: c_int, plain: *const Plain, one: Job) -> S",
            "jobs = 'slice(n)', plain = 'in'",
            "Each pointer or handle read from `jobs` and `one` must be valid.",
        ),
        (
            "f(plan: Plan, size: usize, made: *mut Queue) -> S",
            "made = 'out'",
            "`plan` must come from the library. Follow the C function's rules on arguments, \
             threads and call order; there is no other duty.",
        ),
        (
            "f(mode: Mode, size: usize) -> S",
            "",
            "`mode` must hold only values that C defines. Follow the C function's rules on \
             arguments, threads and call order; there is no other duty.",
        ),
    ] {
        assert_eq!(safety(prototype, roles, "").as_deref(), Some(expected));
    }
    assert_eq!(
        safety("f(a: Queue) -> S", "", "safety.'Open *it*.' = ['f']").unwrap(),
        r"`a` must be live. Open \*it\*."
    );
    assert_eq!(safety("f(n: c_int) -> S", "safe = true", ""), None);
}

#[test]
fn a_function_without_a_sentence_opens_with_its_closest_group() {
    let annotations = "summaries.getAll = 'Gets all.'\n\
                       groups = { Reading = ['get*', '*?*?*?*?*'], Names = ['get*Name'] }\n\
                       roles.'{getAll,getOne,getOneName}' = {}";
    let rendered = run(&[&["getAll() -> S", "getOne() -> S", "getOneName() -> S"]], annotations);
    let files = rendered.unwrap().bindings;
    for file in ["functions", "checked"] {
        assert_has(
            &files[&format!("src/v13_0/nvvm/{file}.rs")],
            &["/// Gets all.\n", "getAll(", "/// Reading.\n", "getOne(", "/// Names.\n"],
        );
    }
}

#[test]
fn a_type_names_its_users_even_through_a_typedef() {
    let release = [
        "enum Mode size=4",
        "enum Mode::FAST = 0",
        "enum Spare size=4",
        "enum Spare::IDLE = 0",
        "typedef Alias = Mode",
        "struct A size=4 align=4",
        "struct A.mode: Mode offset=0",
        "configure(a: *mut A, from: Mode, to: Mode) -> S",
        "set(mode: Alias) -> S",
    ];
    let files = run(&[&release], "").unwrap().bindings;
    let text = String::from_iter(files.values().map(String::as_str));
    for sentence in [
        "/// Used by [`set`], [`configure`] and others.\n",
        "/// Constants such as `IDLE`.\n",
        "/// A struct of 4 bytes. Used by [`configure`].\n",
    ] {
        assert_has(&text, &[sentence]);
    }
}

#[test]
fn a_counter_is_dated_by_its_name_and_not_by_its_value() {
    let releases: &[&[&str]] = &[
        &["enum E size=4", "enum E::A = 0", "enum E::MAX = 1"],
        &["enum E size=4", "enum E::A = 0", "enum E::B = 1", "enum E::MAX = 2", "enum E::LATE = 3"],
        // A changed value gives this release its own type.
        &["enum E size=4", "enum E::A = 5", "enum E::B = 1", "enum E::MAX = 6", "enum E::LATE = 7"],
    ];
    let files = run(releases, "counters = { MAX = 'Moves.', LATE = 'Moves.' }").unwrap().bindings;
    for module in ["v13_1", "v13_2"] {
        let text = &files[&format!("src/{module}/nvvm/constants.rs")];
        assert_has(text, &["/// Added in CUDA 13.1.\npub const LATE", "pub const MAX"]);
        assert_eq!(text.matches("Added").count(), 1, "{text}");
    }
    assert_has(&files["src/v13_2/nvvm/enums.rs"], &["/// Added in CUDA 13.1.\n    B = 1"]);
}

#[test]
fn a_function_is_dated_by_its_name_and_its_symbol_apart() {
    let releases: &[&[&str]] = &[
        &["old() -> S symbol=old_v2"],
        &["old() -> S", "new() -> S"],
        &["old() -> S", "new() -> S symbol=new_v2"],
    ];
    let files = run(releases, "roles.'{old,new}' = {}").unwrap().bindings;
    for file in ["functions", "checked"] {
        let text = |module| &files[&format!("src/{module}/nvvm/{file}.rs")];
        let old = "Added in CUDA 13.0 or earlier. Calls the symbol `old`, added in CUDA 13.1, \
                   or an equivalent where that is absent.";
        assert_has(text("v13_1"), &["Added in CUDA 13.1. Calls the symbol `new`, or", old]);
        let new = "Added in CUDA 13.1. Calls the symbol `new_v2`, added in CUDA 13.2";
        assert_has(text("v13_2"), &[new, "#[doc(alias = \"new_v2\")]"]);
    }
    assert_has(&files["src/v13_2/nvvm/mod.rs"], &["is from CUDA 13.0 or earlier"]);
}

#[test]
fn a_manual_must_be_a_web_address() {
    let parse =
        |manual| Manifest::parse("m", &format!("format = 1\nlibraries.nvvm.manual = {manual:?}"));
    assert!(parse("https://example.org/a.html#b").is_ok());
    for manual in ["example.org", "https://example.org/a> b", "javascript:a", "https://a\nb"] {
        let error = format!("{:#}", parse(manual).unwrap_err());
        assert_has(&error, &["libraries.nvvm", "`manual` must be"]);
    }
}
