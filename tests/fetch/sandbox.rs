//! A made-up toolkit for the tests of the command: an index of tiny wheels, a project, a cache and
//! a pip, all in one temporary folder whose name has a space and an accent.
#![allow(dead_code, reason = "two test binaries share this file, and each uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use zip::write::SimpleFileOptions;

pub const LINUX: &str = "manylinux2014_x86_64";
pub const ARM: &str = "manylinux_2_28_aarch64";
pub const WINDOWS: &str = "win_amd64";

pub const MANIFEST: &str = r#"# Our bindings.
format = 1
releases = [] # kept by codegen
default_libraries = ["alpha", "beta"]
toolkit = { wheel = "acme-toolkit", version_macros = { "alpha.h" = "ACME_VERSION" } }

[components.alpha]
wheel = { 2 = "acme-alpha" }

[components.beta]
wheel = { 2 = "acme-beta" }
portable = true

[libraries.alpha]
title = "Alpha"
aliases = ["first"]
components = ["alpha"]
headers.required = ["alpha.h"]
load.linux = { 2 = ["libalpha.so.2"] }
load.windows = { 2 = ["alpha.dll"] }

[libraries.beta]
title = "Beta"
needs = ["alpha"]
components = ["beta"]
headers.required = ["beta.h"]
headers.owns = ["beta.h"]
load.linux = { 2 = ["libbeta.so.2"] }
load.windows = { 2 = ["beta.dll"] }
"#;

pub const MODES: &str = "typedef enum { ALPHA_SLOW, ALPHA_FAST } alphaMode;";
pub const BETA: &str = "#include <alpha.h>\nint betaRun(alphaMode mode);\n";

