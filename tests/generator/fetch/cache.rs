//! Checks what the cache keeps, and how it survives damage, kills and other runs.

use std::fs;
use std::process::Stdio;

use ctk_testkit::files;
use ctk_testkit::sandbox::*;

const GENERATE: &str = "--ctk 2.0.0 --out ../out";

fn cached_header(sandbox: &Sandbox) -> std::path::PathBuf {
    files(&sandbox.path("cache")).into_iter().find(|path| path.ends_with("beta.h")).unwrap()
}

#[test]
fn a_second_run_needs_no_pip_even_without_a_lock() {
    let sandbox = Sandbox::new();
    sandbox.ok(GENERATE);
    let runs = sandbox.pip_runs();
    sandbox.ok("--ctk 2.0.0 --out ../again");
    sandbox.ok("--ctk 2.0 --out ../offline --offline");
    assert_eq!(sandbox.pip_runs(), runs);
    assert_eq!(sandbox.tree("out"), sandbox.tree("again"));
    assert_eq!(sandbox.tree("out"), sandbox.tree("offline"));
}

#[test]
fn only_headers_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.ok(GENERATE);
    for path in files(&sandbox.path("cache")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(["alpha.h", "beta.h", "digest", "seen.lock", "writer"].contains(&name), "{path:?}");
    }
}

#[test]
fn any_damage_is_noticed_and_mended() {
    let sandbox = Sandbox::new();
    sandbox.ok(GENERATE);
    let (expected, header) = (sandbox.tree("out"), cached_header(&sandbox));
    let damages: [&dyn Fn() -> std::io::Result<()>; 4] = [
        &|| fs::write(&header, BETA.replace("betaRun", "betaRan")),
        &|| fs::remove_file(&header),
        &|| fs::write(header.with_file_name("alpha.h"), "/* hides the real one */"),
        &|| fs::write(header.parent().unwrap().with_file_name("digest"), ""),
    ];
    for damage in damages {
        damage().unwrap();
        sandbox.fails(&format!("{GENERATE} --offline")).says("damaged copy of acme-beta==2.0.0");
        sandbox.ok(GENERATE).says("are damaged").says("Fetching 1 wheel ");
        assert_eq!(sandbox.tree("out"), expected);
    }
}

#[test]
fn a_damaged_record_of_pins_is_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.ok(GENERATE);
    sandbox.edit("cache/v1/seen.lock", "version = \"2.0.0\"", "version = \"2.0.7\"");
    sandbox.ok("--ctk 2.0.0 --out ../again");
    assert_eq!(sandbox.tree("out"), sandbox.tree("again"));
}

#[test]
fn offline_with_a_cold_cache_runs_no_pip() {
    let sandbox = Sandbox::new();
    sandbox.fails("--ctk 2.0.0 --offline").says("neither pinned nor cached");
    assert_eq!(sandbox.pip_runs(), 0);
    sandbox.ok("--ctk 2.0.0");
    let runs = sandbox.pip_runs();
    sandbox
        .fails("--all --offline --cache ../cold")
        .says("lacks acme-alpha==2.0.0")
        .says("without --offline");
    assert_eq!(sandbox.pip_runs(), runs);
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let sandbox = Sandbox::new();
    // Permissions would not stop root, so a file stands where the folder should be.
    sandbox.write("file", "");
    sandbox
        .fails("--ctk 2.0.0 --cache ../file/cache")
        .says("cannot write to the cache")
        .says("--cache");
}

#[test]
fn a_run_killed_in_a_download_leaves_nothing_behind_the_next() {
    let sandbox = Sandbox::new();
    let pip = sandbox.read("bin/python3");
    let fatal = format!("{pip}case \"$*\" in *acme-beta*) kill -9 $PPID ;; esac\n");
    sandbox.script("bin/python3", &fatal);
    assert_eq!(
        sandbox
            .command("--ctk 2.0.0 --out ../out --target linux-x86_64")
            .output()
            .unwrap()
            .status
            .code(),
        None
    );
    assert!(!files(&sandbox.path("cache/v1/staging")).is_empty());

    sandbox.script("bin/python3", &pip);
    sandbox.ok(GENERATE);
    assert!(files(&sandbox.path("cache/v1/staging")).is_empty());
}

#[test]
fn of_several_failed_downloads_the_first_is_reported_however_slow_it_is() {
    let sandbox = Sandbox::new();
    sandbox.publish("2.1.0", MODES);
    for version in ["2.0.0", "2.1.0"] {
        std::fs::remove_file(sandbox.wheel_path("acme-alpha", version, LINUX)).unwrap();
    }
    let delay = "#!/bin/sh\ncase \"$*\" in *acme-alpha==2.0.0*) sleep 0.5 ;; esac\n";
    sandbox.script("bin/python3", &sandbox.read("bin/python3").replacen("#!/bin/sh\n", delay, 1));
    sandbox
        .fails("--ctk 2.0.0 --ctk 2.1.0 --out ../out --target linux-x86_64")
        .says("cannot find acme-alpha==2.0.0");
}

#[test]
fn runs_at_once_share_one_download() {
    let sandbox = Sandbox::new();
    let start = |n| {
        sandbox
            .command(&format!("--ctk 2.0.0 --out ../out{n}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut run in [0, 1, 2, 3].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(sandbox.read("pip.log").matches("acme-beta").count(), 1);
    assert!((1..4).all(|n| sandbox.tree("out0") == sandbox.tree(&format!("out{n}"))));
}
