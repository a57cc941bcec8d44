//! Checks the loader's table for made-up releases: where a symbol is refused, and what serves instead.

use ctk_testkit::stages::{Inputs, read_annotations, snapshot_text, store};

/// The rules of `f` in the module of `own`, given these releases and their facts.
fn rules(library: &str, own: &str, releases: &[(&str, &str)]) -> String {
    let text = |it, facts| {
        snapshot_text(
            library,
            it,
            "linux-x86_64",
            &format!("function cuDriverGetVersion()\n{facts}"),
        )
    };
    let texts = releases.iter().map(|&(it, facts)| (it, text(it, facts)));
    let notes =
        read_annotations(library, "format = 1\ncounters.COUNT = 'x'\nresizable.Sized = 'x'");
    let case = Inputs { history: store(library, texts), ..Inputs::new(notes) };
    let files = case.render(&[case.release(own)]).unwrap().bindings;
    let symbols = files.iter().filter(|(path, _)| path.contains(&format!("/{library}/symbols")));
    let text = String::from_iter(symbols.flat_map(|(_, text)| text.split_whitespace()));
    let each = text.split("symbol!(").filter(|it| it.starts_with("f,") || it.starts_with("f="));
    let each = each
        .filter_map(|it| Some(it.split(");").next()?.split_once(",\"")?.1.split_once("\",")?.1));
    Vec::from_iter(each).join(" | ")
}

/// What becomes of one function between two releases: under one symbol of a driver, under a new
/// one, and under one symbol of two majors.
fn outcomes(old: &str, new: &str) -> [bool; 3] {
    let renamed = format!("{new}\nfunction f symbol=f_v2");
    [
        rules("driver", "13.0.0", &[("12.0.0", old), ("13.0.0", new)]).is_empty(),
        !rules("driver", "13.0.0", &[("12.0.0", old), ("13.0.0", &renamed)]).is_empty(),
        rules("runtime", "13.0.0", &[("12.0.0", old), ("13.0.0", new)]).is_empty(),
    ]
}

fn record(size: u64, fields: &[&str]) -> String {
    let fields = String::from_iter(fields.iter().map(|field| format!("struct S.{field}\n")));
    format!("function f(s: *mut S)\nstruct S size={size} align=4\n{fields}")
}

fn numbered(values: &[&str]) -> String {
    let values = String::from_iter(values.iter().map(|value| format!("enum E::{value}\n")));
    format!("enum E size=4\n{values}{}", record(4, &["e: E offset=0"]))
}

const A: &str = "a: c_int offset=0";

#[test]
fn what_does_not_reach_the_machine_code_is_no_difference() {
    let sized = |size| record(size, &[A]).replace(" S", " Sized");
    for (old, new) in [
        ("function f(a: *mut c_int)".into(), "function f(b: *const c_uint)".into()),
        ("function f(a: c_int)".into(), "enum E size=4\nenum E::X = 0\nfunction f(a: E)".into()),
        (numbered(&["X = 0", "COUNT = 1"]), numbered(&["X = 0", "Y = 1", "COUNT = 2"])),
        (record(4, &[A]), record(4, &["renamed: c_int offset=0"])),
        (
            record(12, &[A, "reserved: [c_int; 2] offset=4"]),
            record(12, &[A, "b: f32 offset=4", "reserved: [c_int; 1] offset=8"]),
        ),
        (sized(4), sized(8)),
    ] {
        assert_eq!(outcomes(&old, &new), [true; 3], "{new}");
    }
}

#[test]
fn another_signature_or_size_is_never_called() {
    let callback = |ty| format!("function f(a: fn(b: {ty}))");
    for (old, new) in [
        ("function f(a: c_int)".into(), "function f(a: c_int, b: c_int)".into()),
        ("function f(a: c_int)".into(), "function f(a: f32)".into()),
        ("function f(a: *mut c_int)".into(), "function f(a: *mut usize)".into()),
        ("function f(s: c_int)".into(), record(4, &[A]).replace("*mut ", "")),
        ("function f() -> c_int".into(), "function f()".into()),
        (callback("c_int"), callback("usize")),
        (record(4, &[A]), record(8, &[A, "b: c_int offset=4"])),
    ] {
        assert_eq!(outcomes(&old, &new), [false; 3], "{new}");
    }
}

#[test]
fn moved_fields_and_numbers_are_trusted_only_under_one_symbol_of_one_line_of_releases() {
    for (old, new) in [
        (numbered(&["X = 0", "Y = 1"]), numbered(&["Y = 0", "X = 1"])),
        (
            record(8, &[A, "b: c_int offset=4"]),
            record(8, &["b: c_int offset=0", "a: c_int offset=4"]),
        ),
        (record(4, &[A]), record(4, &["other: f32 offset=0"])),
    ] {
        assert_eq!(outcomes(&old, &new), [true, false, false], "{new}");
    }
}

