//! Runs `codegen` on a made-up toolkit: an index of tiny wheels, a project, a cache and a pip, all in
//! one temporary folder whose name has a space and an accent.

mod index;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use crate::{Said, codegen_in, exits, programs};
use index::QUICK_PIP;
pub use index::{ARM, BETA, LINUX, MODES, WINDOWS, alpha};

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

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    /// Release 2.0.0 is published, and the project commits nothing yet.
    #[expect(clippy::new_without_default, reason = "it writes files")]
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("café au lait ").tempdir().unwrap());
        sandbox.write("project/headers-manifest.toml", MANIFEST);
        sandbox.script("bin/python3", QUICK_PIP);
        sandbox.publish("2.0.0", MODES);
        sandbox
    }

    pub fn with_real_pip() -> Self {
        let sandbox = Self::new();
        sandbox.use_real_pip();
        sandbox
    }

    pub fn use_real_pip(&self) {
        programs::direct_python(&self.path("bin"));
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        crate::write(&self.path(relative), contents);
    }

    pub fn script(&self, relative: &str, text: &str) {
        programs::script(&self.path(relative), text);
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

    /// How many times the stand-in for pip has run.
    pub fn pip_runs(&self) -> usize {
        fs::read_to_string(self.path("pip.log")).unwrap_or_default().lines().count()
    }

    /// Each file below the folder, with its text.
    pub fn tree(&self, relative: &str) -> BTreeMap<PathBuf, String> {
        crate::tree(&self.path(relative))
    }

    pub fn times(&self, relative: &str) -> Vec<SystemTime> {
        crate::times(&self.path(relative))
    }

    /// `codegen` in the project's folder, with a pip that can reach only the sandbox's index.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = codegen_in(&self.path("project"), arguments);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PIP_"))
        {
            command.env_remove(name);
        }
        // Real pip splits this variable at spaces, so it gets a relative path.
        command
            .env("PIP_FIND_LINKS", "../index")
            .env("PIP_NO_INDEX", "1")
            .env("PIP_CONFIG_FILE", "/dev/null");
        command
            .env("PATH", programs::path_with(&self.path("bin")))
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
