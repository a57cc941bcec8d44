//! Generates standalone crates, and compiles small programs against them or the committed one.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;
use serde_json::Value;

use crate::stages::PROJECT;
use crate::{
    cargo, codegen, committed_crate, finish, host, output, prebuilt, root, scratch, write,
};

/// A package of small programs.
pub struct Package {
    name: String,
    folder: PathBuf,
    /// Packages with the same dependencies share this folder, and so build those once. Others have
    /// their own, because Cargo runs only one build in a folder at a time.
    target: PathBuf,
    dependencies: Dependencies,
    programs: Mutex<Vec<String>>,
}

/// Where a package's compiled dependencies come from, when its target is the host.
#[derive(Clone, Copy, PartialEq)]
enum Dependencies {
    /// The workspace has built them, so rustc compiles each program without Cargo.
    Prebuilt,
    /// Some test builds them, so even a check uses that build. Checking them would be extra work.
    SharedBuild,
    /// Cargo checks or builds them, as the test asks.
    OnDemand,
}

/// The name of the folder of [`standalone_13_3`].
const SHARED_CRATE: &str = "13.3";

/// An error or a warning, from a program or from the generated crate.
#[derive(Debug)]
pub struct Diagnostic {
    /// As it was given to [`Package::program`], or `ctk_bindings`.
    pub program: String,
    /// Counted from 1.
    pub line: usize,
    /// Such as `E0308`, or a lint's name.
    pub code: String,
    pub message: String,
}

/// Runs `codegen --out` with these arguments, and returns the crate's folder.
pub fn standalone_crate(name: &str, arguments: &[&str]) -> PathBuf {
    let folder = standalone_folder(name);
    output(codegen().current_dir(root()).args(arguments).arg("--out").arg(&folder));
    folder
}

fn standalone_folder(name: &str) -> PathBuf {
    scratch("standalone").join(name)
}

/// A standalone crate of 13.3.0's default libraries, for the host, with the headers' comments.
pub fn standalone_13_3() -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        // Several test binaries use it, and only the first after a build of `codegen` generates it.
        let (folder, stamp) = (standalone_folder(SHARED_CRATE), standalone_folder("13.3.stamp"));
        let built = Path::new(codegen().get_program()).metadata().unwrap().modified().unwrap();
        let built = format!("{built:?}");
        if !folder.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&built) {
            let arguments = ["--ctk", "13.3.0", "--target", host().triple(), "--text", "header"];
            standalone_crate(SHARED_CRATE, &arguments);
            write(&stamp, built);
        }
        folder
    });
    FOLDER.clone()
}

/// Every feature of a generated crate.
pub fn all_features(bindings: &Path) -> Vec<String> {
    let manifest: toml::Table =
        fs::read_to_string(bindings.join("Cargo.toml")).unwrap().parse().unwrap();
    let features = manifest["features"].as_table().unwrap().keys();
    features.filter(|feature| *feature != "default").cloned().collect()
}

impl Package {
    /// With every feature of the crate in the folder `bindings`, except the committed crate's extra
    /// libraries, which are three quarters of it. Each test needs its own `name`.
    pub fn new(name: &str, bindings: &Path) -> Self {
        Self::with_extras(name, bindings, &[""; 0])
    }

    pub fn with_extras(name: &str, bindings: &Path, extras: &[impl AsRef<str>]) -> Self {
        let mut features = all_features(bindings);
        let mut dependencies = Dependencies::OnDemand;
        if bindings == committed_crate() {
            let is_chosen = |feature: &str| extras.iter().any(|it| it.as_ref() == feature);
            features.retain(|feature| !PROJECT.manifest.is_extra(feature) || is_chosen(feature));
            if !features.iter().any(|feature| PROJECT.manifest.is_extra(feature)) {
                dependencies = Dependencies::Prebuilt;
            }
        } else if bindings == standalone_folder(SHARED_CRATE) {
            dependencies = Dependencies::SharedBuild;
        }
        Self { dependencies, ..Self::with(name, bindings, &format!("features = {features:?}")) }
    }

