//! Binds many libraries of a user's own into one crate, and runs a program against it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use ctk_codegen::model::Target;
use ctk_testkit::package::Package;
use ctk_testkit::{c, codegen_in, host, output, scratch, write};

pub struct Project {
    name: String,
    folder: PathBuf,
    manifest: String,
    libraries: Vec<String>,
    /// Whether to build for Linux on Arm, and run under qemu-user.
    pub emulates_arm: bool,
}

impl Project {
    /// Each test needs its own `name`.
    pub fn new(name: &str) -> Self {
        let folder = scratch("projects").join(name);
        let _ = fs::remove_dir_all(&folder);
        let manifest = "format = 1\n[components.own]\nfolder = 'include'\n".to_owned();
        Self { name: name.to_owned(), folder, manifest, libraries: Vec::new(), emulates_arm: false }
    }

    /// `keys` are more lines for its table. All libraries load the file that [`Self::run`] builds.
    pub fn library(&mut self, name: &str, header: &str, keys: &str, annotations: &str) {
        write(&self.folder.join(format!("include/lib_{name}.h")), header);
        write(
            &self.folder.join(format!("annotations/{name}.toml")),
            format!("format = 1\n{annotations}"),
        );
        self.manifest += &format!(
            "[libraries.{name}]\ncomponents = ['own']\nheaders.required = ['lib_{name}.h']\n\
             load.linux = {{ 13 = ['libown.so'] }}\n{keys}\n"
        );
        self.libraries.push(name.to_owned());
    }

    /// Writes the crate, with a module for each of these releases of CUDA 13.
    pub fn generate(&self, releases: &[&str]) {
        write(&self.folder.join("headers-manifest.toml"), &self.manifest);
        let mut command = codegen_in(&self.folder, "--offline --text header --out crate");
        let target = if self.emulates_arm { Target::LinuxArm64 } else { host() };
        command.args(["--target", target.triple(), "--lib", &self.libraries.join(",")]);
        output(command.args(releases.iter().flat_map(|release| ["--ctk", release])));
    }

    /// A file of the crate, or nothing if it has none such.
    pub fn source(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join("crate/src").join(path)).unwrap_or_default()
    }

    /// Builds the C files into one library, and returns what the program prints. Neither the crate
    /// nor the program may draw a warning.
    pub fn run(&self, c_files: &[String], program: &str) -> String {
        let path = |index: usize| self.folder.join(format!("c/{index}.c"));
        c_files.iter().enumerate().for_each(|(index, code)| write(&path(index), code));
        let compiler = if self.emulates_arm { "aarch64-linux-gnu-gcc" } else { "gcc" };
        let mut gcc = c::shared_library(compiler, &path(0), &self.folder.join("libown.so"));
        gcc.args((1..c_files.len()).map(path)).args(["-std=c11", "-w", "-Wno-psabi", "-I"]);
        output(gcc.arg(self.folder.join("include")));
        let package = Package::new(&self.name, &self.folder.join("crate"));
        package.program("main", program);
        let mut command;
        if self.emulates_arm {
            command = Command::new("qemu-aarch64");
            command.args(["-L", "/usr/aarch64-linux-gnu"]).arg(package.build_for_arm("main"));
        } else {
            command = Command::new(package.build("main"));
        }
        output(command.env("LD_LIBRARY_PATH", &self.folder))
    }
}
