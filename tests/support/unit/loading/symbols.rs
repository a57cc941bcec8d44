//! Which functions of a loaded library a call reaches.

use super::{Folder, load};
use crate::support::{ErrorKind, Probe, Spec, Symbol};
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

#[test]
fn a_guard_admits_its_first_release_but_not_its_limit() {
    let folder = Folder::new();
    let file = folder.library("libguarded.so", SOURCE, &[]);
    let telling = load(Spec { probe: Probe::Number("release", &[]), ..SPEC }, &file).unwrap();
    let run = |library| Symbol::new(library, "run_v2", "", "13.0");
    leak(run(telling).layout_from(13, 2, 0).layout_before(13, 3, 0)).load().unwrap();

    let refusal = |symbol| leak(symbol).load().unwrap_err();
    assert_has(refusal(run(telling).layout_from(13, 3, 0)), &["is of CUDA 13.2", "from 13.3"]);
    assert_has(refusal(run(telling).layout_before(13, 2, 0)), &["LAYOUT_MISMATCH", "before 13.2"]);
    let silent = load(Spec { probe: Probe::Pair("absent"), ..SPEC }, &file).unwrap();
    assert_has(refusal(run(silent).layout_from(13, 0, 0)), &["does not tell its release"]);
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
