//! Checks that the diff and the guards judge a struct that grew by the ways in which it is passed.

use ctk_codegen::model::TargetSet;
use ctk_codegen::reports::diff::{Change, Diff, Format, Severity};
use ctk_testkit::assert_has;
use ctk_testkit::stages::{Inputs, made_up, snapshot_text, store};

const RELEASES: [&str; 2] = ["13.0.0", "13.1.0"];
const PADDED: &str = "union padded size=64 align=4 / union padded.s: s offset=0 / \
                      function inside(a: *mut padded)";

/// The lines of a snapshot in which `s` has 4 bytes, or 8. `OLD|NEW` is a word that differs too.
fn side(facts: &str, index: usize) -> String {
    let facts = format!("struct s size=4|size=8 align=4 / {facts}");
    let words = facts.split(' ').map(|word| word.split('|').nth(index).unwrap_or(word));
    words.collect::<Vec<_>>().join(" ").replace(" / ", "\n") + "\n"
}

fn case(facts: &str) -> Inputs {
    let text = |index| snapshot_text("driver", RELEASES[index], "linux", &side(facts, index));
    let history = store("driver", [0, 1].map(|index| (RELEASES[index], text(index))));
    Inputs { history, ..Inputs::new(Default::default()) }
}

fn diff(case: &Inputs) -> Diff {
    let [old, new] = RELEASES.map(|release| case.release(release));
    Diff::new(&old, &new, TargetSet::ALL, &case.annotations)
}

fn severity(diff: &Diff) -> Severity {
    let is_it = |it: &&Change| it.subject.parent.is_none() && it.subject.name == "s";
    diff.changes.iter().find(is_it).unwrap().severity
}

fn guarded(case: &Inputs) -> String {
    let guards = case.guards(RELEASES[0]).by_api.into_values().flatten();
    guards.map(|(function, _)| function).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_way_counts() {
    use Severity::{Abi, Source};
    let holder = |size, field| {
        format!("struct h {size} align=8 / struct h.{field} offset=0 / function f(a: *mut h)")
    };
    let middle = "struct m size=4|size=8 align=4 / struct m.s: s offset=0";
    for (facts, expected, refused) in [
        (String::new(), Source, ""),
        ("function f(a: s)".into(), Abi, "f"),
        ("function f() -> *const s".into(), Abi, "f"),
        ("function f(a: fn(b: *mut s))".into(), Abi, "f"),
        ("function f(a:|g(a: *mut s) / function f|g symbol=f".into(), Abi, "f"),
        ("function f(a: *mut s) / function f symbol=f_v1|symbol=f_v2".into(), Source, ""),
        ("typedef cast = fn(b: *mut s)".into(), Abi, ""),
        ("struct untyped size=8 align=8 / struct untyped.s: *mut s offset=0".into(), Abi, ""),
        (holder("size=8", "s: s"), Source, ""),
        (holder("size=8|size=16", "s: s"), Abi, "f"),
        (holder("size=8", "s: *mut s"), Abi, "f"),
        (holder("size=8", "old:|h.new: *mut s"), Abi, "f"),
        // The second element moves, but stays within the holder.
        (holder("size=64", "s: [s; 2]"), Abi, ""),
        (holder("size=8", "s: [s; 0]"), Abi, "f"),
        (format!("{middle} / {}", holder("size=8", "m: m")), Source, ""),
        (format!("{middle} / function f(a: *mut m)"), Abi, "f"),
    ] {
        let case = case(&format!("{PADDED} / {facts}"));
        assert_eq!((severity(&diff(&case)), &*guarded(&case)), (expected, refused), "{facts}");
    }
}

#[test]
fn a_field_that_is_renamed_together_with_its_struct_is_followed() {
    for record in ["struct", "union"] {
        let case = case(&format!(
            "struct first|second size=4|size=8 align=4 / {record} h size=8 align=8 / \
             {record} h.old:|h.new: *mut first|second offset=0 / function f(a: *mut h)"
        ));
        assert_eq!(guarded(&case), "f", "{record}");
    }
}

#[test]
fn a_struct_that_no_function_names_may_travel_untyped() {
    for facts in ["", "union padded size=64 align=4 / union padded.s: s offset=0"] {
        assert_eq!(severity(&diff(&case(facts))), Severity::Abi);
    }
}

#[test]
fn a_library_that_imports_a_struct_passes_it_too() {
    let [old, new] = [0, 1].map(|index| {
        let mut toolkit = made_up("base", "1.0.0", "linux", &side(PADDED, index));
        let user = made_up("user", "1.0.0", "linux", "import s from=base\nfunction f(a: *mut s)");
        toolkit.apis.extend(user.apis);
        toolkit
    });
    let diff = Diff::new(&old, &new, TargetSet::ALL, &Default::default());
    assert_eq!(severity(&diff), Severity::Abi);
}

#[test]
fn a_change_that_annotations_call_harmless_says_so_and_is_not_guarded() {
    let mut case = case("function f(a: *mut s)");
    let notes = case.annotations.entry("driver".into()).or_default();
    notes.resizable.insert("s".into(), "It states its size.".into());
    assert_eq!(guarded(&case), "");
    let text = diff(&case).render(Format::Markdown).unwrap();
    assert_has(&text, &["size 4 -> 8, annotated as harmless: It states its size"]);
}
