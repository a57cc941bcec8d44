//! Runs the real pip against an index on loopback that fails in each way, and checks that only a
//! wheel that was never published is pinned as absent.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::{fs, thread};

use ctk_testkit::sandbox::*;
use ctk_testkit::{Said, exits};

const PAGE: &str = "/simple/acme-alpha/";
const FILE: &str = "/acme_alpha-2.0.0-py3-none-win_amd64.whl";
const COMMAND: &str = "--ctk 2.0.0 --out ../out --lib alpha --target windows-x86_64";

/// Serves the wheels in `folder` to `reader:secret`, but answers `status` for the `failing` path.
/// It serves as a proxy too. Returns its address.
fn serve(folder: PathBuf, failing: &'static str, status: u16) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let answer = move |head: &[String]| {
        let path = head.first()?.split(' ').nth(1)?;
        let links = ctk_testkit::files(&folder)
            .into_iter()
            .map(|file| format!("<a href=\"/{0}\">{0}</a>", file.file_name().unwrap().display()));
        Some(if !head.iter().any(|line| line.ends_with("Basic cmVhZGVyOnNlY3JldA==")) {
            (401, Vec::new())
        } else if path.ends_with(failing) {
            (status, Vec::new())
        } else if path.ends_with('/') {
            (200, links.collect::<String>().into_bytes())
        } else {
            (200, fs::read(folder.join(path.rsplit('/').next()?)).ok()?)
        })
    };
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = answer(&head).unwrap_or((404, Vec::new()));
            let head = format!(
                "HTTP/1.0 {status} Status\r\nContent-Type: text/html\r\nContent-Length: {}\r\n\r\n",
                body.len()
            );
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    address
}

/// The release is looked up already, so that the real pip runs only for the wheel.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("--ctk 2.0.0 --out ../first --lib alpha --target linux-x86_64");
    sandbox.use_real_pip();
    sandbox
}

fn url(address: &str) -> String {
    format!("http://reader:secret@{address}/simple")
}

fn command(sandbox: &Sandbox, arguments: &str, address: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env_remove("PIP_NO_INDEX").env_remove("PIP_FIND_LINKS");
    command.env("PIP_INDEX_URL", url(address)).env("no_proxy", "*");
    command.env("PIP_RETRIES", "0").env("PIP_NO_CACHE_DIR", "1");
    command
}

#[track_caller]
fn refused(sandbox: &Sandbox, command: &mut Command) -> Said {
    let said = exits(2, command);
    assert!(!said.stderr.contains("secret"), "{}", said.stderr);
    assert!(!sandbox.tree("cache").values().any(|text| text.contains("absent")));
    said
}

#[test]
fn a_page_that_fails_is_an_error() {
    let sandbox = sandbox();
    for (status, words) in [(503, "503"), (403, "403"), (401, "401"), (404, "pip cannot find")] {
        let address = serve(sandbox.path("index"), PAGE, status);
        refused(&sandbox, &mut command(&sandbox, COMMAND, &address)).says(words);
    }
}

#[test]
fn a_file_that_fails_is_an_error() {
    let sandbox = sandbox();
    for status in [503, 403, 401, 404] {
        let address = serve(sandbox.path("index"), FILE, status);
        refused(&sandbox, &mut command(&sandbox, COMMAND, &address))
            .says("cannot reach its index")
            .says(&status.to_string());
    }
}

#[test]
fn a_wheel_is_absent_only_if_every_index_answers_and_none_lists_it() {
    let sandbox = sandbox();
    fs::remove_file(sandbox.wheel_path("acme-alpha", "2.0.0", WINDOWS)).unwrap();
    let sound = serve(sandbox.path("index"), "nothing", 500);
    let beside = |status| {
        let mut command = command(&sandbox, &format!("{COMMAND},linux-x86_64"), &sound);
        command.env("PIP_EXTRA_INDEX_URL", url(&serve(sandbox.path("index"), PAGE, status)));
        command
    };
    refused(&sandbox, &mut beside(401)).says("401");
    exits(0, &mut beside(404)).says("is not published for windows-x86_64");
    assert!(sandbox.read("out/headers-manifest.lock").contains("windows-x86_64 = \"absent\""));
}

#[test]
fn the_users_index_proxy_and_credentials_apply() {
    let sandbox = sandbox();
    let (proxy, broken) =
        (serve(sandbox.path("index"), "nothing", 500), serve(sandbox.path("index"), "", 500));
    sandbox.write(
        "pip.conf",
        format!("[global]\nindex-url = {}\nproxy = http://{proxy}\n", url(&broken)),
    );
    let mut command = command(&sandbox, COMMAND, &broken);
    command.env_remove("PIP_INDEX_URL").env("PIP_CONFIG_FILE", sandbox.path("pip.conf"));
    exits(0, &mut command).says("fetched acme-alpha==2.0.0 for windows-x86_64");
}
