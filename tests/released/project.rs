//! Runs `codegen` in a copy of `fixtures/project`, whose lock and snapshots the release wrote.
//! Its wheels are the tiny ones in `fixtures/index`, so nothing is downloaded.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use ctk_testkit::{Said, codegen, finish, programs, scratch, tree, write};
use tempfile::TempDir;

use crate::here;

/// The run that fills the cache for all the others, with what it said.
pub static FIRST_RUN: LazyLock<String> = LazyLock::new(|| {
    fs::remove_dir_all(cache()).unwrap();
    let project = Project::new();
    let mut command = project.command("--all");
    command.env("PIP_FIND_LINKS", here("fixtures/index"));
    finish(&mut command).exited(0).stderr
});

/// A cache with the headers of 20.1.0 alone, so that the other releases cannot be parsed again.
static ONE_RELEASE: LazyLock<PathBuf> = LazyLock::new(|| {
    let cache = scratch("released/cache-of-one");
    fs::remove_dir_all(&cache).unwrap();
    let project = Project::new();
    let mut command = project.command("--ctk 20.1.0 --out ../out");
    command.env("PIP_FIND_LINKS", here("fixtures/index")).env("CTK_CODEGEN_CACHE", &cache);
    finish(&mut command).exited(0);
    cache
});

static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let folder = scratch("released/bin");
    programs::direct_python(&folder);
    programs::path_with(&folder)
});

fn cache() -> PathBuf {
    scratch("released/cache")
}

pub struct Project {
    folder: TempDir,
    /// A shell script to run in place of `codegen`, which it gets as `$0`.
    spoiler: Option<&'static str>,
    cache: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), spoiler: None, cache: cache() };
        project.copy_from("fixtures/project");
        project
    }

    /// `fixtures/project-2`, which uses the first project's headers and annotations too.
    pub fn second() -> Self {
        let project = Self::new();
        fs::remove_dir_all(project.path("generated")).unwrap();
        project.copy_from("fixtures/project-2");
        project
    }

    fn copy_from(&self, fixture: &str) {
        tree(&here(fixture)).iter().for_each(|(path, text)| write(&self.path(path), text));
    }

    pub fn filled_cache(&self) -> &Path {
        LazyLock::force(&FIRST_RUN);
        &self.cache
    }

    pub fn with_one_release_cached() -> Self {
        Self { cache: ONE_RELEASE.clone(), ..Self::new() }
    }

    pub fn spoiled_by(self, script: &'static str) -> Self {
        Self { spoiler: Some(script), ..self }
    }

    /// `..` is a folder outside any project.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join("project").join(relative)
    }

    pub fn run(&self, arguments: &str) -> Said {
        self.run_in(".", arguments)
    }

    /// The copy's own path is left out of what the command says.
    pub fn run_in(&self, folder: &str, arguments: &str) -> Said {
        LazyLock::force(&FIRST_RUN);
        let Said { status, stdout, stderr } =
            finish(self.command(arguments).current_dir(self.path(folder)));
        let own = self.folder.path().to_str().unwrap();
        Said { status, stdout: stdout.replace(own, ""), stderr: stderr.replace(own, "") }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = codegen();
        if let Some(script) = self.spoiler {
            let real = command.get_program().to_owned();
            command = Command::new("sh");
            command.args(["-c", script]).arg(real);
        }
        command.current_dir(self.path(".")).args(arguments.split_whitespace());
        command.env("CTK_CODEGEN_CACHE", &self.cache).env("PIP_CONFIG_FILE", "/dev/null");
        command.env("PIP_NO_INDEX", "1").env_remove("PIP_FIND_LINKS").env("PATH", &*PATH);
        command
    }
}
