//! Which functions of a loaded library a call reaches.

use super::{Folder, load};
use crate::support::{Error, ErrorKind, Rule, Spec, Symbol, VersionProbe};
use crate::unit::{ABSENT, SPEC, assert_has};

const SOURCE: &str = "int run_v2(int number) { return number + 1; }
                      int release(int *version) { *version = 13020; return 0; }";

fn leak(symbol: Symbol) -> &'static Symbol {
    Box::leak(Box::new(symbol))
}

#[test]
fn a_name_reaches_its_exported_symbol_and_no_other() {
    let library = load(SPEC, &Folder::new().library("libexports.so", SOURCE, &[])).unwrap();
    let run = leak(Symbol::new(library, "run", "run_v2", "13.0"));
    assert_eq!(unsafe { run.get::<unsafe extern "C" fn(i32) -> i32>().unwrap()(41) }, 42);

    let error = leak(Symbol::new(library, "run", "run_v3", "13.4")).load().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::SymbolNotFound);
    assert_has(error, &["run: ", "libexports.so) does not export run_v3", "13.4"]);
}

/// What `run` of a library of CUDA 13.2 adds, when its symbol is `symbol`.
fn added(
    probe: Option<VersionProbe>,
    symbol: &'static str,
    rules: Vec<Rule>,
) -> Result<i32, Error> {
    let source = format!(
        "{SOURCE} int run(int n) {{ return n + 10; }} int run_old(int n) {{ return n + 100; }}"
    );
    let folder = Folder::new();
    let library =
        load(Spec { release_probe: probe, ..SPEC }, &folder.library("libruled.so", &source, &[]))
            .unwrap();
    let run = leak(Symbol::new(library, "run", symbol, "13.0").with_rules(rules.leak()));
    run.load()?;
    Ok(unsafe { run.get::<unsafe extern "C" fn(i32) -> i32>().unwrap()(0) })
}

const REPORTING: Option<VersionProbe> = Some(VersionProbe::Number("release", [1000, 10]));
const SILENT: Option<VersionProbe> = Some(VersionProbe::Pair("absent"));

#[test]
fn a_refusal_applies_from_its_first_release_but_not_at_its_limit() {
    let around = vec![Rule::resized(&[13], &[13, 2]), Rule::changed(&[13, 3], &[])];
    assert_eq!(added(REPORTING, "run_v2", around).unwrap(), 1);

    let refusal = |probe, rule| added(probe, "run_v2", vec![rule]).unwrap_err();
    let resized = refusal(REPORTING, Rule::resized(&[], &[13, 3]));
    assert_has(
        resized,
        &["LAYOUT_MISMATCH", "belongs to CUDA 13.2", "sizes in releases before 13.3"],
    );
    let changed = refusal(REPORTING, Rule::changed(&[13, 2], &[]));
    assert_has(changed, &["another signature", "releases from 13.2"]);
    assert_has(refusal(SILENT, Rule::resized(&[13, 4], &[14])), &["does not report its release"]);
    // Rules for other major releases do not apply, even if the release is unknown.
    let others = vec![Rule::changed(&[12], &[13]), Rule::changed(&[14], &[15])];
    assert_eq!(added(SILENT, "run_v2", others).unwrap(), 1);
}

#[test]
fn a_fallback_symbol_is_used_only_in_its_releases_and_only_when_needed() {
    let instead = || Rule::instead(&[13, 2], &[13, 3], "run");
    assert_eq!(added(REPORTING, "run_v3", vec![instead()]).unwrap(), 10);
    assert_eq!(added(REPORTING, "run_v2", vec![instead()]).unwrap(), 1);
    assert_eq!(added(REPORTING, "run_v2", vec![Rule::changed(&[], &[]), instead()]).unwrap(), 10);
    for (probe, rule) in [
        (REPORTING, Rule::instead(&[13, 0], &[13, 2], "run")),
        (REPORTING, Rule::instead(&[13, 3], &[], "run")),
        (REPORTING, Rule::instead(&[], &[], "absent")),
        (SILENT, instead()),
        (None, Rule::instead(&[], &[], "run")),
    ] {
        assert_eq!(
            added(probe, "run_v3", vec![rule]).unwrap_err().kind(),
            ErrorKind::SymbolNotFound
        );
    }
}

#[test]
fn a_library_too_old_to_report_its_release_gets_the_newest_symbol_that_it_has() {
    let rules = [
        Rule::instead_if_unreported(&[13, 0], &[13, 1], "run_old"),
        Rule::instead_if_unreported(&[13, 1], &[13, 2], "run"),
        Rule::instead_if_unreported(&[13, 2], &[13, 3], "absent"),
    ];
    assert_eq!(added(SILENT, "run_v3", rules.into()).unwrap(), 10);
}

#[test]
fn a_variable_is_found_by_its_name() {
    let folder = Folder::new();
    let file = folder.library("libvariables.so", "const int answer = 42;", &[]);
    let library = load(SPEC, &file).unwrap();
    assert_eq!(unsafe { library.variable("answer").unwrap().cast::<i32>().read() }, 42);
    for name in ["question", "", "answer\0more"] {
        assert_eq!(library.variable(name).unwrap_err().kind(), ErrorKind::SymbolNotFound);
    }
    assert_eq!(ABSENT.variable("answer").unwrap_err().kind(), ErrorKind::LibraryNotLoaded);
}
