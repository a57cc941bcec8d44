//! Checks that `--cuda-home` gives the crate that the wheels give, however a toolkit is laid out.

use std::path::Path;

use ctk_testkit::sandbox::*;

#[test]
fn every_layout_gives_what_the_wheels_give() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.3.1", MODES);
    sandbox.ok("--ctk 2.3.1 --out ../wheels --target linux-x86_64");
    let mut expected = sandbox.tree("wheels");
    let records = ["headers-manifest.lock", ".codegen-files"].map(Path::new);
    expected.retain(|path, _| !records.contains(&&**path));

    let layouts = [
        ("", ""),
        ("include", "nvvm/include"),
        ("targets/x86_64-linux/include", "nvvm/include"),
        ("Library/include", "Library/include"),
        ("nvidia/cu2/include", "nvidia/cu2/include"),
        ("nvidia/alpha/include", "nvidia/compiler/nvvm/include"),
        (
            "lib/python3.12/site-packages/nvidia/cu2/include",
            "lib/python3.12/site-packages/nvidia/cu2/include",
        ),
    ];
    for (alpha_folder, beta_folder) in layouts {
        sandbox.write(&format!("home/{alpha_folder}/alpha.h"), alpha("2.3.1", MODES));
        sandbox.write(&format!("home/{beta_folder}/beta.h"), BETA);
        sandbox
            .ok("--cuda-home ../home --out ../out --target linux-x86_64 --offline")
            .prints("2.3: 2 libraries");
        let mut actual = sandbox.tree("out");
        actual.retain(|path, _| !records.contains(&&**path));
        assert!(actual == expected, "{alpha_folder}");
        sandbox.remove("home");
    }
}

#[test]
fn the_systems_headers_beside_a_toolkit_are_not_bound() {
    let sandbox = Sandbox::new();
    let uses = "#include \"EGL/egl.h\"\n#include \"stdint.h\"\n#include <time.h>\n\
        #include \"float.h\"\nint alphaWait(EGLint a, uint8_t b, time_t c, char d[FLT_DIG][FLT_DIG]);";
    let generate = |home: &str| {
        sandbox
            .write(&format!("{home}/include/alpha.h"), alpha("2.3.1", &format!("{MODES}\n{uses}")));
        sandbox.write(&format!("{home}/include/beta.h"), BETA);
        sandbox.ok(&format!("--cuda-home ../{home} --out ../out"));
        sandbox.tree("out")
    };
    let alone = generate("cuda");
    for header in ["stdio.h", "features.h", "stdint.h", "time.h", "float.h", "EGL/egl.h"] {
        sandbox.write(
            &format!("usr/include/{header}"),
            "#include <bits/types.h>\nint system_call(void);",
        );
    }
    assert!(generate("usr") == alone);
}

#[test]
fn a_librarys_own_header_may_have_the_name_of_a_systems() {
    let sandbox = Sandbox::new();
    sandbox.write("home/alpha.h", alpha("2.3.1", &format!("{MODES}\n#include <signal.h>\n")));
    sandbox.write("home/signal.h", "int alphaFilter(float *samples);");
    sandbox.ok("--cuda-home ../home --out ../out");
    assert!(sandbox.tree("out").values().any(|text| text.contains("fn alphaFilter")));
}

#[test]
fn the_libraries_that_it_lacks_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("home/include/alpha.h", alpha("2.0.0", MODES));
    sandbox.ok("--cuda-home ../home --out ../out").says("beta is left out: beta.h was not found");
}

#[test]
fn two_target_folders_are_picked_by_target() {
    let sandbox = Sandbox::new();
    for (folder, function) in [("x86_64-linux", "alphaIntel"), ("sbsa-linux", "alphaArm")] {
        let header = alpha("2.0.0", &format!("{MODES} int {function}(void);"));
        sandbox.write(&format!("home/targets/{folder}/include/alpha.h"), header);
    }
    sandbox.write("home/targets/x86_64-linux/include/beta.h", BETA);
    std::os::unix::fs::symlink("targets/x86_64-linux/include", sandbox.path("home/include"))
        .unwrap();
    let command = "--cuda-home ../home --out ../out";
    let has = |name| sandbox.tree("out").values().any(|text| text.contains(name));

    sandbox.ok(&format!("{command} --target aarch64-unknown-linux-gnu")).says("beta is left out");
    assert!(has("alphaArm") && !has("alphaIntel"));
    sandbox.remove("out");
    sandbox.ok(command).prints("2 targets");
    assert!(has("alphaArm") && has("alphaIntel"));
    sandbox
        .fails(&format!("{command} --target windows-x86_64"))
        .says("has no headers for x86_64-pc-windows-msvc");
}

#[test]
fn the_release_must_agree_with_the_headers() {
    let sandbox = Sandbox::new();
    sandbox.write("home/alpha.h", alpha("2.3.0", MODES));
    sandbox
        .fails("--cuda-home ../home --out ../out --ctk 2.4.0")
        .says("--ctk says 2.4.0")
        .says("are from 2.3");
    sandbox.ok("--cuda-home ../home --out ../out --ctk 2.3.7");
}

#[test]
fn two_releases_in_one_environment_need_a_choice() {
    let sandbox = Sandbox::new();
    sandbox.write("home/nvidia/cu2/include/alpha.h", alpha("2.3.0", MODES));
    sandbox.write("home/nvidia/alpha/include/alpha.h", alpha("2.1.0", MODES));
    sandbox
        .fails("--cuda-home ../home --out ../out")
        .says("contains releases 2.3, 2.1; choose one with --ctk");
    sandbox.ok("--cuda-home ../home --out ../out --ctk 2.1").prints("2.1:");
}

#[test]
fn a_folder_without_a_toolkit_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.fails("--cuda-home ../home --out ../out").says("is not a folder");
    std::fs::create_dir(sandbox.path("home")).unwrap();
    sandbox.fails("--cuda-home ../home --out ../out").says("contains no toolkit headers");
    sandbox.write("home/alpha.h", MODES);
    sandbox.fails("--cuda-home ../home --out ../out").says("Name the release with --ctk");
    sandbox.fails("--cuda-home ../home --ctk 2.0").says("--cuda-home needs --out");
}
