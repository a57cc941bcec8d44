//! Serves a sandbox's wheels over HTTP on loopback, as a package index does.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use ctk_testkit::sandbox::Sandbox;

#[derive(Clone, Copy, Default)]
pub struct Index {
    /// The status with which it answers everything.
    pub refuses: Option<u16>,
    /// Whether it wants the user `user` with the password `secret`.
    pub is_private: bool,
    /// The starts of the names of the files that are yanked.
    pub yanked: &'static [&'static str],
}

impl Index {
    pub fn refusing(status: u16) -> Self {
        Self { refuses: Some(status), ..Self::default() }
    }

    /// Returns its address.
    pub fn serve(self, sandbox: &Sandbox) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, folder) = (listener.local_addr().unwrap(), sandbox.path("index"));
        thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| self.answer(&stream, &folder));
        });
        format!("http://{address}/simple")
    }

    fn answer(self, mut stream: &TcpStream, folder: &Path) {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let Some(path) = request.first().and_then(|line| line.split(' ').nth(1)) else { return };
        let is_signed_in = request.iter().any(|line| line.ends_with("Basic dXNlcjpzZWNyZXQ="));
        let (status, body) = match (self.refuses, path.strip_prefix("/simple/")) {
            (Some(status), _) => (status, Vec::new()),
            _ if self.is_private && !is_signed_in => (401, Vec::new()),
            (_, Some(project)) => (200, self.page(project.trim_end_matches('/'), folder).into()),
            (_, None) => (200, fs::read(folder.join(&path[1..])).unwrap()),
        };
        let kind = if path.ends_with(".whl") { "application/zip" } else { "text/html" };
        let head = format!(
            "HTTP/1.0 {status} Status\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        _ = stream.write_all(&[head.as_bytes(), &body].concat());
    }

    fn page(self, project: &str, folder: &Path) -> String {
        let prefix = format!("{}-", project.replace('-', "_"));
        let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
        let files = files.map(|name| name.into_string().unwrap());
        let links = files.filter(|file| file.starts_with(&prefix)).map(|file| {
            let is_yanked = self.yanked.iter().any(|start| file.starts_with(start));
            let mark = if is_yanked { " data-yanked='It is broken'" } else { "" };
            format!("<a href='/{file}'{mark}>{file}</a>\n")
        });
        format!("<!DOCTYPE html>\n<html><body>\n{}</body></html>", String::from_iter(links))
    }
}

/// `codegen`, with a pip that knows only these indexes. The first is the main one.
pub fn with_indexes(sandbox: &Sandbox, arguments: &str, indexes: &[&str]) -> Command {
    let mut command = sandbox.command(arguments);
    command.env_remove("PIP_NO_INDEX").env_remove("PIP_FIND_LINKS");
    command.env("PIP_INDEX_URL", indexes[0]).env("PIP_EXTRA_INDEX_URL", indexes[1..].join(" "));
    command.env("PIP_RETRIES", "0").env("PIP_NO_CACHE_DIR", "1").env("no_proxy", "*");
    // The keyring and the `.netrc` of whoever runs the tests stay out of it.
    command
        .env("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
        .env("NETRC", "/dev/null");
    command
}
