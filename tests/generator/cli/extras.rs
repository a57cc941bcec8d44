//! Extra libraries: committed like the others, and downloaded only when their snapshots do not hold.

use ctk_codegen::project::manifest::Manifest;
use ctk_testkit::sandbox::*;

const GAMMA: &str = r#"
[components.gamma]
wheel = { 2 = "acme-gamma" }
version = { 2 = "1.0" }
portable = true

[libraries.gamma]
needs = ["alpha"]
components = ["gamma"]
headers.required = ["gamma.h"]
headers.owns = ["gamma.h"]
load.linux = { 2 = ["libgamma.so.1"] }
"#;

const RUN: &str = "int gammaRun(alphaMode mode);";
const STOP: &str = "int gammaStop(void);";

fn publish_gamma(sandbox: &Sandbox, version: &str, functions: &[&str]) {
    let status = "typedef enum { GAMMA_OK, GAMMA_TIRED } gammaStatus;";
    let header = format!("#include <alpha.h>\n{status}\n{}\n", functions.join("\n"));
    sandbox.publish_wheel("acme-gamma", version, LINUX, "", &[("acme/include/gamma.h", &header)]);
}

/// A project of two releases with the extra library `gamma`, as a newcomer finds it: with an empty
/// cache. The index no longer has gamma's wheel, so any download of it fails.
fn cloned() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MODES);
    publish_gamma(&sandbox, "1.0", &[RUN, STOP]);
    sandbox.edit_manifest("default_libraries", "extra_libraries = [\"gamma\"]\ndefault_libraries");
    sandbox.extend_manifest(GAMMA);
    sandbox.write("project/annotations/gamma.toml", "format = 1\nstatus.type = 'gammaStatus'\n");
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    sandbox.remove("cache");
    std::fs::remove_file(sandbox.wheel_path("acme-gamma", "1.0", LINUX)).unwrap();
    sandbox
}

#[test]
fn an_extra_library_is_a_feature_that_costs_no_download() {
    let sandbox = cloned();
    assert!(
        sandbox.read("project/generated/ctk-bindings/Cargo.toml").contains("gamma = [\"alpha\"]")
    );
    for command in ["--ctk 2.1.0", "--all", "--check"] {
        sandbox.ok(command).prints("up to date");
    }
    sandbox.fails("--refresh").says("acme-gamma==1.0");
    publish_gamma(&sandbox, "1.0", &[RUN, STOP]);
    sandbox.ok("--refresh --check");
}

#[test]
fn without_lib_a_number_and_a_diff_mean_the_default_libraries() {
    let sandbox = cloned();
    sandbox.ok("explain tired --offline").prints("GAMMA_TIRED");
    sandbox.ok("explain 1 --lib gamma --offline").prints("GAMMA_TIRED");
    assert!(!sandbox.ok("explain 1 --offline").stdout.contains("GAMMA"));
    sandbox.ok("diff 2.0.0 2.1.0 --lib gamma --offline").prints("no changes");
    sandbox.ok("--ctk 2.0.0 --out ../out");
    assert!(!sandbox.read("out/Cargo.toml").contains("gamma"));
}

#[test]
fn facts_that_releases_share_are_stored_once() {
    let sandbox = cloned();
    let (first, second) =
        ("project/generated/api/2.0.0/gamma.txt", "project/generated/api/2.1.0/gamma.txt");
    assert!(sandbox.read(first).contains("gammaRun"));
    assert!(
        sandbox.read(second).contains("based-on 2.0.0")
            && !sandbox.read(second).contains("gammaRun")
    );

    // The facts move on when their release goes, and come again from the wheel when their file does.
    let before = sandbox.tree("project");
    publish_gamma(&sandbox, "1.0", &[RUN, STOP]);
    sandbox.remove(first);
    sandbox.ok("--all");
    assert!(sandbox.tree("project") == before);
    sandbox.remove("cache");
    std::fs::remove_file(sandbox.wheel_path("acme-gamma", "1.0", LINUX)).unwrap();
    sandbox.edit_manifest("\"2.0.0\", ", "");
    sandbox.ok("--all");
    assert!(sandbox.read(second).contains("gammaRun"));
}

