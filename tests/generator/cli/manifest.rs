//! Tests the files that people edit: the manifest, the lock and the annotations.

use ctk_codegen::project::manifest::Manifest;
use ctk_testkit::exits;
use ctk_testkit::sandbox::*;

const FILE: &str = "project/headers-manifest.toml";

#[test]
fn a_minimal_manifest_inherits_the_rest_and_adds_its_own() {
    let text = "format = 1\n[libraries.mine]\ncomponents = ['runtime']\nheaders.required = ['mine.h']\n\
        [libraries.nvml]\naliases = ['smi']\n";
    let (manifest, embedded) =
        (Manifest::parse("test", text).unwrap(), Manifest::embedded().unwrap());
    assert!(manifest.releases.is_empty());
    assert_eq!(manifest.targets, embedded.targets);
    assert_eq!(
        manifest.default_libraries,
        [&embedded.default_libraries[..], &["mine".to_owned()]].concat()
    );
    assert_eq!(manifest.library_name("smi").unwrap(), "nvml");
    assert_eq!(manifest.libraries["nvml"].headers.required, ["nvml.h"]);
    assert!(embedded.libraries.keys().eq(manifest.libraries.keys().take(embedded.libraries.len())));
}

#[test]
fn a_mistake_is_reported_with_its_place_and_a_way_out() {
    let mistakes = [
        ("releases =", "relases =", "toml:3: unknown key `relases`; did you mean `releases`?"),
        ("portable", "portabel", "toml:12: unknown key `portabel`; did you mean `portable`?"),
        ("headers.owns", "headers.own", "toml:27: unknown key `own`; did you mean `owns`?"),
        (
            "format = 1",
            "format = 1\ntext = 'headers'",
            "toml:3: unknown value `headers`; did you mean `header`?",
        ),
        (
            "format = 1",
            "format = 2\nnovelty = 1",
            "has format 2, and this codegen reads format 1; update",
        ),
        ("format = 1", "format =\u{a0}1", "format =\\u{a0}1"),
        ("format = 1", "", "begin it with `format = 1`"),
        ("format = 1", "<<<<<<< ours\nformat = 1", "toml:2: a merge conflict"),
        ("[]", "['2.0']", "toml:3: `2.0` is not a release"),
        ("[]", "['2.0.0', '2.0.1']", "keep one patch release of 2.0"),
        (
            "needs = [\"alpha\"]",
            "needs = ['alpa']",
            "libraries.beta: unknown library `alpa`; did you mean `alpha`?",
        ),
        ("needs = [\"alpha\"]", "needs = ['beta']", "[libraries.beta] must come before it"),
        ("\"acme-beta\"", "'--index-url=x'", "toml:11: `--index-url=x` is not a valid wheel name"),
        (
            "[components.beta]",
            "[overrides.'2.0.0']\nalpha = '>=2'\n[components.beta]",
            "not an exact version",
        ),
        (
            "[components.beta]",
            "[overrides.'2.0.0']\nalfa = '2'\n[components.beta]",
            "unknown component `alfa`",
        ),
        ("[components.beta]", "[libraries.'../x']\n[components.beta]", "use only a-z, 0-9 and _"),
        ("[components.beta]", "[libraries.gen]\n[components.beta]", "not be a keyword"),
        ("[components.beta]", "[libraries.default]\n[components.beta]", "Cargo's default feature"),
        ("[components.beta]", "[libraries.shared]\n[components.beta]", "module of shared types"),
        ("[components.beta]", "[libraries.v13_3]\n[components.beta]", "a release's feature"),
        (
            "[components.beta]",
            "[libraries.alpha_2]\nload.system = true\n[components.beta]",
            "another library's loader",
        ),
    ];
    let sandbox = Sandbox::new();
    for (from, to, message) in mistakes {
        sandbox.write(FILE, MANIFEST.replacen(from, to, 1));
        sandbox.fails("--ctk 2.0.0").says(message);
    }
    sandbox.write(FILE, format!("format = 1\nreleases = {}", "[".repeat(100_000)));
    sandbox.fails("list").says("toml:2");
}

#[test]
fn pinning_changes_only_the_list_of_releases() {
    let as_windows_saves = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for save in [str::to_owned, as_windows_saves] {
        let sandbox = Sandbox::new();
        sandbox.write(FILE, save(MANIFEST));
        sandbox.ok("--ctk 2.0.0").prints("Updated headers-manifest.toml");
        assert_eq!(sandbox.read(FILE), save(&MANIFEST.replace("[]", "[\"2.0.0\"]")));
    }
}

#[test]
fn utf_16_is_read_and_other_encodings_are_named() {
    let sandbox = Sandbox::new();
    let utf_16: Vec<u8> =
        format!("\u{feff}{MANIFEST}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write(FILE, utf_16);
    sandbox.ok("list").prints("Alpha");
    sandbox.write(FILE, b"format = 1\n# caf\xe9\n");
    exits(2, &mut sandbox.command("list")).says("toml:2: not UTF-8");
}

#[test]
fn a_checkout_with_crlf_is_fresh() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MODES);
    sandbox.ok("--ctk 2.0.0 --ctk 2.1.0");
    for (path, text) in sandbox.tree("project") {
        sandbox.write(&format!("project/{}", path.display()), text.replace('\n', "\r\n"));
    }
    let times = sandbox.times("project");
    sandbox.ok("--check");
    sandbox.ok("--ctk 2.1.0");
    assert_eq!(sandbox.times("project"), times);
}

#[test]
fn a_damaged_lock_is_reported_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "project/headers-manifest.lock",
        "format = 1\n[sha256.'a==1']\nlinux-x86_64 = '../x'\n",
    );
    sandbox.fails("--ctk 2.0.0").says("lock:3: not a SHA-256 digest");
}

#[test]
fn a_projects_annotations_are_read_for_the_libraries_in_use() {
    let sandbox = Sandbox::new();
    sandbox.write("project/annotations/beta.toml", "format = 1\n[handels]\n");
    sandbox.ok("--ctk 2.0.0 --out ../alpha --lib alpha");
    sandbox
        .fails("--ctk 2.0.0")
        .says("beta.toml:2: unknown key `handels`; did you mean `handles`?");
    sandbox.write("project/annotations/beta.toml", "format = 7\n");
    sandbox.fails("--ctk 2.0.0").says("beta.toml has format 7");
}

#[test]
fn a_projects_annotations_add_to_the_embedded_file_of_that_name() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/driver.toml", "format = 1\ncounters.MINE = 'It counts.'\n");
    let set = ctk_codegen::project::annotations::load(
        Some(&sandbox.path("notes")),
        &["driver", "nvrtc"],
        &[],
        &[],
    )
    .unwrap();
    assert_eq!(set["driver"].status_type(), Some("CUresult"));
    assert!(["MINE", "CUDA_VERSION"].iter().all(|name| set["driver"].counters.contains_key(*name)));
    assert_eq!(set["nvrtc"].status_type(), Some("nvrtcResult"));
}
