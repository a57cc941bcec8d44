//! Runs a C compiler over one library's headers: gcc for Linux, and clang for MSVC.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{host, output, root, scratch};
use ctk_codegen::fetch::Located;
use ctk_codegen::model::{Os, Target};
use ctk_codegen::project::manifest::Headers;
use tempfile::TempDir;

use super::object::Object;

pub struct Compiler<'a> {
    located: &'a Located,
    headers: &'a Headers,
    folder: TempDir,
}

/// A function that the translation unit declares.
pub struct Declared {
    pub name: String,
    pub is_inline: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(located: &'a Located, headers: &'a Headers) -> Self {
        let folder = tempfile::tempdir_in(scratch("oracle")).unwrap();
        // Khronos's headers serve Windows too, unlike the rest of the host's.
        for name in ["GL", "KHR"] {
            symlink(Path::new("/usr/include").join(name), folder.path().join(name)).unwrap();
        }
        Self { located, headers, folder }
    }

    /// The text after preprocessing, with line markers and each `#define` and `#undef`.
    pub fn preprocess(&self) -> String {
        output(self.command("").args(["-E", "-dD"]))
    }

    pub fn functions(&self) -> Vec<Declared> {
        let mut command = self.command("");
        command.arg("-fsyntax-only");
        if self.is_clang() {
            let tree = output(command.args(["-Xclang", "-ast-dump"]));
            return tree.lines().filter_map(from_tree).collect();
        }
        output(command.args(["-aux-info", "functions"]));
        fs::read_to_string(self.path("functions")).unwrap().lines().filter_map(from_list).collect()
    }

    /// The object, and for each line of `code` whether it uses something deprecated.
    pub fn compile(&self, code: &str, define: Option<&str>) -> (Object, Vec<bool>) {
        let mut command = self.command(code);
        command.args(define.map(|name| format!("-D{name}")));
        command.args(["-c", "-o", "probe.o", "-ffunction-sections", "-fdata-sections"]);
        command.args(["-gdwarf-4", "-fno-eliminate-unused-debug-types", "-fno-stack-protector"]);
        if !self.is_clang() {
            // gcc gives a bit-field's position plainly only from this version.
            command.args(["-gdwarf-5", "-fno-pic"]);
        }
        let done = command.output().unwrap();
        let messages = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.success(), "{command:?}\n{messages}");
        let object = Object::read(&fs::read(self.path("probe.o")).unwrap());
        (object, lines_with(code, &messages, "deprecated"))
    }

    /// For each line of `code`, whether it has an error.
    pub fn rejects(&self, code: &str) -> Vec<bool> {
        let mut command = self.command(code);
        let done = command.args(["-fsyntax-only", "-Werror=implicit-int"]).output().unwrap();
        lines_with(code, &String::from_utf8_lossy(&done.stderr), "error:")
    }

    fn is_clang(&self) -> bool {
        self.located.target.os() == Os::Windows
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, code: &str) -> Command {
        let Located { target, include_dirs, .. } = self.located;
        let Headers { first, required, optional, linux, defines, .. } = self.headers;
        let linux = linux.iter().filter(|_| target.os() == Os::Linux);
        let exists = |name: &&String| include_dirs.iter().any(|dir| dir.join(name).exists());
        let names = first.iter().chain(required).chain(optional.iter().chain(linux).filter(exists));
        let includes: String = names.map(|name| format!("#include <{name}>\n")).collect();
        fs::write(self.path("probe.c"), format!("{includes}#line 1 \"probe\"\n{code}")).unwrap();

        let mut command = Command::new(program(*target));
        command.current_dir(self.folder.path()).env("LC_ALL", "C");
        if self.is_clang() {
            command.arg(format!("--target={target}"));
            command.args(["-ffreestanding", "-nostdlibinc", "-isystem.", "-DAPIENTRY=__stdcall"]);
            command.args(["-ferror-limit=0", "-fno-caret-diagnostics", "-fno-spell-checking"]);
        } else {
            command.args(["-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"]);
        }
        command.args(["-std=gnu11", "-DGL_GLEXT_LEGACY", "probe.c"]);
        command.args(defines.iter().map(|define| format!("-D{define}")));
        for folder in include_dirs {
            command.arg("-I").arg(folder);
        }
        // Only for the system headers that this machine lacks.
        for folder in ["sysroot", "sysroot/fallback"] {
            command.arg("-idirafter").arg(root().join(folder));
        }
        command
    }
}

fn program(target: Target) -> String {
    let names: Vec<String> = match target.os() {
        Os::Linux if target == host() => return "gcc".into(),
        Os::Linux => vec![target.triple().replace("-unknown", "") + "-gcc"],
        Os::Windows => {
            let versioned = (17..40).rev().map(|version| format!("clang-{version}"));
            versioned.chain(["clang".into()]).collect()
        }
    };
    let path = std::env::var_os("PATH").unwrap();
    let exists = |name: &String| std::env::split_paths(&path).any(|dir| dir.join(name).exists());
    let found = names.into_iter().find(exists);
    found.unwrap_or_else(|| panic!("no C compiler for {target}; use scripts/with-cross-tools"))
}

fn lines_with(code: &str, messages: &str, word: &str) -> Vec<bool> {
    let mut marked = vec![false; code.lines().count()];
    for message in messages.lines().filter(|message| message.contains(word)) {
        if let Some((line, _)) = message.strip_prefix("probe:").and_then(|it| it.split_once(':'))
            && let Some(mark) = line.parse().ok().and_then(|line: usize| marked.get_mut(line - 1))
        {
            *mark = true;
        }
    }
    marked
}

/// Reads gcc's `/* file:12:NF */ static int name (int);`, where `F` marks a definition.
fn from_list(line: &str) -> Option<Declared> {
    let (place, prototype) = line.split_once(" */ ")?;
    let mut openings = prototype.match_indices(" (").map(|(at, _)| at);
    let end = openings.find(|at| !prototype[*at..].starts_with(" (*"))?;
    let name = prototype[..end].rsplit([' ', '*', '(']).next()?.to_owned();
    Some(Declared { name, is_inline: place.ends_with('F') })
}

/// Reads clang's `|-FunctionDecl 0x1 <place> col:5 name 'int (int)' static inline`.
fn from_tree(line: &str) -> Option<Declared> {
    let (before, _) = line.get(1..)?.strip_prefix("-FunctionDecl ")?.split_once(" '")?;
    let (_, after) = line.rsplit_once('\'')?;
    let is_inline = after.contains("static") || after.contains("inline");
    Some(Declared { name: before.rsplit(' ').next()?.to_owned(), is_inline })
}
