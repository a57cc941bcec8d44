//! Checks the entries of `[roles]` that several functions share.

use ctk_codegen::project::annotations::roles::Roles;
use ctk_testkit::annotations::role_faults;
use ctk_testkit::stages::{made_up, read_annotations};

use super::checked::{checked, run};

#[test]
fn a_family_covers_the_names_that_it_spells_and_no_other() {
    let names = ["getA", "getA_64", "getB", "getCx", "getCy_64", "get", "getD", "getA_32"];
    let functions = names.map(|name| format!("{name}(x: *mut f32, type: *mut c_int) -> S"));
    let roles = "families.early = ['A', 'B']
        [roles]
        'get{$early, C{x,y},}{,_64}' = { type = 'out' }";
    let rendered = run(&[&functions.each_ref().map(String::as_str)], roles).unwrap();
    let (text, [warning]) = (checked(&rendered, 0).unwrap(), &rendered.warnings[..]) else {
        panic!("{:?}", rendered.warnings)
    };
    for name in &names[..6] {
        let head = format!("pub unsafe fn {name}(x: *mut f32) -> Result<c_int, Error>");
        assert!(text.contains(&head), "{name} is not in {text}");
    }
    for name in &names[6..] {
        assert!(!text.contains(name) && warning.contains(name), "{name}");
    }
}

#[test]
fn a_prototype_wins_over_a_family() {
    let roles = "[roles]
        f = { n = 'out' }
        'f(size: *mut usize) -> S' = { size = 'in_out' }";
    let rendered = run(&[&["f(n: *mut c_int) -> S"], &["f(n: *mut usize) -> S"]], roles).unwrap();
    assert!(checked(&rendered, 0).unwrap().contains("fn f() -> Result<c_int, Error>"));
    assert!(checked(&rendered, 1).unwrap().contains("fn f(n: &mut usize)"));
}

#[test]
fn members_that_the_roles_do_not_fit_are_left_out_with_one_warning() {
    let functions = [
        "a(size: *mut c_int) -> S",
        "b(sizes: *mut c_int) -> S",
        "c(size: *const c_int) -> S",
        "d(size: *mut c_int) -> f32",
    ];
    let rendered = run(&[&functions], "roles.'{a,b,c,d}' = { size = 'out' }").unwrap();
    assert_eq!(checked(&rendered, 0).unwrap().matches("unsafe fn").count(), 1);
    let [warning] = &rendered.warnings[..] else { panic!("{:?}", rendered.warnings) };
    for part in ["`b` in 13.0.0", "did you mean `sizes`?", "nvvm.toml", "`{a,b,c,d}`", "2 more"] {
        assert!(warning.contains(part), "{part} is not in: {warning}");
    }
}

#[test]
fn a_bad_family_is_an_error_even_if_the_release_has_no_member() {
    let huge = format!("'{}' = {{}}", "{a,b,c,d}".repeat(40));
    for (table, fault) in [
        ("'g*' = {}", "cannot use wildcards"),
        ("'g[SD]' = {}", "cannot use wildcards"),
        ("'g{a,b' = {}", "has no matching `}`"),
        ("'ga}' = {}", "has no matching `{`"),
        ("'a,b' = {}", "between braces"),
        ("'g$real' = {}", "between braces"),
        ("'g é' = {}", "cannot be part of"),
        ("'g{$reel}' = {}", "did you mean `real`?"),
        ("'g{$none}' = {}", "is empty"),
        ("'g{$odd}' = {}", "\"a,b\" in the list `odd`"),
        ("'g{a,b}(n: u8)' = {}", "both braces and a parameter list"),
        ("'g{a,b}' = {}\n'g{b,c}' = {}", "`gb` is also in the family `g{a,b}`"),
        ("g = { p = 'output' }", "unknown role `output`"),
        ("g = { p = 'undecided' }", "read the function's documentation"),
        ("g = { p = 1 }", "must be text"),
        ("g = { safe = 'yes' }", "true or false"),
        ("g = { return = 'state' }", "unknown return role"),
        (&huge, "more than 100000 functions"),
    ] {
        let text = format!("[families]\nreal = ['S']\nnone = []\nodd = ['a,b']\n[roles]\n{table}");
        let error = run(&[&["f() -> S"]], &text).err().unwrap_or_else(|| panic!("{table}"));
        for part in ["annotations/nvvm.toml", "in the entry for", fault] {
            assert!(error.contains(part), "{table}: {part} is not in: {error}");
        }
    }
}

#[test]
fn the_check_of_our_tables_finds_gaps_misfits_and_unused_keys() {
    let facts = ["a", "b", "c"].map(|f| format!("function {f}()\nfunction {f} symbol={f}\n"));
    let toolkit = made_up("nvvm", "13.0.0", "linux-x86_64", &facts.concat());
    let text =
        "format = 1\n[roles]\n'{a,x}' = {}\nb = { n = 'out' }\n'{y,z}' = {}\n'a(n: u8)' = {}";
    let notes = &read_annotations("nvvm", text)["nvvm"];
    let roles = Roles::parse(notes.roles.as_ref().unwrap(), &notes.families).unwrap();
    let faults = role_faults(&[toolkit], "nvvm", &roles);
    let parts = ["a(n: u8) matches nothing", "{y,z} matches nothing", "b: unknown", "entry for c"];
    assert_eq!(faults.len(), parts.len(), "{faults:?}");
    assert!(faults.iter().zip(parts).all(|(fault, part)| fault.contains(part)), "{faults:?}");
}