    /// `options` are those of the dependency in Cargo.toml.
    pub fn with(name: &str, bindings: &Path, options: &str) -> Self {
        Self::depending_on(name, &format!("ctk-bindings = {{ path = {bindings:?}, {options} }}"))
    }

    /// With the workspace's own builds of `ctk-core`, the bindings and cudarc, for the host only.
    pub fn prebuilt(name: &str) -> Self {
        Self { dependencies: Dependencies::Prebuilt, ..Self::depending_on(name, "") }
    }

    /// With what the users of either flavour of launchers depend on, and cudarc's oldest CUDA 12.
    pub fn for_launchers(name: &str) -> Self {
        let dependencies = format!(
            "ctk-core = {{ path = {:?}, features = ['half'] }}\nhalf = '2'\n\
             ctk-bindings = {{ path = {:?}, default-features = false, features = ['v13_4', 'driver'] }}\n\
             cudarc = {{ version = '0.19.10', default-features = false, features = [\
             'std', 'driver', 'nvrtc', 'f16', 'dynamic-loading', 'cuda-12000'] }}",
            root().join("core"),
            committed_crate()
        );
        Self::depending_on(name, &dependencies)
    }

    /// `dependencies` are lines of Cargo.toml.
    pub fn depending_on(name: &str, dependencies: &str) -> Self {
        let folder = scratch("packages").join(name);
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = '2024'\nautobins = false\n\
             [dependencies]\n{dependencies}\n\
             [profile.dev]\ndebug = false\nincremental = false\n\
             [workspace]\n"
        );
        write(&folder.join("Cargo.toml"), &manifest);
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let mut hasher = DefaultHasher::new();
        dependencies.hash(&mut hasher);
        let target = scratch("packages-target").join(format!("{:016x}", hasher.finish()));
        Self {
            name: name.to_owned(),
            folder,
            target,
            dependencies: Dependencies::OnDemand,
            programs: Mutex::default(),
        }
    }

    /// Where the programs are, and so where their modules go.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn program(&self, name: &str, source: &str) -> &Self {
        write(&self.folder.join(format!("{name}.rs")), source);
        let path = self.folder.join("Cargo.toml");
        let bin = format!("[[bin]]\nname = '{}--{name}'\npath = '{name}.rs'\n", self.name);
        fs::write(&path, fs::read_to_string(&path).unwrap() + &bin).unwrap();
        self.programs.lock().unwrap().push(name.to_owned());
        self
    }

    /// Checks every program. For another target than the host, the standard library is checked from
    /// its source first, which `scripts/with-cross-tools` provides.
    pub fn check(&self, target: &str) -> Vec<Diagnostic> {
        if target != host().triple() {
            return self.run(self.cargo_for("check", target));
        }
        match self.dependencies {
            Dependencies::OnDemand => self.run(self.cargo("check")),
            Dependencies::SharedBuild => self.run(self.cargo("build")),
            Dependencies::Prebuilt => {
                let programs = self.programs.lock().unwrap().clone();
                let check = |program: &String| compile(&self.folder, program, "metadata");
                programs.par_iter().flat_map(check).collect()
            }
        }
    }

    /// Like [`Self::check`] for the host, with clippy's lints too.
    pub fn clippy(&self) -> Vec<Diagnostic> {
        self.run(self.cargo("clippy"))
    }

    /// Like [`Self::build`], for a program that is timed.
    #[track_caller]
    pub fn build_optimized(&self, program: &str) -> PathBuf {
        let mut cargo = self.cargo("build");
        cargo.arg("--release");
        let diagnostics = self.run(cargo);
        assert!(diagnostics.is_empty(), "{diagnostics:#?}");
        self.target.join(format!("release/{}--{program}", self.name))
    }

    /// Builds the program for the host, without a warning, and returns its file.
    #[track_caller]
    pub fn build(&self, program: &str) -> PathBuf {
        let (diagnostics, file) = if self.dependencies == Dependencies::Prebuilt {
            (compile(&self.folder, program, "link"), self.folder.join(format!("{program}.link")))
        } else {
            let file = self.target.join(format!("debug/{}--{program}", self.name));
            (self.run(self.cargo("build")), file)
        };
        assert!(diagnostics.is_empty(), "{diagnostics:#?}");
        file
    }

    /// Like [`Self::build`], for Linux on Arm. It needs `scripts/with-cross-tools`.
    #[track_caller]
    pub fn build_for_arm(&self, program: &str) -> PathBuf {
        let target = "aarch64-unknown-linux-gnu";
        let mut cargo = self.cargo_for("build", target);
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
        let diagnostics = self.run(cargo);
        assert!(diagnostics.is_empty(), "{diagnostics:#?}");
        scratch("packages-target").join(format!("{target}/debug/{}--{program}", self.name))
    }

    fn cargo(&self, verb: &str) -> Command {
        let mut cargo = cargo(&self.folder, &self.target);
        cargo.args([verb, "--bins", "--keep-going", "--message-format=json"]);
        cargo
    }

    /// For another target, all packages share one folder, and so one build of the standard library.
    fn cargo_for(&self, verb: &str, target: &str) -> Command {
        let mut cargo = self.cargo(verb);
        cargo.args(["-Zbuild-std=std,panic_unwind", "--target", target]);
        cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_DIR", scratch("packages-target"));
        cargo
    }

    fn run(&self, mut cargo: Command) -> Vec<Diagnostic> {
        let done = cargo.output().unwrap();
        let messages = done.stdout.split(|byte| *byte == b'\n');
        let messages = messages.filter_map(|line| serde_json::from_slice(line).ok());
        let diagnostics: Vec<_> = messages.flat_map(|it| self.diagnostics(&it)).collect();
        let errors = String::from_utf8_lossy(&done.stderr);
        let is_explained = |line: &str| {
            line.contains("could not compile `ctk-bindings`") && !diagnostics.is_empty()
                || diagnostics.iter().any(|it| line.contains(&format!("--{}\")", it.program)))
        };
        let mut failures = errors.lines().filter(|line| line.starts_with("error")).peekable();
        assert!(
            done.status.success() || (failures.peek().is_some() && failures.all(is_explained)),
            "{cargo:?} failed. Other targets need scripts/with-cross-tools.\n{errors}"
        );
        diagnostics
    }

    /// The diagnostics in one of Cargo's messages, unless it is about some other crate.
    fn diagnostics(&self, json: &Value) -> Vec<Diagnostic> {
        let target = json["target"]["name"].as_str().unwrap_or_default();
        let own = target.strip_prefix(&format!("{}--", self.name));
        let program = own.or((target == "ctk_bindings").then_some(target));
        program.map_or_else(Vec::new, |program| Diagnostic::all(program, &json["message"]))
    }
}