#[test]
fn a_renamed_member_of_a_union_is_still_compared() {
    let side = |member, size| {
        format!(
            "function f(u: *mut U)\nunion U size=8 align=8\nunion U.{member}: *mut S offset=0\n\
             struct S size={size} align=4"
        )
    };
    assert_eq!(outcomes(&side("old", 4), &side("new", 4)), [true; 3]);
    assert_eq!(outcomes(&side("old", 4), &side("new", 8)), [false; 3]);
}

#[test]
fn a_plain_field_in_place_of_a_union_must_match_each_of_its_members() {
    let union = record(4, &["anon: S_anon offset=0 anonymous"])
        + "union S_anon size=4 align=4\nunion S_anon.a: c_int offset=0\nunion S_anon.b: f32 offset=0";
    assert_eq!(outcomes(&record(4, &["plain: c_int offset=0"]), &union), [true, false, false]);
}

#[test]
fn an_address_of_something_else_is_never_passed() {
    let types = "handle H tag=H_st\nopaque O tag=O_st\n";
    let side = |ty| format!("{types}function f(a: {ty})");
    for (old, new) in [("H", "*mut c_int"), ("fn(b: c_int)", "*mut c_int"), ("*mut O", "*mut f32")]
    {
        assert_eq!(outcomes(&side(old), &side(new)), [false; 3], "{old}");
    }
    assert_eq!(outcomes(&side("H"), &side("*mut c_void")), [true; 3]);
    let defined = "struct O size=4 align=4 tag=O_st\nfunction f(a: *mut O)";
    assert_eq!(outcomes(defined, &side("*mut O")), [true; 3]);
}

const PLAIN: &str = "function f(a: c_int)";
const SECOND: &str = "function f(a: c_int)\nfunction f symbol=f_v2";
const WIDE: &str = "function f(a: usize)";

#[test]
fn a_release_speaks_up_to_the_next_and_only_its_refusals_reach_back() {
    let releases = [
        ("12.1.0", PLAIN),
        ("12.2.0", PLAIN),
        ("12.4.0", WIDE),
        ("12.6.0", PLAIN),
        ("13.0.0", SECOND),
    ];
    let instead = r#"instead([12,1],[12,4],"f"),instead([12,6],[13,0],"f")"#;
    assert_eq!(rules("driver", "13.0.0", &releases), instead);
    assert_eq!(rules("driver", "12.4.0", &releases), "changed([],[12,4]),changed([12,6],[13,0])");
    let within = r#"changed([12,4],[12,6]),instead([13,0],[14],"f_v2")"#;
    assert_eq!(rules("nvvm", "12.2.0", &releases), within);
}

#[test]
fn a_plain_symbol_that_an_older_major_does_not_declare_is_not_trusted() {
    let expected = r#"changed([12],[13]),instead([12,9],[13],"f_v2")"#;
    assert_eq!(rules("nvvm", "13.0.0", &[("12.9.0", SECOND), ("13.0.0", PLAIN)]), expected);
}

#[test]
fn a_per_thread_function_never_falls_back_to_the_legacy_stream() {
    let new = format!("{SECOND}\nfunction f per-thread=f_v2_ptsz");
    let with = format!("{PLAIN}\nfunction f per-thread=f_ptsz");
    let releases = [("12.0.0", PLAIN), ("12.1.0", &with), ("13.0.0", &new)];
    let expected = r#"instead([12,0],[13,0],"f") | instead([12,1],[13,0],"f_ptsz")"#;
    assert_eq!(rules("driver", "13.0.0", &releases), expected);
}

#[test]
fn a_math_library_goes_by_its_own_version_within_each_major() {
    let versioned = |[major, minor, patch]: [u16; 3], facts| {
        let numbers = [("MAJOR", major), ("MINOR", minor), ("PATCH", patch)];
        String::from_iter(numbers.map(|(name, it)| format!("constant CURAND_VER_{name} = {it}\n")))
            + facts
    };
    let facts =
        [versioned([10, 3, 10], WIDE), versioned([10, 4, 0], WIDE), versioned([10, 4, 2], PLAIN)];
    let releases = [("12.9.0", &*facts[0]), ("13.0.0", &facts[1]), ("13.1.0", &facts[2])];
    assert_eq!(rules("curand", "13.1.0", &releases), "changed([12],[13,10,4,1])");
    // No snapshot shows 10.4.1, and across majors an unknown version is refused.
    assert_eq!(rules("curand", "12.9.0", &releases), "changed([13,10,4,1],[14])");
}
