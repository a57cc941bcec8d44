//! What the command writes, and what it says that it could not tell.

use ctk_testkit::assert_has;
use ctk_testkit::sandbox::{MODES, Sandbox, WINDOWS, alpha};

use super::*;

const ADD: &str = "add-library spark --wheel acme-spark==1.4";

#[test]
fn a_wheel_gives_the_whole_entry_and_nothing_else_changes() {
    let sandbox = sandbox();
    let macros = "#define SPARK_MAJOR 1\n#define SPARK_MINOR 4\n#define SPARK_PATCH 2\n\
                  #define SPARK_VERSION 10402\nsparkStatus sparkGetVersion(int *version);\n\
                  sparkStatus sparkGetAlphaVersion(int *version);\nsparkStatus sparkPoke(void);\n";
    let header = format!("{SPARK}{macros}");
    let functions = "sparkLight sparkGetVersion sparkGetAlphaVersion sparkPoke";
    let beta = build(&sandbox, "other/libbeta.so.2", "", &[]);
    build(&sandbox, "site/nvidia/fire/lib/libspark.so.1", &defining(functions), &[&beta]);
    build(&sandbox, "site/nvidia/fire/lib/libhelper.so.1", &defining("help"), &[]);
    sandbox.write("site/nvidia/fire/include/spark.h", &header);
    publish(&sandbox, "site", "acme-spark", "1.4");
    let exports = ["sparkGetAlphaVersion", "sparkGetVersion", "sparkLight"];
    let file = sandbox.path("windows/nvidia/fire/bin/x64/spark64_1.dll");
    dll::write(&file, &exports, &["KERNEL32.dll", "ALPHA.DLL"]);
    sandbox.write("windows/nvidia/fire/include/spark.h", header.replace('\n', "\r\n"));
    publish_for(&sandbox, "windows", "acme-spark", "1.4", WINDOWS);
    let before = format!("\u{feff}{}# The end.\n", sandbox.read(MANIFEST)).replace('\n', "\r\n");
    sandbox.write(MANIFEST, &before);

    sandbox.ok(ADD).prints("spark has 4 functions").prints("declare sparkPoke, which the shared");
    let tables = r#"
[components.spark]
wheel = { 2 = "acme-spark" }
version = { 2 = "1.4" }
portable = true

[libraries.spark]
title = "SPARK"
needs = ["alpha"]
components = ["spark"]
headers.required = ["spark.h"]
headers.owns = ["spark*.h"]
load.linux = { 2 = ["libspark.so.1"] }
load.windows = { 2 = ["spark64_1.dll"] }
load.wheel_folder = { 2 = "fire" }
load.needs = ["alpha", "beta"]
load.version.number = { function = "sparkGetVersion", weights = [10000, 100] }
load.version_macros = ["SPARK_MAJOR", "SPARK_MINOR", "SPARK_PATCH"]
load.version_in_names = [".so.", "64_"]
"#;
    let listed = before.replace(r#""alpha", "beta"]"#, r#""alpha", "beta", "spark"]"#);
    assert_eq!(sandbox.read(MANIFEST), listed + &tables.replace('\n', "\r\n"));
    let annotations = sandbox.read("project/annotations/spark.toml");
    assert_has(&annotations, &["type = \"sparkStatus\"\n\n", "sparkPoke = { os = \"windows\""]);

    sandbox.ok("--all").prints("spark 4");
    let log = sandbox.read("pip.log");
    assert_eq!(log.matches("acme-spark").count(), 2, "each platform's wheel is fetched once");
}

#[test]
fn each_c_header_is_taken_or_left_with_a_reason() {
    let sandbox = sandbox();
    let headers = [
        ("spark.h", "#include \"spark/kinds.h\"\nsparkKind sparkKindOf(bool lit);"),
        ("spark/kinds.h", "#pragma once\ntypedef int sparkKind;"),
        ("spark_a.h", "typedef enum tag { TAG } tag_t;\nint sparkAfter(sparkLate late, tag it);"),
        ("spark_late.h", "#include <beta.h>\ntypedef int sparkLate;"),
        ("spark_cpp.h", "#include <vector>"),
        ("spark_class.h", "namespace spark {}"),
        ("spark_mpi.h", "#include <mpi.h>"),
        ("spark_plugin.h", "int sparkPluginEntry(void);"),
        ("ember.h", "int emberGlow(void);"),
    ];
    headers.iter().for_each(|(name, text)| sandbox.write(&format!("site/x/include/{name}"), text));
    let unknown = build(&sandbox, "other/libflint.so.3", "", &[]);
    let code = defining("sparkKindOf sparkAfter");
    build(&sandbox, "site/x/lib/libspark.so.1", &code, &[&unknown]);
    build(&sandbox, "site/x/lib/libspark_debug.so.1", &code, &[]);
    publish(&sandbox, "site", "acme-spark", "1.4");

    let said = sandbox.ok(ADD).stdout;
    let entry = [
        r#"components = ["spark", "beta", "alpha"]"#,
        r#"headers.required = ["spark.h"]"#,
        r#"headers.optional = ["spark_late.h", "spark_a.h"]"#,
        r#"headers.owns = ["spark*.h", "kinds.h"]"#,
        r#"headers.first = ["stdbool.h"]"#,
        r#"headers.defines = ["tag=tag_t"]"#,
        r#"load.wheel_folder = { 2 = "../x" }"#,
    ];
    assert_has(&sandbox.read(MANIFEST), &entry);
    let follow_ups = [
        "spark_class.h is left out: it does not compile as C: unknown type name 'namespace'",
        "spark_cpp.h is left out: it is C++",
        "spark_mpi.h is left out: it includes mpi.h, which was not found",
        "spark_plugin.h is left out: none of its functions is exported",
        "ember.h",
        "load libspark.so.1, but the same functions are exported by libspark_debug.so.1",
        "found no Windows library",
        "spark links libflint.so.3",
        "found no status type",
        "reports the library's version",
    ];
    assert_has(&said, &follow_ups);
    sandbox.ok("--all").prints("spark 2");
}

#[test]
fn headers_that_fail_on_windows_leave_it_out() {
    let sandbox = sandbox();
    spark(&sandbox);
    publish(&sandbox, "site", "acme-spark", "1.4");
    dll::write(&sandbox.path("windows/nvidia/spark/bin/spark.dll"), &["sparkLight"], &[]);
    sandbox.write("windows/nvidia/spark/include/spark.h", "#include <d3d12.h>");
    publish_for(&sandbox, "windows", "acme-spark", "1.4", WINDOWS);
    sandbox.ok(ADD).prints("Windows is left out").prints("d3d12.h");
    sandbox.ok("--all").says("spark is left out on windows-x86_64");
}

#[test]
fn an_installation_gives_its_files_and_keeps_the_users_annotations() {
    let sandbox = sandbox();
    spark(&sandbox);
    // A damaged library is passed over.
    let whole = fs::read(sandbox.path("site/nvidia/spark/lib/libspark.so.1")).unwrap();
    sandbox.write("site/nvidia/spark/lib/libcut.so", &whole[..whole.len() / 2]);
    sandbox.write("project/annotations/spark.toml", "format = 1 # mine\n");
    let said = sandbox.ok("add-library spark --folder ../site/nvidia/spark");
    said.prints("Kept the existing annotations/spark.toml")
        .prints("sparkStatus")
        .prints("CTK_SPARK_PATH");
    assert_eq!(sandbox.read("project/annotations/spark.toml"), "format = 1 # mine\n");
    let entry = [r#"folder = "../site/nvidia/spark/include""#, r#"{ 2 = ["libspark.so.1"] }"#];
    assert_has(&sandbox.read(MANIFEST), &entry);
    sandbox.ok("--all").prints("spark 1");
}

#[test]
fn headers_alone_give_an_entry_without_files() {
    let sandbox = sandbox();
    sandbox.write("project/vendor/spark.h", SPARK);
    sandbox.ok("add-library spark --folder vendor").prints("found no Linux library");
    sandbox.ok("--all").prints("spark 1").says("no file name for spark");
}

#[test]
fn a_whole_toolkit_for_windows_gives_only_the_library_that_is_named() {
    let sandbox = sandbox();
    sandbox.write("kit/include/spark.h", SPARK);
    sandbox.write("kit/include/alpha.h", alpha("2.0.0", MODES));
    dll::write(&sandbox.path("kit/bin/alpha.dll"), &["alphaStart"], &[]);
    dll::write(&sandbox.path("kit/bin/spark.dll"), &["sparkLight"], &["alpha.dll"]);
    sandbox.ok("add-library spark --folder ../kit/include").prints("spark has 1 function.");
    let entry = [
        "[libraries.spark]\ntitle = \"spark\"\nneeds = [\"alpha\"]",
        "[\"spark*.h\"]\nload.windows = { 2 = [\"spark.dll\"] }\nload.needs = [\"alpha\"]",
    ];
    assert_has(&sandbox.read(MANIFEST), &entry);
}

#[test]
fn pip_picks_the_newest_version_unless_the_toolkit_names_one() {
    let sandbox = committing(Sandbox::with_real_pip());
    spark(&sandbox);
    for (name, version) in [("spark", "1.9"), ("spark", "1.10"), ("ember", "5"), ("ember", "7")] {
        publish(&sandbox, "site", &format!("acme-{name}"), version);
    }
    // It names a version that is not there.
    let listed = ["acme-alpha==2.0.0", "acme-beta==2.0.0", "acme-ember==6"];
    sandbox.publish_toolkit("2.0.0", &listed.map(str::to_owned));
    sandbox.ok("add-library spark --wheel Acme_Spark").prints(r#"version = { 2 = "1.10" }"#);
    let said = sandbox.ok("add-library ember --wheel acme-ember").prints("was never published");
    assert!(!said.stdout.contains("version = "));
    assert_has(&sandbox.read(MANIFEST), &["[overrides.\"2.0.0\"]\nember = \"5\"\n"]);
}

#[test]
fn each_major_release_takes_its_own_wheel() {
    let sandbox = sandbox();
    sandbox.publish("3.0.0", MODES);
    sandbox.edit_manifest("[\"2.0.0\"]", "[\"2.0.0\", \"3.0.0\"]");
    sandbox.edit_manifest("{ 2 = \"acme-alpha\"", "{ 3 = \"acme-alpha\", 2 = \"acme-alpha\"");
    spark(&sandbox);
    publish(&sandbox, "site", "acme-spark-x2", "1");
    sandbox.remove("site/nvidia/spark/lib");
    build(&sandbox, "site/nvidia/all/lib/libspark.so.2", &defining("sparkLight"), &[]);
    publish(&sandbox, "site", "acme-spark-x3", "2");

    sandbox.ok("add-library spark --wheel acme-spark-x2==1 --wheel acme-spark-x3==2");
    let entry = [
        r#"wheel = { 2 = "acme-spark-x2", 3 = "acme-spark-x3" }"#,
        r#"load.linux = { 2 = ["libspark.so.1"], 3 = ["libspark.so.2"] }"#,
        r#"load.wheel_folder = { 2 = "spark", 3 = "all" }"#,
    ];
    assert_has(&sandbox.read(MANIFEST), &entry);
    sandbox
        .ok("add-library ember --wheel acme-spark-x3==2")
        .prints("no wheel was given for CUDA 2.x");
}

#[test]
fn what_is_stored_names_no_folder_of_this_machine() {
    let sandbox = sandbox();
    let odd = "void sparkOdd(_Atomic(struct { int heat; }) *state);";
    sandbox.write("project/vendor/spark.h", format!("{SPARK}{odd}"));
    let utf16 = "\u{feff}int sparkWide(void);".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("project/vendor/spark_wide.h", Vec::from_iter(utf16));
    sandbox.write("project/vendor/spark_wrong.h", "struct { int a; } value; int wrong[value];");
    sandbox.ok("add-library spark --folder vendor").prints("mark detected in 'spark_wide.h'");
    sandbox.ok("--all");

    let (manifest, generated) = (sandbox.read(MANIFEST), sandbox.tree("project/generated"));
    assert!(manifest.contains("spark_wrong.h"));
    assert!(sandbox.read("project/generated/api/2.0.0/spark.txt").contains("skipped sparkOdd"));
    for text in generated.values().chain([&manifest]) {
        assert!(!text.contains("au lait"), "{text}");
    }
}

#[test]
fn an_edit_to_a_folders_header_reaches_every_release() {
    let sandbox = sandbox();
    sandbox.write("project/vendor/spark.h", format!("{SPARK}#include \"state.inc\"\n"));
    sandbox.write("project/vendor/state.inc", "typedef struct { int heat; } sparkState;");
    sandbox.ok("add-library spark --folder vendor");
    sandbox.ok("--all");

    sandbox.edit("project/vendor/state.inc", "int heat", "double heat");
    sandbox.publish("2.1.0", ctk_testkit::sandbox::MODES);
    sandbox.ok("--ctk 2.1.0");
    assert!(sandbox.read("project/generated/api/2.0.0/spark.txt").contains("sparkState size=8"));
    sandbox.ok("--check");
}
