//! Checks each rule of the diff on the smallest models that show it.

use ctk_codegen::model::{TargetSet, Toolkit};
use ctk_codegen::project::annotations::{AnnotationSet, Annotations};
use ctk_codegen::reports::diff::{Change, Diff, Format, Severity, breaking_report, changes_page};
use ctk_testkit::stages::made_up;

/// `facts` are lines of a snapshot, with ` / ` between them.
fn model(facts: &str) -> Toolkit {
    made_up("demo", "1.0.0", "linux", &facts.replace(" / ", "\n"))
}

fn annotations() -> AnnotationSet {
    let listed = |name: &str| [(name.into(), "a test".into())].into();
    let demo =
        Annotations { counters: listed("COUNT"), handles: listed("address"), ..Default::default() };
    [("demo".into(), demo)].into()
}

fn changes(old: &str, new: &str) -> Vec<Change> {
    Diff::new(&model(old), &model(new), TargetSet::ALL, &annotations()).changes
}

/// Both sides have `shared`. The changes must read as `expected`.
#[track_caller]
fn check(shared: &str, old: &str, new: &str, expected: &str) {
    let brief = |change: &Change| {
        let words = format!("{:?} {:?}", change.severity, change.verb).to_lowercase();
        format!("{words} {}", change.subject.name)
    };
    let changes = changes(&format!("{shared} / {old}"), &format!("{shared} / {new}"));
    assert_eq!(changes.iter().map(brief).collect::<Vec<_>>().join(", "), expected);
}

#[test]
fn values() {
    let e = "enum e size=4 / enum e::KEPT = 0";
    check(e, "enum e::A = 1", "enum e::A = 2", "abi changed A");
    check(e, "enum e::A = 1", "enum e::B = 1", "source renamed B");
    check(e, "enum e::A = 1", "enum e::B = 2", "source removed A, additive added B");
    check(
        e,
        "enum e::COUNT = 1",
        "enum e::A = 1 / enum e::COUNT = 2",
        "additive added A, additive changed COUNT",
    );
    check(e, "enum e::COUNT = 1", "enum e::A = 1", "additive added A, source removed COUNT");
    check(e, "enum e::A = 1 comment=1", "enum e::A = 1 comment=2", "additive changed A");
    check(e, "", "enum e::A = -1", "source changed e, additive added A");
    check(e, "constant A = 1", "enum e::A = 1", "source changed A");
    check(e, "constant A = 1", "enum e::A = 2", "abi changed A");
    check("", "constant A = 1", "constant A: u64 = 1", "source changed A");
    check(
        "",
        "constant QUEUE_IS_FUL = 1",
        "constant QUEUE_IS_FULL = 1",
        "source renamed QUEUE_IS_FULL",
    );
    check("", "constant HOT = 1", "constant WIDE = 1", "source removed HOT, additive added WIDE");
}

#[test]
fn functions() {
    let f = "function f(a: c_int)";
    check("", f, "function f(renamed: c_int) / note f group G", "");
    check("", f, "function f(a: i32)", "additive changed f");
    check("", f, "function f(a: c_uint)", "source changed f");
    check("", f, "function f(a: f32)", "abi changed f");
    check("", f, "function f(a: c_int, b: c_int)", "abi changed f");
    check("", f, "function f(a: u64) / function f symbol=f_v2", "source changed f");
    check("", f, "function g(a: c_int) / function g symbol=f", "source renamed g");
    check("", f, "function g(a: c_int)", "source removed f, additive added g");
    check("", f, "skipped f \"inline\"", "source removed f");
    check(f, "", "function f deprecated", "additive changed f");
    check(f, "", "function f per-thread=f_ptsz", "source changed f");
    let moved = "function f(a: u64) / function f symbol=f_v2 / function f per-thread=p";
    check("", "function f(a: u8) / function f per-thread=p", moved, "abi changed f");
}

#[test]
fn types_count_as_what_they_resolve_to() {
    let shared = "typedef word = u64 / typedef size = word / typedef address = u64 / \
                  handle a tag=a_st / handle also_a tag=a_st / handle b tag=b_st / \
                  struct p size=8 align=8 / struct p.next: *mut p offset=0 / \
                  struct q size=8 align=8 / struct q.link: *mut q offset=0 / \
                  struct r size=16 align=8";
    for (old, new, severity) in [
        ("u64", "size", "additive"),
        ("u64", "address", "source"),
        ("u32", "size", "abi"),
        ("a", "also_a", "additive"),
        ("a", "*mut c_void", "source"),
        ("a", "b", "abi"),
        ("*mut p", "*const p", "source"),
        ("*mut p", "*mut q", "source"),
        ("*mut p", "*mut r", "abi"),
        ("fn(x: u8)", "fn(x: u16)", "abi"),
    ] {
        let [old, new] = [old, new].map(|ty| format!("function f(a: {ty})"));
        check(shared, &old, &new, &format!("{severity} changed f"));
    }
    check("", "typedef t = u32", "enum t size=4", "source changed t");
    check("", "typedef t = u8", "enum t size=4", "abi changed t");
}

#[test]
fn the_fields_of_two_structs_are_paired_by_name_before_position() {
    let shared = "struct p size=8 align=4 / struct p.x: u32 offset=0 / struct p.y: u32 offset=4 / \
                  struct q size=8 align=4 / struct q.y: u32 offset=0 / struct q.x: u32 offset=4";
    check(shared, "function f(a: *mut p)", "function f(a: *mut q)", "abi changed f");
}

