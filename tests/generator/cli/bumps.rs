//! A run says which kind of version bump its changes call for.

use ctk_codegen::model::surface::Surface;
use ctk_codegen::reports::bump::{Bump, Sources, listing};
use ctk_testkit::sandbox::*;

const HEADER: &str = "typedef enum { ALPHA_SLOW, ALPHA_FAST } alphaMode;
typedef enum { ALPHA_OK, ALPHA_BUSY } alphaStatus;
typedef unsigned long long alphaId;
typedef struct { int a; unsigned b : 2; } alphaPair;
typedef void (*alphaDone)(char why);
#define ALPHA_LIMIT 4
alphaStatus alphaCount(alphaId id, int *count);
alphaStatus alphaSwap(alphaPair pair);";

const NOTES: &str = r#"format = 1
status.type = "alphaStatus"
[summaries]
alphaCount = "Counts."
[roles]
"alphaCount(id: alphaId, count: *mut c_int) -> alphaStatus" = { count = "out" }
"#;

const FILE: &str = "project/annotations/alpha.toml";

fn published(version: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.publish("2.0.0", HEADER);
    sandbox.write(FILE, NOTES);
    sandbox.extend_manifest(&format!("[crate]\nversion = '{version}'\n"));
    assert_eq!(bump(&sandbox, "--ctk 2.0.0"), "");
    sandbox
}

#[track_caller]
fn bump(sandbox: &Sandbox, command: &str) -> String {
    let said = sandbox.ok(command).stdout;
    said.lines().filter_map(|line| line.strip_prefix("Version bump: ")).collect()
}

#[track_caller]
fn expect(said: String, kind: &str, name: &str) {
    assert!(said.starts_with(kind) && said.contains(name), "not {kind} for {name}: {said}");
}

#[test]
fn the_next_version_follows_cargo() {
    for (from, minor, major) in [("0.1.4", "0.1.5", "0.2.0"), ("1.2.3", "1.3.0", "2.0.0")] {
        let sandbox = published(from);
        // The new module breaks with the old, and that breaks no user of the old.
        sandbox
            .publish("2.1.0", &HEADER.replace("int a;", "float a;").replace("SLOW,", "SLOW = 2,"));
        let advice =
            |next| format!("the feature v2_1. If {from} is published, the next version is {next}");
        expect(bump(&sandbox, "--ctk 2.1.0"), "minor", &advice(minor));
        assert_eq!(bump(&sandbox, "--all"), "");
        sandbox.edit_manifest(", \"2.1.0\"", "");
        expect(bump(&sandbox, "--all"), "major", &advice(major));
        sandbox.edit_manifest(from, minor);
        expect(bump(&sandbox, "--ctk 2.1.0"), "minor", &format!("{from} to {minor} is enough"));
        sandbox.edit_manifest(minor, major);
        assert_eq!(bump(&sandbox, "--all"), "");
    }
}

#[test]
fn annotations_are_judged_by_what_they_do_to_the_crate() {
    let sandbox = published("1.0.0");
    let role = "\"alphaSwap(pair: alphaPair) -> alphaStatus\" = {}\n";
    for (from, to, kind, name) in [
        ("Counts.", "Counts all.", "patch", "1.0.1"),
        ("[roles]\n", &*format!("[roles]\n{role}"), "minor", "v2_0::alpha::checked::alphaSwap"),
        ("= {}", "= { safe = true }", "minor", "checked::alphaSwap"),
        ("= { safe = true }", "= {}", "major", "checked::alphaSwap"),
        ("\"out\"", "\"in_out\"", "major", "checked::alphaCount"),
        ("[summaries]", "handles.alphaId = 'It is.'\n[summaries]", "major", "alpha::alphaId"),
        ("[summaries]", "addresses.alphaId = 'It is.'\n[summaries]", "minor", "alpha::alphaId"),
        ("addresses.", "# addresses.", "major", "alpha::alphaId"),
        ("[summaries]", "flags.alphaMode = 'It is.'\n[summaries]", "minor", "alpha::alphaMode"),
        ("flags.", "# flags.", "major", "alpha::alphaMode"),
        (
            "[summaries]\n",
            "counters.ALPHA_LIMIT = 'It is.'\n[summaries]\nalphaSwap = 'Swaps.'\n",
            "patch",
            "",
        ),
        ("[summaries]", "counters.ALPHA_FAST = 'It is.'\n[summaries]", "major", "alpha::alphaMode"),
    ] {
        sandbox.edit(FILE, from, to);
        expect(bump(&sandbox, "--all"), kind, name);
    }
}