/// Stands in for `python3 -m pip`, which takes most of a second to start. It logs each download.
const QUICK_PIP: &str = r#"#!/bin/sh
[ "$3" = download ] || exit 0
echo "$*" >> "$PIP_FIND_LINKS/../pip.log"
for word; do
    case $previous in --dest) dest=$word ;; esac
    previous=$word
    case $word in
        --platform=*) tags="$tags ${word#*=}" ;;
        *==*)
            stem=$(echo "${word%%==*}" | tr - _)-${word##*==} found=
            for tag in $tags any; do
                file="$PIP_FIND_LINKS/$stem-py3-none-$tag.whl"
                [ -f "$file" ] && found=$file
            done
            [ "$found" ] || { echo "ERROR: No matching distribution found for $word" >&2; exit 1; }
            cp "$found" "$dest" ;;
    esac
done
"#;

pub struct Sandbox(tempfile::TempDir);

pub fn alpha(release: &str, declarations: &str) -> String {
    let minor = release.split('.').nth(1).unwrap().parse::<u32>().unwrap();
    let version = 2000 + 10 * minor;
    format!("#define ACME_VERSION {version}\n{declarations}\nint alphaStart(alphaMode mode);\n")
}

impl Sandbox {
    /// Release 2.0.0 is published, and the project commits nothing yet.
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("café au lait ").tempdir().unwrap());
        sandbox.write("project/headers-manifest.toml", MANIFEST);
        sandbox.script("bin/python3", QUICK_PIP);
        sandbox.publish("2.0.0", MODES);
        sandbox
    }

    pub fn with_real_pip() -> Self {
        let sandbox = Self::new();
        fs::remove_file(sandbox.path("bin/python3")).unwrap();
        sandbox
    }

    /// Publishes a release whose components have its own number as their version.
    pub fn publish(&self, release: &str, declarations: &str) {
        self.publish_toolkit(
            release,
            &[format!("acme-alpha=={release}.*"), format!("acme-beta<3,>={release}")],
        );
        for tag in [LINUX, ARM, WINDOWS] {
            self.publish_alpha(release, tag, &alpha(release, declarations));
        }
        let files = [("acme/beta/include/beta.h", BETA), ("acme/beta/lib/libbeta.so.2", "code")];
        self.publish_wheel("acme-beta", release, LINUX, "", &files);
    }

    pub fn publish_toolkit(&self, release: &str, requirements: &[String]) {
        let marker = "(sys_platform == 'linux' or sys_platform == 'win32') and extra == 'all'";
        let lines = requirements.iter().map(|wheel| format!("Requires-Dist: {wheel}; {marker}\n"));
        self.publish_wheel("acme-toolkit", release, "any", &lines.collect::<String>(), &[]);
    }

    pub fn publish_alpha(&self, version: &str, tag: &str, header: &str) -> PathBuf {
        self.publish_wheel("acme-alpha", version, tag, "", &[("acme/include/alpha.h", header)])
    }

    pub fn wheel_path(&self, name: &str, version: &str, tag: &str) -> PathBuf {
        self.path(&format!("index/{}-{version}-py3-none-{tag}.whl", name.replace('-', "_")))
    }

    pub fn publish_wheel(
        &self,
        name: &str,
        version: &str,
        tag: &str,
        fields: &str,
        files: &[(&str, &str)],
    ) -> PathBuf {
        let info = format!("{}-{version}.dist-info", name.replace('-', "_"));
        let own = [
            (
                format!("{info}/METADATA"),
                format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{fields}"),
            ),
            (format!("{info}/WHEEL"), format!("Wheel-Version: 1.0\nTag: py3-none-{tag}\n")),
        ];
        let path = self.wheel_path(name, version, tag);
        fs::create_dir_all(self.path("index")).unwrap();
        let mut zip = zip::ZipWriter::new(fs::File::create(&path).unwrap());
        for (name, text) in
            own.iter().map(|(name, text)| (&**name, &**text)).chain(files.iter().copied())
        {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        path
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), contents).unwrap();
    }

    pub fn script(&self, relative: &str, text: &str) {
        // A child writes it: a file that this process had open could not be run while another
        // test's fork still held it.
        self.write("script", text);
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        assert!(
            Command::new("cp")
                .arg(self.path("script"))
                .arg(self.path(relative))
                .status()
                .unwrap()
                .success()
        );
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} lacks {from:?}");
        self.write(relative, text.replacen(from, to, 1));
    }

    pub fn edit_manifest(&self, from: &str, to: &str) {
        self.edit("project/headers-manifest.toml", from, to);
    }

    pub fn extend_manifest(&self, tables: &str) {
        self.write(
            "project/headers-manifest.toml",
            self.read("project/headers-manifest.toml") + tables,
        );
    }

    pub fn remove(&self, relative: &str) {
        let path = self.path(relative);
        fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();
    }

    /// How many times the stand-in for pip was asked to download.
    pub fn pip_runs(&self) -> usize {
        fs::read_to_string(self.path("pip.log")).unwrap_or_default().lines().count()
    }

    /// Each file below the folder, with its text.
    pub fn tree(&self, relative: &str) -> BTreeMap<PathBuf, String> {
        let root = self.path(relative);
        let entry = |path: PathBuf| {
            (path.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(&path).unwrap())
        };
        files(&root).into_iter().map(entry).collect()
    }

    pub fn times(&self, relative: &str) -> Vec<SystemTime> {
        files(&self.path(relative))
            .iter()
            .map(|path| path.metadata().unwrap().modified().unwrap())
            .collect()
    }

    /// `codegen` in the project's folder, with a pip that can reach only the sandbox's index.
    pub fn command(&self, arguments: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = [self.path("bin")].into_iter().chain(std::env::split_paths(&inherited));
        let mut command = Command::new(env!("CARGO_BIN_EXE_codegen"));
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PIP_"))
        {
            command.env_remove(name);
        }
        // Real pip splits this variable at spaces, so it gets a relative path.
        command.args(arguments.split_whitespace()).current_dir(self.path("project"));
        command
            .env("PIP_FIND_LINKS", "../index")
            .env("PIP_NO_INDEX", "1")
            .env("PIP_CONFIG_FILE", "/dev/null");
        command
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("CTK_CODEGEN_CACHE", self.path("cache"));
        command
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Said {
        exits(0, &mut self.command(arguments))
    }

    #[track_caller]
    pub fn stale(&self, arguments: &str) -> Said {
        exits(1, &mut self.command(arguments))
    }

    /// Expects exit status 2, an untouched project and no `out` folder made.
    #[track_caller]
    pub fn fails(&self, arguments: &str) -> Said {
        let before = (self.tree("project"), self.path("out").exists());
        let said = exits(2, &mut self.command(arguments));
        assert!(
            before == (self.tree("project"), self.path("out").exists()),
            "a failed run left changes"
        );
        said
    }
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}

pub struct Said {
    pub stdout: String,
    pub stderr: String,
}

#[track_caller]
pub fn exits(status: i32, command: &mut Command) -> Said {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "stdout:\n{stdout}\nstderr:\n{stderr}");
    Said { stdout, stderr }
}

impl Said {
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }
}