/// Runs rustc on one program, with the workspace's builds. `emit` is also the output's extension.
fn compile(folder: &Path, program: &str, emit: &str) -> Vec<Diagnostic> {
    let [source, file] = ["rs", emit].map(|extension| format!("{program}.{extension}"));
    let mut rustc = prebuilt::rustc(source.as_ref(), file.as_ref());
    let said = finish(rustc.current_dir(folder).args(["--error-format=json", "--emit", emit]));
    let messages = said.stderr.lines().filter_map(|line| serde_json::from_str(line).ok());
    let diagnostics = Vec::from_iter(messages.flat_map(|it| Diagnostic::all(program, &it)));
    assert!(said.status.success() || !diagnostics.is_empty(), "{rustc:?}\n{}", said.stderr);
    diagnostics
}

impl Diagnostic {
    /// One message of rustc may be about several lines.
    fn all(program: &str, message: &Value) -> Vec<Self> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let diagnostic = |mut span: &Value| {
            while span["expansion"].is_object() {
                span = &span["expansion"]["span"];
            }
            Self {
                program: program.to_owned(),
                line: span["line_start"].as_u64().unwrap() as usize,
                code: text(&message["code"]["code"]),
                message: text(&message["rendered"]),
            }
        };
        let spans = message["spans"].as_array().into_iter().flatten();
        spans.filter(|span| span["is_primary"] == true).map(diagnostic).collect()
    }
}
