//! Checks which missing headers are an error, and the advice that comes with it.

use ctk_testkit::sandbox::*;

const INSTALLED: &str = "--cuda-home ../home --out ../out --target linux-x86_64";

#[test]
fn a_named_library_must_be_installed() {
    let sandbox = Sandbox::new();
    sandbox.write("home/include/alpha.h", alpha("2.0.0", MODES));
    sandbox
        .fails(&format!("{INSTALLED} --lib alpha,beta"))
        .says("beta was asked for, but ../home has no beta.h")
        .says("with pip: acme-beta");
    sandbox.ok(&format!("{INSTALLED} --lib alpha"));
}

#[test]
fn so_must_one_that_it_needs() {
    let sandbox = Sandbox::new();
    sandbox.write("home/include/beta.h", BETA);
    sandbox.fails(&format!("{INSTALLED} --ctk 2.0 --lib beta")).says("has no alpha.h");
}

#[test]
fn a_wheel_must_hold_the_headers_of_a_named_library() {
    let sandbox = Sandbox::new();
    sandbox.edit_manifest("required = [\"beta.h\"]", "required = [\"betta.h\"]");
    sandbox.fails("--ctk 2.0.0 --out ../out --lib alpha,beta").says("2.0.0 has no betta.h");
}

#[test]
fn what_the_release_or_the_target_lacks_is_only_left_out() {
    let command = "--cuda-home ../home --out ../out --lib alpha,beta";
    let sandbox = Sandbox::new();
    sandbox.write("home/alpha.h", alpha("2.0.0", MODES));
    sandbox.edit_manifest("portable = true", "since = '2.1.0'");
    sandbox.ok(command).says("beta is left out");

    sandbox.edit_manifest("since = '2.1.0'", "portable = true");
    sandbox.fails(command);
    sandbox.edit_manifest("load.windows = { 2 = [\"beta.dll\"] }", "");
    sandbox.ok(&format!("{command} --target windows-x86_64")).says("no Windows build");

    sandbox.publish_toolkit("2.0.0", &["acme-alpha==2.0.0".into()]);
    sandbox.ok("--ctk 2.0.0");
    sandbox.ok(command).says("beta is left out");
}

#[test]
fn a_toolkit_without_an_included_component_is_told_which_to_install() {
    let sandbox = Sandbox::new();
    sandbox.write("project/headers-manifest.toml", "format = 1\n");
    sandbox.write("home/include/library_types.h", "");
    let header = "#define CUDART_VERSION 13030\n#include \"crt/host_defines.h\"\n";
    sandbox.write("home/include/cuda_runtime_api.h", header);
    sandbox
        .fails(INSTALLED)
        .says("'crt/host_defines.h' file not found")
        .says("Install the toolkit's crt (with pip: nvidia-cuda-crt) there")
        .says("leave runtime out with --lib");
}
