//! Builds the committed crate's documentation as docs.rs would.

use std::fs;
use std::path::Path;

use ctk_testkit::stages::PROJECT;
use ctk_testkit::{cargo, committed_crate, files, output};

#[test]
#[ignore = "slow: documents every library; run scripts/library-test"]
fn docs_rs_shows_the_readmes_module_of_every_library_in_250_mb() {
    let manifest = fs::read_to_string(committed_crate().join("Cargo.toml")).unwrap();
    let manifest: toml::Table = manifest.parse().unwrap();
    let settings = &manifest["package"]["metadata"]["docs"]["rs"];
    assert_eq!(settings["targets"].as_array().unwrap().len(), 1);
    let features = settings["features"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());

    // The pages are left there to be read.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("docs-rs");
    let _ = fs::remove_dir_all(&target);
    let mut cargo = cargo(&committed_crate(), &target);
    cargo.args(["rustdoc", "--lib", "--features", &Vec::from_iter(features).join(",")]);
    output(cargo.args(["--", "--cfg", "docsrs", "-Dwarnings"]));

    let docs = target.join("doc");
    let shown = PROJECT.manifest.identity.docs_module.as_ref().unwrap();
    let module = docs.join("ctk_bindings").join(shown);
    for library in PROJECT.manifest.libraries.keys() {
        assert!(files(&module.join(library).join("checked")).len() > 10, "{library}");
    }
    for other in PROJECT.manifest.releases.iter().map(|release| release.minor_release().module()) {
        assert_eq!(module.with_file_name(&other).exists(), other == *shown);
    }

    let sizes = Vec::from_iter(files(&docs).iter().map(|it| fs::metadata(it).unwrap().len()));
    let bytes: u64 = sizes.iter().sum();
    let in_blocks: u64 = sizes.iter().map(|it| it.next_multiple_of(4096)).sum();
    println!("{} files, {bytes} bytes, {in_blocks} in blocks of 4 KiB", sizes.len());
    assert!(bytes < 250_000_000);
}
