//! Checks which symbol each call reaches, with fake libraries that print each one that is called.

use std::path::Path;
use std::process::Command;

use ctk_codegen::model::Release;
use ctk_testkit::oracle::{Callers, Subject, Tally};
use ctk_testkit::package::{Package, standalone_13_3};
use ctk_testkit::stages::PROJECT;
use ctk_testkit::{c, host, output, release, scratch};

use crate::quick_releases;

/// Their statistics grew in 13.4. They are the only calls that the first release of the crate refused.
const OVERRUNS: [&str; 3] = ["cuFileGetStatsL1", "cuFileGetStatsL2", "cuFileGetStatsL3"];

pub fn subject(name: &str, releases: &[Release], libraries: &[&str]) -> Subject {
    Subject::committed(name, releases, libraries, &[host()])
}

/// That first release called a module's own symbol wherever a library exported it.
pub fn assert_nothing_is_newly_refused(callers: &Callers, told: &[Release]) {
    let Tally { own, fell_back, refused, .. } = callers.meet_own_symbols(told);
    assert!(own > 1000 * told.len() && fell_back.is_empty(), "{own} {fell_back:?}");
    assert_eq!(Vec::from_iter(refused), OVERRUNS);
}

#[test]
fn both_majors_call_what_gcc_links_in_each_others_libraries_and_in_older_drivers() {
    let modules = subject("calls", &quick_releases(), &[]);
    let callers = Callers::new(&modules);
    // The headers of these two come in small wheels.
    let older = subject("older", &["12.0.1", "12.4.1"].map(release), &["driver", "nvml"]);
    let tally = callers.meet(&[&older]);
    assert!(tally.assert_sound().own > 10_000);
    for fallback in [
        "cuEventElapsedTime -> cuEventElapsedTime",
        "cudaWaitExternalSemaphoresAsync -> cudaWaitExternalSemaphoresAsync_v2_ptsz",
        "nvJitLinkCreate -> __nvJitLinkCreate_13_3",
    ] {
        assert!(tally.fell_back.contains(fallback), "{fallback}");
    }
    assert!(tally.refused.contains("cudaMemAdvise"));
    assert_nothing_is_newly_refused(
        &callers,
        &["11.8.0", "12.0.0", "12.7.0", "13.9.0"].map(release),
    );
}

#[test]
#[ignore = "slow: every release"]
fn the_other_releases_call_what_gcc_links() {
    let mut releases = PROJECT.manifest.releases.clone();
    releases.retain(|release| !quick_releases().contains(release));
    let modules = subject("other-calls", &releases, &[]);
    assert!(Callers::new(&modules).meet(&[]).assert_sound().own > 50_000);
}

fn run(program: &Path, driver: &Path) -> String {
    output(Command::new(program).env_clear().env("CTK_DRIVER_PATH", driver))
}

const MISHAPS: &str = r#"
use ctk_bindings::v13_3::driver::{self, CUresult};

fn show(status: CUresult) {
    let error = status.result().unwrap_err();
    println!("{status:?} {:#x} {:?} {:?}", status.0, status.name().is_some(), error.kind());
    assert!(error.to_string().len() > 10);
}

fn main() {
    unsafe {
        show(driver::cuInit(47));
        show(driver::cuInit(1000));
        show(driver::cuCtxSynchronize());
        println!("{}", driver::cuInit(47));
    }
}
"#;

#[test]
fn an_unknown_status_and_a_missing_symbol_or_library_are_values() {
    let package = Package::new("mishaps", &standalone_13_3());
    let program = package.program("main", MISHAPS).build("main");
    let library = c::library_of(
        "int cuInit(int status) { return status; }",
        scratch("fakes").join("echo.so"),
        &[],
    );
    assert_eq!(
        run(&program, &library),
        "CUresult(47) 0x2f false Status\n\
         CUresult(1000) 0x3e8 false Status\n\
         SYMBOL_NOT_FOUND 0x7fffff02 true SymbolNotFound\n\
         unknown CUresult (47)\n"
    );
    let missing = run(&program, &library.with_file_name("absent.so"));
    let expected = "LIBRARY_NOT_LOADED 0x7fffff01 true LibraryNotLoaded\n".repeat(3);
    assert!(missing.starts_with(&expected), "{missing}");
}
