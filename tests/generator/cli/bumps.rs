//! A run says which kind of version bump its changes call for.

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
        let advice = |next| format!("the feature v2_1. If {from} is published, the next is {next}");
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

/// Each edit stands for the crate that another version of codegen wrote.
#[test]
fn a_type_is_judged_by_its_traits_and_methods_wherever_they_come_from() {
    let sandbox = Sandbox::new();
    sandbox
        .write("home/alpha.h", alpha("2.0.0", &format!("{MODES}\ntypedef struct q *alphaQueue;")));
    let run = || bump(&sandbox, "--cuda-home ../home --lib alpha --out ../out");
    run();
    let file_with = |text| {
        let mut files = sandbox.tree("out").into_iter();
        format!("out/{}", files.find(|(_, it)| it.contains(text)).unwrap().0.display())
    };
    let call = "impl_handle!(alphaQueue);";
    let (types, macros) = (file_with(call), file_with("macro_rules! impl_handle"));
    let by_hand = "impl_newtype!(alphaQueue); unsafe impl Send for alphaQueue {}
                   impl alphaQueue { pub fn is_null(self) -> bool { true } }";
    for (file, from, to, kind) in [
        (&types, call, by_hand, "minor"),
        (&types, call, &format!("{call} impl Ord for alphaQueue {{}}"), "major"),
        (&types, call, &format!("{call} impl crate::Private for alphaQueue {{}}"), "patch"),
        (&types, "derive(Debug,", "derive(Debug, Hash,", "patch"),
        (&types, "derive(Debug,", "derive(Debug, PartialOrd,", "major"),
        (&macros, "unsafe impl Sync for $name {}", "", "minor"),
        (&macros, "fn is_null", "fn is_empty", "major"),
    ] {
        sandbox.edit(file, from, to);
        expect(run(), kind, if kind == "patch" { "" } else { "alphaQueue" });
    }
}