#[test]
fn other_headers_are_judged_in_a_standalone_crate_too() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, "format = 1\ncounters.ALPHA_KINDS = 'It counts.'\n");
    let mut header = "#define ALPHA_KINDS 2\n".to_owned() + &alpha("2.0.0", HEADER);
    let run = |header: &str| {
        sandbox.write("home/alpha.h", header);
        bump(&sandbox, "--cuda-home ../home --lib alpha --out ../out")
    };
    run(&header);
    for (from, to, kind, name) in [
        ("KINDS 2", "KINDS 3", "patch", ""),
        ("int *count", "int *total", "patch", ""),
        ("char why", "char reason", "patch", ""),
        // The longer name breaks the list over several lines.
        ("char reason", "char reason_why_the_work_that_was_asked_for_is_done", "patch", ""),
        ("char reason", "double reason", "major", "alphaDone"),
        ("ALPHA_FAST", "ALPHA_FAST, ALPHA_TURBO", "minor", "alphaMode"),
        ("#define ALPHA_LIMIT", "int alphaNew(void);\n#define ALPHA_LIMIT", "minor", "alphaNew"),
        ("int alphaNew(void);", "", "major", "alphaNew"),
        ("ALPHA_TURBO", "ALPHA_TURBO = 9", "major", "alphaMode"),
        ("LIMIT 4", "LIMIT 5", "major", "ALPHA_LIMIT"),
        ("int a;", "int a, c;", "major", "alphaPair"),
        ("unsigned b", "unsigned renamed", "major", "alphaPair"),
    ] {
        header = header.replace(from, to);
        expect(run(&header), kind, name);
    }
}

#[test]
fn layout_and_linkage_count() {
    let sandbox = Sandbox::new();
    let run = |declarations: &str| {
        sandbox.write("home/alpha.h", alpha("2.0.0", &format!("{MODES}\n{declarations}")));
        bump(&sandbox, "--cuda-home ../home --lib alpha --text header --out ../out")
    };
    let record = "typedef struct { int a; unsigned b : 4, c : 2; } alphaIt;";
    let union = "typedef union { int a; char b[4]; } alphaIt;";
    let wide = "typedef union { double a; } alphaIt;";
    let function = "int alphaIt(int a);";
    for (base, from, to, kind) in [
        (record, "struct", "struct __attribute__((packed))", "major"),
        (record, "struct", "struct __attribute__((aligned(64)))", "major"),
        (record, "c : 2", "c : 1", "major"),
        (record, "b : 4, c : 2", "c : 2, b : 4", "major"),
        (record, "unsigned b", "int b", "major"),
        (record, "c : 2", "c : 2, d : 1", "minor"),
        (record, "int a", "/** A comment. */ int a", "patch"),
        (union, "int a;", "int a; char c[256];", "major"),
        (union, "int a;", "int a; float c;", "minor"),
        (union, "union", "union __attribute__((packed))", "major"),
        ("typedef union { char a[8]; } alphaIt;", "];", "]; double b;", "major"),
        (wide, "a;", "a; struct { void *c[1]; } b;", "major"),
        (wide, "a;", "a; struct alphaQueue *b;", "major"),
        (wide, "a;", "a; void (*b)(void);", "minor"),
        (function, ";", " __asm__(\"alphaIt_v2\");", "major"),
        (function, "int alphaIt", "#define alphaIt alphaIt_v2\nint alphaIt", "major"),
        (function, ";", " __attribute__((deprecated));", "minor"),
        ("typedef enum { ALPHA_A } alphaIt;", "enum", "enum __attribute__((packed))", "major"),
    ] {
        run(base);
        let said = run(&base.replacen(from, to, 1));
        expect(said, kind, if kind == "patch" { "" } else { "alphaIt" });
    }
}

#[test]
fn the_manifest_is_judged_by_what_a_program_loads_and_turns_on() {
    let sandbox = published("1.0.0");
    for (from, to, kind, name) in [
        ("\"libalpha.so.2\"", "\"libalpha.so.2\", \"libalpha.so\"", "minor", "alpha::LIBRARY"),
        ("\"libalpha.so.2\", ", "", "major", "alpha::LIBRARY"),
        (
            "title = \"Beta\"",
            "title = \"Beta\"\ndefault_feature = true",
            "minor",
            "a part of default",
        ),
        ("default_feature = true", "", "major", "a part of default"),
        (
            "needs = [\"alpha\"]\ncomponents = [",
            "components = [\"alpha\", ",
            "major",
            "a part of beta",
        ),
    ] {
        sandbox.edit_manifest(from, to);
        expect(bump(&sandbox, "--all"), kind, name);
    }
}

#[test]
fn two_types_may_not_become_one() {
    let sandbox = published("1.0.0");
    sandbox.publish("2.1.0", &HEADER.replace("ALPHA_SLOW, ALPHA_FAST", "ALPHA_SLOW"));
    sandbox.publish("2.1.1", HEADER);
    sandbox.ok("--ctk 2.1.0");
    expect(bump(&sandbox, "--ctk 2.1.1"), "major", "v2_1::alpha::alphaMode");
}

