//! `[crate]` and `--name`, and the user's own files in the crate.

use ctk_codegen::project::manifest::Manifest;
use ctk_testkit::sandbox::*;

const CRATE: &str = "project/generated/ctk-bindings";

fn package(sandbox: &Sandbox, folder: &str) -> toml::Value {
    let cargo = sandbox.read(&format!("{folder}/Cargo.toml"));
    cargo.parse::<toml::Table>().unwrap().remove("package").unwrap()
}

#[test]
fn each_key_reaches_the_crate_as_text() {
    let sandbox = Sandbox::new();
    sandbox.extend_manifest(
        r#"[crate]
name = "acme-sys"
version = "1.2.3-rc.1"
description = """Say "hi" \\ \u200b
```<b>{{ x }}"""
repository = "https://example.com/a'b"
license = "MPL-2.0"
"#,
    );
    sandbox.ok("--ctk 2.0.0");
    let package = package(&sandbox, CRATE);
    assert_eq!(
        ["name", "version", "description", "repository", "license"].map(|it| package[it].as_str()),
        [
            "acme-sys",
            "1.2.3-rc.1",
            "Say \"hi\" \\ \u{200b} ```<b>{{ x }}",
            "https://example.com/a'b",
            "MPL-2.0"
        ]
        .map(Some)
    );
    let readme = sandbox.read(&format!("{CRATE}/README.md"));
    ctk_testkit::assert_has(&readme, &["# acme-sys\n", "hi", "`acme_sys::v2_0::alpha`"]);
    assert!(!readme.contains("```<b>"), "{readme}");
    for (path, text) in sandbox.tree(CRATE) {
        assert!(!text.replace('_', "-").contains("ctk-bindings"), "{}", path.display());
    }
}

#[test]
fn a_header_keeps_its_words_in_a_crate_of_another_name() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.0.0", &format!("{MODES}\n#define ctk_bindings \"ctk-bindings\"\n"));
    sandbox.ok("--ctk 2.0.0 --out ../out --name acme");
    let constants = sandbox.read("out/src/v2_0/alpha/constants.rs");
    ctk_testkit::assert_has(&constants, &["const ctk_bindings", "\"ctk-bindings\""]);
}

#[test]
fn a_standalone_crate_takes_its_name_and_keeps_it() {
    let sandbox = Sandbox::new();
    sandbox.extend_manifest("[crate]\nname = 'acme'\nversion = '3.0.0'\n");
    sandbox.ok("--ctk 2.0.0 --out ../out --name acme-next");
    sandbox.ok("--ctk 2.0.0 --out ../out").prints("up to date");
    let package = package(&sandbox, "out");
    assert_eq!([&package["name"], &package["version"]], [&"acme-next".into(), &"3.0.0".into()]);
    sandbox.fails("--ctk 2.0.0 --name acme-next").says("`name` under [crate]");
    sandbox.ok("--ctk 2.0.0 --name acme");

    sandbox.remove("project/headers-manifest.toml");
    sandbox.write("home/nvrtc.h", "int nvrtcTry(void);\n");
    sandbox.ok("--cuda-home ../home --ctk 13.3 --name jit").prints("Wrote jit:");
}

#[test]
fn what_cargo_would_refuse_is_refused_with_its_line() {
    for (line, message) in [
        ("name = '../up'", "begin with a letter"),
        ("name = 'Acme'", "write `acme`"),
        ("name = 'async'", "`async-sys`"),
        ("name = 'libloading'", "choose another name"),
        ("version = '1.0'", "write one like 1.2.0"),
        ("license = ' '", "remove the key"),
        ("licence = 'MIT'", "did you mean `license`?"),
    ] {
        let error = Manifest::parse("m", &format!("format = 1\n[crate]\n{line}\n")).unwrap_err();
        ctk_testkit::assert_has(&error.to_string(), &["m:3: ", message]);
    }
}

#[test]
fn the_users_files_outlive_a_new_release_and_a_new_name() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MODES);
    sandbox.ok("--ctk 2.0.0");
    sandbox.ok("--ctk 2.0.0 --out ../out");
    let own = ["CHANGELOG.md", "tests/smoke.rs", "examples/a/main.rs", "benches/b.rs"];
    let own = [CRATE, "out"].map(|folder| own.map(|file| format!("{folder}/{file}"))).concat();
    own.iter().for_each(|file| sandbox.write(file, "mine"));
    sandbox.extend_manifest("[crate]\nname = 'acme'\n");
    for command in ["--ctk 2.1.0", "--ctk 2.1.0 --out ../out", "--check", "--check --out ../out"] {
        sandbox.ok(command);
    }
    assert!(own.iter().all(|file| sandbox.read(file) == "mine"));
    assert_eq!(package(&sandbox, CRATE)["name"].as_str(), Some("acme"));
}
