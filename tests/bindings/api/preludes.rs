//! Checks what a library's `prelude` offers, and what it leaves out.

use ctk_codegen::model::Item;
use ctk_testkit::host;
use ctk_testkit::stages::{PROJECT, committed_api};

use crate::assert_diagnostics;

/// Two globs make a name ambiguous unless both give the same item.
#[test]
fn a_prelude_has_the_modules_own_types_and_constants_and_its_checked_functions() {
    let releases = &PROJECT.manifest.releases;
    let mut program = String::from("#![allow(deprecated, unused_imports)]\nfn main() {}\n");
    for release in [releases[0], releases[releases.len() - 1]] {
        for library in &PROJECT.manifest.default_libraries {
            let version = release.minor_release().module();
            let module = format!("ctk_bindings::{version}::{library}");
            program += &format!(
                "mod {version}_{library} {{
                mod items {{ pub use {module}::{{*, prelude::*}}; }}
                mod functions {{ pub use {module}::{{checked::*, prelude::*}}; }}\n"
            );
            for (name, item) in committed_api(release, library).on(host()) {
                let both = match item {
                    Item::Skipped { .. } => continue,
                    Item::Function(_) => "functions",
                    _ => "items",
                };
                program +=
                    &format!("use {{{module}::prelude::{name} as _, {both}::{name} as _}};\n");
            }
            program += "}\n";
        }
    }
    assert!(program.lines().count() > 5000);
    assert_diagnostics("preludes", host().triple(), &program);
}

#[test]
fn preludes_mix_and_bring_nothing_else() {
    let program = "use ctk_bindings::v13_3::{driver::prelude::*, runtime::prelude::*};
        fn main() {
            let _: (Result<CUdevice, _>, Result<i32, _>) = (cuDeviceGet(0), cudaRuntimeGetVersion());
            let _: CUstream = cudaStreamLegacy;
            let _ = CU_DEVICE_ATTRIBUTE_MAX;
            let _ = &LIBRARY; // E0425
            let _ = per_thread::cuInit; // E0433
            let _ = symbols::cuInit; // E0433
        }";
    assert_diagnostics("mixed-preludes", host().triple(), program);
}