#[test]
fn a_definition_may_move_but_not_leave_a_target_or_its_twins() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", &MODES.replace("SLOW,", "SLOW = 7,"));
    sandbox.publish("2.2.0", MODES);
    sandbox.edit_manifest("releases", "targets = ['linux-x86_64']\nreleases");
    sandbox.edit_manifest("[\"alpha\", \"beta\"]", "[\"alpha\"]");
    sandbox.ok("--ctk 2.2.0");
    expect(bump(&sandbox, "--ctk 2.0.0"), "minor", "v2_0");
    // Without `needs`, both libraries declare the enum, and it moves to the shared module.
    sandbox.edit_manifest("[\"alpha\"]\ntoolkit", "[\"alpha\", \"beta\"]\ntoolkit");
    sandbox.edit_manifest("needs = [\"alpha\"]\ncomponents = [", "components = [\"alpha\", ");
    expect(bump(&sandbox, "--all"), "minor", "beta");
    assert!(
        sandbox.read("project/generated/ctk-bindings/src/v2_0/shared/enums.rs").contains("FAST")
    );
    sandbox.edit_manifest("'linux-x86_64'", "'linux-x86_64', 'windows-x86_64'");
    expect(bump(&sandbox, "--all"), "minor", "");
    sandbox.edit_manifest("'linux-x86_64', ", "");
    expect(bump(&sandbox, "--all"), "major", "");
    // `alphaMode` was one type in 2.0 and 2.2, and the release between them has another.
    expect(bump(&sandbox, "--ctk 2.1.0"), "major", "v2_2::alpha::alphaMode");
}

#[test]
fn an_enum_may_grow_until_its_values_are_written_another_way() {
    let sandbox = Sandbox::new();
    let run = |count| {
        let values = String::from_iter((0..count).map(|n| format!("V{n} = {}, ", n - 1)));
        let header = format!("{MODES}\ntypedef enum {{ {values} }} alphaLong;");
        sandbox.write("home/alpha.h", alpha("2.0.0", &header));
        bump(&sandbox, "--cuda-home ../home --lib alpha --out ../out")
    };
    let is_written_out = || sandbox.read("out/src/v2_0/alpha/enums.rs").contains("pub const V0");
    run(2000);
    assert!(!is_written_out());
    expect(run(2001), "minor", "alphaLong");
    assert!(is_written_out());
    expect(run(2002), "minor", "alphaLong");
    expect(run(2001), "major", "alphaLong");
}

#[test]
fn the_bump_is_unknown_unless_the_list_describes_the_crate() {
    let sandbox = published("1.2.3");
    let in_crate = |path: &str| format!("project/generated/ctk-bindings/{path}");
    let list = in_crate("public-surface.txt");
    // By itself, each of these runs would be a patch.
    let mut summary = "Counts".to_owned();
    let mut run = || {
        sandbox.edit(FILE, &summary, &format!("{summary} all"));
        summary += " all";
        bump(&sandbox, "--all")
    };
    let advice = "Treat it as major. If 1.2.3 is published, the next version is 2.0.0";
    for (file, from, to, reason) in [
        (&list, "ALPHA_LIMIT: value 4\n", "", "did not match"),
        (&list, "\n[alpha", "\n<<<<<<< HEAD\n[alpha", "did not match"),
        (&list, "surface 1", "surface 99", "another version of codegen"),
        (&in_crate("src/v2_0/alpha/constants.rs"), "= 4", "= 5", "did not match"),
        (&in_crate("Cargo.toml"), "1.88", "1.70", "another version of codegen"),
    ] {
        sandbox.edit(file, from, to);
        let said = run();
        assert!(said.ends_with(advice), "{said}");
        expect(said, "unknown", reason);
        expect(run(), "patch", "1.2.4");
    }
    // That is how a codegen from before the list left the crate.
    sandbox.remove(&list);
    expect(run(), "unknown", "no public-surface.txt");
    sandbox.write(&list, format!("\u{feff}{}", sandbox.read(&list).replace('\n', "\r\n")));
    expect(run(), "patch", "1.2.4");
    sandbox.edit(&in_crate("Cargo.toml"), "[package]", "<<<<<<< HEAD");
    expect(run(), "unknown", "Cargo.toml");
    sandbox.remove("project/generated");
    expect(run(), "unknown", "no earlier crate");
}

#[test]
fn another_loader_may_have_lost_anything() {
    let cargo_toml = "[package]\nname = 'it'\nversion = '1.0.0'";
    let sources = |loader: &'static str| {
        let mut sources =
            Sources::from([("Cargo.toml", cargo_toml), ("src/support/mod.rs", loader)]);
        let list = listing::write(&Surface::default(), &sources, "Generated.");
        sources.insert(listing::FILE_NAME, list.leak());
        sources
    };
    let between = |old, new| Bump::between(&sources(old), &sources(new)).unwrap().to_string();
    assert!(between("pub fn old() {}", "").contains("unknown, since another version of codegen"));
    assert!(between("/// Old.\npub fn f() {}", "/// New.\npub fn f() {}").contains("patch"));
}