#[test]
fn a_snapshot_that_no_longer_follows_its_pin_or_its_settings_is_stale() {
    for (file, from, to) in [
        ("headers-manifest.toml", "2 = \"1.0\"", "2 = \"1.1\""),
        ("headers-manifest.toml", "headers.owns = [\"gamma.h\"]", "headers.owns = [\"*.h\"]"),
        ("annotations/gamma.toml", "status.type", "skipped.gammaStop = 'No.'\nstatus.type"),
    ] {
        let sandbox = cloned();
        sandbox.edit(&format!("project/{file}"), from, to);
        sandbox.stale("--check").prints("api/2.1.0/gamma.txt").prints("codegen --all");
    }
    let sandbox = cloned();
    let lock = sandbox.read("project/headers-manifest.lock");
    let pin = lock.split_once("acme-gamma==1.0\"]").unwrap().1.split('"').nth(1).unwrap();
    sandbox.edit("project/headers-manifest.lock", pin, &"0".repeat(64));
    sandbox.stale("--check").prints("api/2.0.0/gamma.txt");
}

#[test]
fn another_version_of_a_wheel_meets_the_check_for_breaks() {
    let sandbox = cloned();
    publish_gamma(&sandbox, "1.1", &[RUN, STOP, "int gammaWait(void);"]);
    publish_gamma(&sandbox, "2.0", &[RUN]);
    sandbox.edit_manifest("2 = \"1.0\"", "2 = \"1.1\"");
    sandbox.ok("--ctk 2.1.0").prints("Moved 2.0.0 to acme-gamma==1.1");
    sandbox.edit_manifest("2 = \"1.1\"", "2 = \"2.0\"");
    for command in ["--ctk 2.1.0", "--all"] {
        sandbox.fails(command).prints("gammaStop").says("acme-gamma==2.0").says("--allow-breaking");
    }
    sandbox.ok("--all --allow-breaking").says("breaks users");
    sandbox.ok("--check");
}

#[test]
fn an_override_meets_it_too_even_where_the_wheel_is_pinned_already() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", &format!("{MODES}\nint alphaWait(void);"));
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    sandbox.extend_manifest("[overrides.\"2.1.0\"]\nalpha = \"2.0.0\"\n");
    sandbox.fails("--ctk 2.0.0").prints("alphaWait").says("--allow-breaking");
}

#[test]
fn a_project_inherits_no_extra_library() {
    let manifest = Manifest::parse("a project's", "format = 1\n").unwrap();
    assert_eq!(
        manifest.committed().unwrap().libraries,
        Manifest::embedded().unwrap().default_libraries
    );
}

#[test]
fn a_built_in_snapshot_holds_unless_the_project_changes_what_it_was_parsed_from() {
    let holds = |keys: &str, release: &str| {
        let own = Manifest::parse("a project's", &format!("format = 1\n{keys}")).unwrap();
        own.parses_same_as(Manifest::embedded().unwrap(), "cublaslt")(release.parse().unwrap())
    };
    assert!(holds("", "13.3.0"));
    assert!(!holds("libraries.cublas.headers.defines = ['OTHER']", "13.3.0"));
    // cuBLASLt needs cuBLAS, which includes CCCL.
    let older = |component| format!("overrides.'13.3.0'.{component} = '13.0.0'");
    assert!(!holds(&older("cccl"), "13.3.0"));
    assert!(holds(&older("cccl"), "13.4.1"));
    assert!(holds(&older("cufft"), "13.3.0"));
}

#[test]
fn a_projects_library_replaces_one_that_was_built_in_later() {
    let sandbox = Sandbox::new();
    publish_gamma(&sandbox, "1.0", &[RUN]);
    sandbox.edit_manifest(
        "default_libraries = [\"alpha\", \"beta\"]",
        "default_libraries = [\"cutensor\"]",
    );
    sandbox.extend_manifest(
        &GAMMA.replace(".gamma]", ".cutensor]").replace("[\"gamma\"]", "[\"cutensor\"]"),
    );
    let said = sandbox.ok("--ctk 2.0.0");
    // Our annotations would name a status type that it lacks.
    assert!(!said.stderr.contains("warning"), "{}", said.stderr);
    assert!(sandbox.read("project/generated/api/2.0.0/cutensor.txt").contains("gammaRun"));
    assert!(
        !sandbox.read("project/generated/ctk-bindings/src/libraries.rs").contains("libcutensor")
    );
    sandbox.fails("explain CUTENSOR_STATUS_SUCCESS").says("no status code");

    let own = Manifest::parse(
        "a project's",
        &format!("format = 1\n{}", GAMMA.replace("gamma", "cutensor").replace("alpha", "runtime")),
    )
    .unwrap();
    assert_eq!(own.default_libraries.last().unwrap(), "cutensor");
    assert_eq!(own.components["cutensor"].wheel.len(), 1);
    // A project that only picks a version still has ours.
    let picked =
        Manifest::parse("a project's", "format = 1\ncomponents.cutensor.version.13 = '2.4.0'")
            .unwrap();
    assert!(picked.own_libraries.is_empty() && picked.components["cutensor"].wheel.len() > 1);
}
