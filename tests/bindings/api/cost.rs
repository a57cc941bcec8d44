//! A library that is off costs a user's build nothing.

use std::path::Path;

use ctk_testkit::stages::{Inputs, committed};
use ctk_testkit::{cargo, committed_crate, output, release, root, scratch, write};

/// The first line of each item that the default libraries of 12.9 expand to, without any value.
fn compiled(name: &str, bindings: &Path) -> Vec<String> {
    let folder = scratch("expanded").join(name);
    let manifest = format!(
        "package = {{ name = 'user', edition = '2024' }}\nworkspace = {{}}\n\
         [dependencies.ctk-bindings]\npath = {bindings:?}\ndefault-features = false\n\
         features = ['v12_9', 'driver', 'runtime', 'nvrtc']\n"
    );
    write(&folder.join("Cargo.toml"), manifest);
    write(&folder.join("src/lib.rs"), "");
    std::fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = cargo(&folder, &scratch("expanded/target"));
    cargo.args(["rustc", "-p", "ctk-bindings", "--profile", "check", "--", "-Zunpretty=expanded"]);
    let text = output(cargo.env("RUSTC_BOOTSTRAP", "1"));
    let is_item = |line: &&str| {
        ["pub", "impl", "fn ", "const ", "static ", "unsafe "].iter().any(|it| line.starts_with(it))
    };
    let items = text.lines().map(str::trim).filter(is_item);
    items.map(|line| line.split(" =").next().unwrap().to_owned()).collect()
}

#[test]
fn the_default_build_compiles_the_same_items_as_a_crate_without_the_other_libraries() {
    let only = ["driver", "runtime", "nvrtc"];
    // The second release is there for the loader's table, which has every major.
    let toolkits = ["12.9.1", "13.0.2"].map(|it| committed(release(it), &only));
    let inputs = Inputs { history: Default::default(), ..Inputs::committed() };
    let folder = scratch("expanded/bindings");
    for (path, text) in inputs.render(&toolkits).unwrap().bindings {
        write(&folder.join(path), text);
    }
    let (with, mut without) = (compiled("with", &committed_crate()), compiled("without", &folder));
    assert!(with.iter().any(|it| it.starts_with("pub static NVRTC_12")), "nothing was expanded");
    without.sort();
    let added = Vec::from_iter(with.iter().filter(|it| without.binary_search(it).is_err()));
    assert_eq!((added, with.len()), (vec![], without.len()));
}