#[test]
fn a_renamed_type_is_one_change() {
    let named = |facts: &str| ["first", "second"].map(|name| facts.replace('#', name));
    for facts in [
        "enum # size=4 / enum #::A = 0 / function f(a: #)",
        "handle # tag=thing_st / function f(a: *mut #)",
        "struct # size=8 align=4 / struct #.x: u32 offset=0 / struct #.y: u32 offset=4",
    ] {
        let [old, new] = named(facts);
        check("", &old, &new, "source renamed second");
    }
    let versioned = "struct s_v1 size=4 align=4 / typedef s = s_v1";
    check("function f(a: s)", "struct s size=4 align=4", versioned, "additive renamed s_v1");
    check("function f(a: s)", "struct s size=8 align=4", versioned, "abi renamed s_v1");
    check("", versioned, &versioned.replace("align=4", "align=2"), "abi changed s");
}

#[test]
fn fields() {
    let s = "struct s size=8 align=4 / struct s.a: u32 offset=0";
    let b = "struct s.b: u32 offset=4";
    check(s, b, "struct s.c: u32 offset=4", "source renamed c");
    check(s, b, "struct s.b: f32 offset=4", "abi changed b");
    check(s, b, "struct s.b: u32 offset=4 shift=0 width=3", "abi changed b");
    check(s, b, "struct s.c: f32 offset=4", "abi removed b, source added c");
    check(s, b, "struct s.reserved: u32 offset=4", "source removed b, source added reserved");
    let carved = "struct s.b: u8 offset=4 / struct s.reserved: [u8; 3] offset=5";
    check(
        s,
        "struct s.reserved: [u8; 4] offset=4",
        carved,
        "source added b, source changed reserved",
    );

    let union = "struct s.anon: s_anon offset=4 anonymous / union s_anon size=4 align=4 / \
                 union s_anon.b: u32 offset=0";
    check(s, b, union, "source changed b");
    check(&format!("{s} / {union}"), "", "union s_anon.c: f32 offset=0", "additive added c");
    let named = "struct s.u: s_u offset=4 / union s_u size=4 align=4 / union s_u.b: u32 offset=0";
    check(s, b, named, "source removed b, source added u");
}

#[test]
fn a_layout_change_names_the_functions_that_it_reaches() {
    let shared = "struct outer size=8 align=8 / struct outer.inner: *mut alias offset=0 / \
                  typedef alias = s / function direct(a: s) / function unrelated(a: u8) / \
                  function through(callback: fn(a: *const outer))";
    let [old, new] = [4, 8].map(|size| format!("{shared} / struct s size={size} align=4"));
    let [change] = &changes(&old, &new)[..] else { panic!() };
    assert!(change.reaches.iter().eq(["direct", "through"]));
}

#[test]
fn only_a_break_or_a_lost_target_stops_a_line_from_moving() {
    let report = |old: &Toolkit, new: &Toolkit| breaking_report(old, new, &annotations()).unwrap();
    let (small, large) = (model("constant A = 1"), model("constant A = 1 / constant LIMIT = 2"));
    assert_eq!(report(&small, &large), None);
    let text = report(&large, &small).unwrap();
    assert!(text.contains("- constant LIMIT") && !text.contains('\x1b'), "{text}");

    let mut narrow = model("constant A = 1 @ linux-x86_64");
    narrow.apis[0].targets = ctk_codegen::model::Target::LinuxX64.into();
    assert_eq!(report(&narrow, &small), None);
    assert!(report(&small, &narrow).unwrap().contains("demo on linux-aarch64"));
}

#[test]
fn the_committed_page_never_quotes_a_header() {
    let [mut old, mut new] =
        ["enum e::A = 0 comment=1", "enum e::A = 0 comment=2 / enum e::B = 1 comment=3"]
            .map(|facts| model(&format!("enum e size=4 / {facts}")));
    for toolkit in [&mut old, &mut new] {
        let comments = ["A", "B"].map(|name| (name.into(), "/** Private words */".into()));
        toolkit.comments.insert("demo".into(), comments.into());
    }
    let page = changes_page(&old, &new, &annotations()).unwrap();
    assert!(page.contains("comment reworded") && !page.contains("Private"), "{page}");
}

#[test]
fn an_imported_type_has_the_size_that_its_own_library_gives_it() {
    let severity = |integer: &str| {
        let sides = [integer, "code"].map(|ty| {
            let mut toolkit = model(&format!("import code from=base / function f(a: {ty})"));
            toolkit.apis.extend(made_up("base", "1.0.0", "linux", "enum code size=4").apis);
            toolkit
        });
        Diff::new(&sides[0], &sides[1], TargetSet::ALL, &annotations()).worst().unwrap()
    };
    assert_eq!([severity("u32"), severity("u64")], [Severity::Source, Severity::Abi]);
}

#[test]
fn a_struct_constant_shows_the_parts_that_differ() {
    let [old, new] = [".b[1] = 2", ".b[1] = 3, .c.d = 0.5"].map(|parts| {
        model(&format!("struct s size=16 align=4 / constant INIT: s = {{.a = 1, {parts}}}"))
    });
    let diff = Diff::new(&old, &new, TargetSet::ALL, &annotations());
    assert_eq!(diff.worst(), Some(Severity::Abi));
    for (format, expected) in [
        (Format::Text, "{.b[1] = 2, .c.d = 0} -> {.b[1] = 3, .c.d = 0.5}"),
        (Format::Markdown, "`{.b[1] = 2, .c.d = 0}` -> `{.b[1] = 3, .c.d = 0.5}`"),
        (Format::Json, r#""new": "{.a = 1, .b[1] = 3, .c.d = 0.5}""#),
    ] {
        let text = diff.render(format).unwrap();
        assert!(text.contains(expected), "{text}");
    }
}
