//! The oracle can fail: it notices one wrong value in a real crate, and each kind of difference
//! between a header and the crate made from it.

use std::fs;
use std::path::PathBuf;

use ctk_codegen::model::Target;
use ctk_testkit::oracle::{Subject, Verdict};
use ctk_testkit::package::standalone_crate;
use ctk_testkit::stages::{installed_headers, parse_folder, select};
use ctk_testkit::{host, scratch, write};

const HEADER: &str = include_str!("awkward.h");

/// Text of the header, what replaces it, and a part of the failure that must follow.
const EDITS: &[(&str, &str, &str)] = &[
    ("LIMIT 18", "LIMIT 19", "(it) == 19"),
    ("LIMIT 18", "LIMIT 18LL", "let it: i64 = m::LIMIT"),
    ("0.5f", "0.25f", "(it) == 1048576000"),
    ("caf", "cab", "b\"cab"),
    ("-0.0, 3", "0.0, 3", "/* OPTIONS */"),
    ("1, -4, GREEN", "1, -3, GREEN", "/* OPTIONS */"),
    ("{ 6 }", "{ .wide = 6 }", "/* OPTIONS */"),
    ("THIRD, 77", "THIRD, 78", "/* TIGHT */"),
    ("GREEN = 2", "GREEN = 3", "m::colour::GREEN"),
    ("HIGH = 1", "HIGH = 1, HIGHER", "m::level::HIGHER"),
    ("uint16_t port", "int16_t port", "of::<m::port>"),
    ("char rest[]", "char rest[99]", "[i8; 99]"),
    ("#pragma pack(push, 1)", "#pragma pack(push, 2)", "size_of::<m::packed>() == 12"),
    ("aligned(32)", "aligned(16)", "align_of::<m::nest>() == 16"),
    ("char low, high", "char high, low", "offset_of!(m::nest_anon_anon, high) == 0"),
    ("matrix[2][3]", "matrix[3][2]", "(*it).matrix"),
    ("delta : 5", "delta : 4", "set_delta"),
    ("int delta", "unsigned delta", "m::bits::delta"),
    ("const void *data", "void *data", "of::<m::visitor>"),
    ("enum level level", "int level", "= m::start"),
    ("double measure", "float measure", "= m::measure"),
    ("format, ...", "format", "= m::report"),
    ("start start_v2\n", "start start_v3\n", "b\"start_v3\""),
    ("start_v2_ptsz", "start_v2_ptds", "b\"start_v2_ptds\""),
    ("__attribute__((deprecated))", "", "= m::measure"),
    ("CUresult report", "__attribute__((deprecated)) CUresult report", "= m::report"),
    ("enum { LOOSE", "#define EXTRA 1\nenum { LOOSE", "EXTRA is missing"),
    ("LOOSE = 5", "LOOSE = 5, EXTRA", "EXTRA is missing"),
    ("CUresult report", "int extra(void); CUresult report", "extra is missing"),
    ("CUresult report", "typedef int extra; CUresult report", "extra is missing"),
    ("CUresult report", "struct extra { int a; }; CUresult report", "extra is missing"),
];

/// A crate made from the header, and the header's file.
fn awkward(name: &str, target: Target) -> (Subject, PathBuf) {
    let home = scratch(&format!("{name}-{}", target.short_name()));
    write(&home.join("cuda.h"), HEADER);
    let (path, triple) = (home.to_str().unwrap(), target.triple());
    let arguments = ["--cuda-home", path, "--lib", "driver", "--target", triple];
    let folder = standalone_crate(&format!("{name}-{triple}"), &arguments);

    let selection = select(&["driver"], &[target]);
    let headers = installed_headers(&home, &selection);
    let names = parse_folder(&home, None, selection);
    (Subject::new(name, &folder, vec![(headers, names)]), home.join("cuda.h"))
}

fn notices_each_edit(name: &str, target: Target) {
    let (subject, header) = awkward(name, target);
    assert!(subject.judge(target).assert_sound().bindable.is_empty());
    for (text, replacement, expected) in EDITS {
        assert!(HEADER.contains(text), "{text}");
        fs::write(&header, HEADER.replacen(text, replacement, 1)).unwrap();
        let Verdict { failures, .. } = subject.judge(target);
        // Plain `char` is unsigned on Arm Linux.
        let is_it = |failure: &String| failure.replace("[u8;", "[i8;").contains(expected);
        assert!(failures.iter().any(is_it), "{target}, after {replacement:?}: {failures:#?}");
    }
}

#[test]
fn each_kind_of_difference_is_noticed() {
    notices_each_edit("edits", host());
}

#[test]
#[ignore = "slow: other targets, through scripts/with-cross-tools"]
fn each_kind_of_difference_is_noticed_on_other_targets() {
    notices_each_edit("cross-edits", Target::LinuxArm64);
    notices_each_edit("cross-edits", Target::WindowsX64);
}

#[test]
fn a_needless_skip_is_noticed() {
    let (mut subject, _) = awkward("skips", host());
    for name in ["LIMIT", "measure"] {
        let skipped = ctk_codegen::model::Item::Skipped { reason: "none".into() };
        let item = subject.releases[0].1.apis[0].items.variants_mut(name.to_string());
        item.insert(host().into(), skipped);
    }
    assert_eq!(Vec::from_iter(subject.judge(host()).bindable), ["LIMIT", "measure"]);
}

#[test]
fn one_wrong_value_in_the_real_driver_is_noticed() {
    let arguments = ["--ctk", "13.3.0", "--lib", "driver", "--target", host().triple()];
    fs::remove_dir_all(scratch("standalone/spoiled")).unwrap();
    let folder = standalone_crate("spoiled", &arguments);
    let file = folder.join("src/v13_3/driver/enums.rs");
    let (good, bad) = ("NO_DEVICE = 100,", "NO_DEVICE = 99,");
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains(good));
    fs::write(&file, text.replace(good, bad)).unwrap();

    let subject = Subject::standalone("spoiled", &folder, "13.3.0", &["driver"], &[host()]);
    let Verdict { failures, .. } = subject.judge(host());
    assert!(matches!(&failures[..], [it] if it.contains("CUDA_ERROR_NO_DEVICE")), "{failures:#?}");
}
