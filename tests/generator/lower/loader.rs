//! Checks the table that tells the loader what to look for.

use ctk_testkit::assert_has;
use ctk_testkit::stages::{Inputs, made_up};

/// `libraries.rs` of a crate that has only this library.
fn table(library: &str) -> String {
    let toolkit = made_up(library, "13.0.0", "linux-x86_64", "");
    let rendered = Inputs::new(Default::default()).render(&[toolkit]).unwrap();
    rendered.bindings["src/libraries.rs"].clone()
}

#[test]
fn the_driver_is_in_the_table_of_a_library_that_opens_it_and_under_its_feature() {
    // The runtime says so, and cuFFT needs the driver's types.
    for library in ["runtime", "cufft"] {
        let table = table(library);
        assert_has(&table, &["pub static DRIVER:", "as DRIVER_13", "needs: &[&DRIVER_13],"]);
        assert_has(&table, &[&format!("#[cfg(feature = {library:?})]\npub static DRIVER:")]);
        assert!(!table.contains(r#"feature = "driver""#), "{table}");
    }
    assert!(!table("nvvm").contains("DRIVER"));
}

#[test]
fn a_librarys_own_places_and_probes_reach_the_table() {
    assert_has(
        &table("cudnn"),
        &[
            "pub static CUDNN_13",
            r#"parts: &["libcudnn_*.so.9"]"#,
            r#"homes: &["CUDNN_PATH"]"#,
            r#"folders: &["bin/13.*""#,
            r#"Banner { text: "Cuda compilation tools, release ", files: &["libcudnn_ops.so.9""#,
        ],
    );
    let probe = r#"MajorByProperty("curandGetProperty", &[(12, (10, 3)), (13, (10, 4))])"#;
    assert_has(&table("curand"), &[probe]);
}
