//! Judges the generated crate by what the generator did not produce: C compilers, a linker's view
//! of each call, and NVIDIA's own libraries. docs/internals/checks.md describes the checks.
#![cfg(target_os = "linux")]

mod exports;
mod fake;
mod history;
mod matrix;
mod older;
mod real;
mod spoiled;

use ctk_codegen::model::Release;

/// One release of each major, which is all that a first run of the tests downloads.
fn quick_releases() -> [Release; 2] {
    ["12.9.1", "13.3.0"].map(ctk_testkit::release)
}
