//! Tests how pip is found and run. Several tests run the real one, on the sandbox's own index.

use std::net::TcpListener;
use std::{fs, thread};

use ctk_codegen::common::digest::sha256;
use ctk_testkit::exits;
use ctk_testkit::sandbox::*;

#[test]
fn each_target_gets_its_own_wheel_and_the_lock_has_its_digest() {
    let sandbox = Sandbox::with_real_pip();
    sandbox.publish_alpha(
        "2.0.0",
        WINDOWS,
        &alpha("2.0.0", &format!("{MODES} int alphaWindows(void);")),
    );
    sandbox.ok("--ctk 2.0.0").says("fetched acme-alpha==2.0.0 for linux-aarch64");

    let snapshot = sandbox.read("project/generated/api/2.0.0/alpha.txt");
    assert!(
        snapshot.lines().any(|line| line.contains("alphaWindows") && line.ends_with("@ windows")),
        "{snapshot}"
    );
    let lock = sandbox.read("project/headers-manifest.lock");
    for (tag, target) in
        [(LINUX, "linux-x86_64"), (ARM, "linux-aarch64"), (WINDOWS, "windows-x86_64")]
    {
        let digest = sha256(&fs::read(sandbox.wheel_path("acme-alpha", "2.0.0", tag)).unwrap());
        assert!(lock.contains(&format!("{target} = \"{digest}\"")), "{lock}");
    }
}

#[test]
fn an_unknown_release_gets_those_that_exist() {
    let sandbox = Sandbox::with_real_pip();
    sandbox.publish_toolkit("2.1.1.0", &[]);
    sandbox.fails("--ctk 2.7.0").says("there is no release 2.7.0; the releases are 2.0.0, 2.1.1");
}

#[test]
fn a_minor_release_means_its_newest_patch_and_then_the_pinned_one() {
    let sandbox = Sandbox::with_real_pip();
    sandbox.publish_toolkit("2.0.10.0", &["acme-alpha==2.0.0".into()]);
    sandbox.publish("2.0.9", MODES);
    let command = "--ctk 2.0 --out ../out --target linux-x86_64";
    sandbox.ok(command).prints("2.0.10:");
    sandbox.publish("2.0.11", MODES);
    sandbox.ok(command).prints("2.0.10:");
}

#[test]
fn a_cut_off_wheel_is_called_that() {
    let sandbox = Sandbox::with_real_pip();
    let path = sandbox.wheel_path("acme-alpha", "2.0.0", LINUX);
    fs::write(&path, &fs::read(&path).unwrap()[..200]).unwrap();
    sandbox
        .fails("--ctk 2.0.0 --out ../out --target linux-x86_64")
        .says("cut off")
        .says("pip cache purge");
}

#[test]
fn an_index_that_hangs_up_is_not_taken_for_a_missing_release() {
    let sandbox = Sandbox::with_real_pip();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/simple", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));
    let mut command = sandbox.command("--ctk 2.0.0");
    command.env_remove("PIP_NO_INDEX").env_remove("PIP_FIND_LINKS").env("PIP_INDEX_URL", url);
    command.env("PIP_RETRIES", "1").env("no_proxy", "*").env("PIP_NO_CACHE_DIR", "1");
    exits(2, &mut command).says("cannot reach its index").says("check the network");
}

#[test]
fn without_pip_the_message_says_how_to_install_it() {
    let sandbox = Sandbox::new();
    for name in ["python3", "python", "pip", "pip3"] {
        sandbox.script(&format!("bin/{name}"), "#!/bin/sh\nexit 1\n");
    }
    sandbox
        .fails("--ctk 2.0.0")
        .says("pip was not found")
        .says("apt-get install python3-pip")
        .says("uv tool install pip");
}

#[test]
fn a_python_without_pip_is_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.script("bin/python", &sandbox.read("bin/python3"));
    sandbox.script("bin/python3", "#!/bin/sh\nexit 1\n");
    sandbox.ok("--ctk 2.0.0");
    assert!(sandbox.pip_runs() > 0);
}

#[test]
fn a_pip_that_fails_before_it_logs_is_not_taken_for_a_missing_one() {
    let sandbox = Sandbox::new();
    let script = "#!/bin/sh\n[ \"$3\" = --version ] && exit 0\necho 'no such option' >&2; exit 2\n";
    sandbox.script("bin/python3", script);
    sandbox.fails("--ctk 2.0.0").says("pip could not download").says("no such option");
}

#[test]
fn pip_runs_once_for_the_release_and_once_for_each_platform() {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0");
    assert_eq!(sandbox.pip_runs(), 4);
    assert_eq!(
        sandbox.read("pip.log").matches("acme-beta").count(),
        1,
        "a portable wheel is fetched once"
    );
}

#[test]
fn a_portable_wheel_is_the_same_file_for_any_target() {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0 --out ../out --target x86_64-pc-windows-msvc");
    let lock = sandbox.read("out/headers-manifest.lock");
    assert!(lock.contains("[sha256.\"acme-beta==2.0.0\"]\nlinux-x86_64 = "), "{lock}");
}

#[test]
fn nothing_in_the_current_folder_is_run() {
    let sandbox = Sandbox::with_real_pip();
    for module in ["pip", "runpy", "optparse"] {
        sandbox.write(&format!("project/{module}.py"), "open('ran', 'w')");
    }
    // An empty entry stands for the current folder, even where Python would not look there itself.
    let mut command = sandbox.command("--ctk 2.0.0 --out ../out --target linux-x86_64 --lib alpha");
    exits(0, command.env("PYTHONPATH", ":"));
    assert!(!sandbox.path("project/ran").exists());
}

#[test]
fn rules_for_installing_do_not_stop_a_download() {
    let settings = [
        ("require-virtualenv", "true"),
        ("require-hashes", "true"),
        ("constraint", "rules.txt"),
        ("requirement", "rules.txt"),
        ("no-binary", ":all:"),
        ("platform", WINDOWS),
    ];
    for section in [None, Some("download")] {
        let sandbox = Sandbox::with_real_pip();
        sandbox.write("project/rules.txt", "acme-alpha==1.0\n");
        let mut command =
            sandbox.command("--ctk 2.0.0 --out ../out --target linux-x86_64 --lib alpha");
        if let Some(section) = section {
            let lines: String = settings.map(|(key, value)| format!("{key} = {value}\n")).concat();
            sandbox.write("pip.conf", format!("[global]\n{lines}[{section}]\n{lines}"));
            command.env("PIP_CONFIG_FILE", sandbox.path("pip.conf"));
        } else {
            let name = |key: &str| format!("PIP_{}", key.to_uppercase().replace('-', "_"));
            command.envs(settings.map(|(key, value)| (name(key), value)));
        }
        exits(0, &mut command);
        let wheel = fs::read(sandbox.wheel_path("acme-alpha", "2.0.0", LINUX)).unwrap();
        assert!(sandbox.read("out/headers-manifest.lock").contains(&sha256(&wheel)));
    }
}
