//! Pins the API of released crates, as rustdoc sees it on each target.
//!
//! ```text
//! scripts/with-cross-tools cargo run --bin pin -- FOLDER CRATE... [--without FOLDER]
//! ```
//!
//! The facts are added to those in the first folder. `--without` leaves out the libraries that
//! another folder pins. `rustdoc-types` must have the JSON format of the compiler in use.

mod facts;
mod names;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use released::pins::{self, Pins};
use released::{TARGETS, features};

fn main() -> ExitCode {
    let mut arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let flag = arguments.iter().position(|argument| argument == Path::new("--without"));
    let without = flag.and_then(|at| arguments.split_off(at).pop());
    let Some((folder, crates @ [_, ..])) = arguments.split_first() else {
        eprintln!("usage: pin FOLDER CRATE... [--without FOLDER]");
        return ExitCode::from(2);
    };
    let is_elsewhere = |library: &str| {
        without.as_ref().is_some_and(|other| other.join(format!("{library}.txt")).exists())
    };

    fs::create_dir_all(folder).unwrap();
    let mut pins = Pins::new();
    for target in TARGETS {
        let held = pins.entry(target).or_default();
        held.extend(pins::read(folder, target));
        for bindings in crates {
            let all = features::names(bindings);
            let wanted = Vec::from_iter(all.iter().filter(|feature| !is_elsewhere(feature)));
            let found = facts::of(&document(bindings, &wanted, target), &all);
            held.extend(found.into_iter().filter(|fact| !is_elsewhere(&fact.library)));
        }
        println!("{target}: {} facts", held.len());
    }
    pins::write(folder, &pins);

    let mut all = BTreeMap::<String, BTreeSet<String>>::new();
    let file = folder.join("features.toml");
    let manifests = crates.iter().map(|bindings| bindings.join("Cargo.toml"));
    for manifest in manifests.chain(Some(file.clone()).filter(|file| file.exists())) {
        for (feature, listed) in features::read(&manifest) {
            all.entry(feature).or_default().extend(listed);
        }
    }
    fs::write(file, format!("[features]\n{}", toml::to_string(&all).unwrap())).unwrap();
    ExitCode::SUCCESS
}

/// Private items are included, since they hide names that a glob would bring in. Hidden ones are
/// too, since the preludes and the globs between releases have no pages.
fn document(bindings: &Path, features: &[&String], target: &str) -> rustdoc_types::Crate {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/pin");
    let manifest = format!(
        "[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
         [dependencies]\nctk-bindings = {{ path = {:?}, features = {features:?} }}\n",
        bindings.canonicalize().unwrap(),
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("lib.rs"), "").unwrap();
    let json = folder.join(format!("target/{target}/doc/ctk_bindings.json"));
    let _ = fs::remove_file(&json);

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_DIR", "target");
    cargo.args(["rustdoc", "--quiet", "--package=ctk-bindings", "--lib", "--target", target]);
    if !target.starts_with(&format!("{}-unknown-{}", env::consts::ARCH, env::consts::OS)) {
        cargo.arg("-Zbuild-std=std,panic_unwind");
    }
    cargo.args(["-Zunstable-options", "--output-format=json", "--"]);
    cargo.args(["--document-private-items", "--document-hidden-items", "--cap-lints=allow"]);
    assert!(cargo.status().unwrap().success(), "{cargo:?} failed");
    serde_json::from_slice(&fs::read(json).unwrap())
        .expect("`rustdoc-types` should have the format of this compiler's rustdoc")
}
