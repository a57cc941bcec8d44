//! Runs the real pip against indexes that want a password, refuse a page, or have yanked a version.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use ctk_testkit::exits;
use ctk_testkit::sandbox::*;

use crate::outdated::{GAMMA, committing, rows};
use crate::server::{Index, with_indexes};

const GENERATE: &str = "--ctk 2.0.0 --out ../out --target linux-x86_64 --lib alpha";
const PRIVATE: Index = Index { refuses: None, is_private: true, yanked: &[] };

/// `codegen` on a private index, with a `keyring` module that finds the password by this Python.
fn with_keyring(sandbox: &Sandbox, arguments: &str, body: &str) -> Command {
    let module =
        format!("import getpass, os, sys, time\ndef get_password(url, user):\n    {body}\n");
    sandbox.write("python/keyring.py", module);
    let index = PRIVATE.serve(sandbox).replace("//", "//user@");
    let mut command = with_indexes(sandbox, arguments, &[&index]);
    command.env("PYTHONPATH", sandbox.path("python"));
    command
}

#[test]
fn the_password_comes_from_the_keyring_unless_the_user_turned_that_off() {
    let sandbox = committing("'2.0.0'");
    exits(0, &mut with_keyring(&sandbox, GENERATE, "return 'secret'"));
    let mut outdated = with_keyring(&sandbox, "outdated", "return 'secret'");
    exits(0, &mut outdated).prints("nothing newer");
    exits(2, outdated.env("PIP_NO_INPUT", "1")).says("401");
}

#[test]
fn a_missing_password_is_an_error_that_names_the_page() {
    let sandbox = Sandbox::with_real_pip();
    let said = exits(2, &mut with_indexes(&sandbox, GENERATE, &[&PRIVATE.serve(&sandbox)]));
    let said = said.says("was denied access").says("/simple/acme-toolkit/: 401");
    assert!(!said.stderr.contains("EOFError"), "{}", said.stderr);
}

#[test]
fn a_keyring_cannot_wait_for_a_password_on_the_terminal() {
    let sandbox = committing("'2.0.0'");
    let codegen = with_keyring(&sandbox, "outdated", "return getpass.getpass('Unlock: ')");
    // It gives codegen a terminal on which nobody types. The alarm ends a run that hangs.
    let on_terminal = "import os, pty, signal, sys\n\
        signal.alarm(120)\n\
        child, terminal = pty.fork()\n\
        if child == 0:\n    open('/dev/tty')\n    os.execv(sys.argv[1], sys.argv[1:])\n\
        sys.exit(os.WEXITSTATUS(os.waitpid(child, 0)[1]))";
    let mut python = Command::new("python3");
    python.args(["-c", on_terminal]).arg(codegen.get_program()).args(codegen.get_args());
    for (name, value) in codegen.get_envs() {
        _ = match value {
            Some(value) => python.env(name, value),
            None => python.env_remove(name),
        };
    }
    exits(2, python.current_dir(sandbox.path("project")));
}

#[test]
fn a_keyring_that_waits_for_a_sign_in_is_heard() {
    let sandbox = committing("'2.0.0'");
    let body = "print('Sign in with the code ABC', file=sys.stderr)
    for _ in range(600):
        if os.path.exists('../signed-in'): return 'secret'
        time.sleep(0.1)";
    let mut command = with_keyring(&sandbox, "outdated", body);
    let mut codegen = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    for line in BufReader::new(codegen.stderr.take().unwrap()).lines() {
        if line.unwrap().contains("Sign in with the code ABC") {
            sandbox.write("signed-in", "");
        }
    }
    assert!(codegen.wait().unwrap().success());
}

#[test]
fn an_extra_index_may_answer_403_for_what_another_has() {
    let sandbox = committing("'2.0.0'");
    sandbox.publish("2.1.0", MODES);
    let [open, forbidden] =
        [Index::default(), Index::refusing(403)].map(|index| index.serve(&sandbox));
    let with_password = forbidden.replace("//", "//user:secret@") + "/";
    let run = |status, arguments| {
        exits(status, &mut with_indexes(&sandbox, arguments, &[&open, &forbidden, &with_password]))
    };
    run(1, "outdated").prints("2.1.0");
    run(2, "--ctk 2.7.0").says("there is no release 2.7.0");
    std::fs::remove_file(sandbox.wheel_path("acme-alpha", "2.0.0", ARM)).unwrap();
    run(0, "--ctk 2.0.0 --out ../out --lib alpha").prints("on 2 targets");
}

#[test]
fn any_other_refusal_may_hide_a_newer_release() {
    let sandbox = committing("'2.0.0'");
    let open = Index::default().serve(&sandbox);
    let [unauthorized, forbidden, lacking] =
        [401, 403, 404].map(|status| Index::refusing(status).serve(&sandbox));
    for indexes in [[&*forbidden, &open], [&lacking, &forbidden], [&open, &unauthorized]] {
        exits(2, &mut with_indexes(&sandbox, "outdated", &indexes)).says("was denied access");
    }
    // A pinned download needs only one index that has the file.
    exits(0, &mut with_indexes(&sandbox, GENERATE, &[&open, &unauthorized]));
}

#[test]
fn a_yanked_version_is_taken_only_by_its_full_number() {
    let sandbox = committing("'2.0.0'");
    sandbox.edit_manifest("\"beta\"]", "\"gamma\"]");
    sandbox.extend_manifest(GAMMA);
    for release in ["2.0.1", "2.0.2", "2.1.0"] {
        sandbox.publish(release, MODES);
    }
    for version in ["1.9", "1.10", "1.11"] {
        sandbox.publish_wheel("acme-gamma", version, LINUX, "", &[]);
    }
    let yanked = &["acme_toolkit-2.0.2", "acme_toolkit-2.1.0", "acme_gamma-1.11"];
    let index = Index { yanked, ..Index::default() }.serve(&sandbox);
    let run =
        |status, arguments: &str| exits(status, &mut with_indexes(&sandbox, arguments, &[&index]));
    assert_eq!(
        rows(&run(1, "outdated").stdout),
        [
            "patch 2.0.0 2.0.1 codegen --ctk 2.0.1",
            "acme-gamma 1.9 1.10 set components.gamma.version.2, then codegen --all",
        ]
    );
    let refusal = run(2, &GENERATE.replace("2.0.0", "2.1")).says("there is no release 2.1;");
    assert!(!refusal.stderr.contains("2.1.0"), "{}", refusal.stderr);
    run(0, &GENERATE.replace("2.0.0", "2.1.0")).says("yanked: It is broken");
}
