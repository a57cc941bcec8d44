//! Preprocesses and compiles a source with nvcc, which needs GCC or clang as its host compiler.
//!
//! nvcc runs in the source's folder, and gets the user's files by relative paths. So those paths
//! tell the user's files from all others, and no path of this machine gets into an image.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSymbol};

use super::cache::Outputs;
use super::{Failure, Log, ResultCache, registrations};
use crate::common::{embedded, paths};
use crate::kernels::model::{Architecture, Image, Preprocessed, Registered};
use crate::model::{MinorRelease, ReleaseSpec};

const CHECKS_HEADER: &str = "ctk_checks.h";

/// This makes nvcc stop after its front end. Early releases of CUDA 12 lack it.
const SYNTAX_ONLY: &str = "-fdevice-syntax-only";

pub struct Nvcc {
    program: PathBuf,
    /// What `nvcc --version` prints.
    version: String,
    /// The numbers of the architectures that it can compile for.
    pub architectures: Vec<u32>,
    syntax_only: Option<&'static str>,
    cache: ResultCache,
}

/// One of nvcc's passes over a source.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub source: &'a Path,
    pub include_dirs: &'a [PathBuf],
    pub toolkit_dirs: &'a [PathBuf],
    pub options: &'a [String],
    pub architecture: Architecture,
    /// Whether this is the pass for the host, in which `__CUDA_ARCH__` is not defined.
    pub is_for_host: bool,
}

pub struct Compiled {
    pub image: Image,
    pub registered: Vec<Registered>,
    pub log: Log,
}

impl Nvcc {
    pub fn new(program: &Path, cache: ResultCache) -> Result<Self> {
        let (version, _) = version(program)?;
        let codes = ask(program, "--list-gpu-code")?;
        let architectures = codes.lines().filter_map(|code| code.strip_prefix("sm_")?.parse().ok());
        let syntax_only = ask(program, "--help")?.contains(SYNTAX_ONLY).then_some(SYNTAX_ONLY);
        let (program, architectures) = (program.to_owned(), architectures.collect());
        Ok(Self { program, version, architectures, syntax_only, cache })
    }

    pub fn preprocess(&self, job: &Job) -> Result<Preprocessed> {
        let (mut command, folder, source) = self.command(job, "compute")?;
        command.args(["-E", "-Xcompiler", "-dD"]);
        command.args(job.is_for_host.then_some("-Xcompiler=-U__CUDA_ARCH__"));
        let output = run(command.arg(source))?;
        Ok(Preprocessed { text: String::from_utf8_lossy(&output.stdout).into_owned(), folder })
    }

    /// Compiles the device code of the source, with `appended` after it.
    pub fn compile(&self, job: &Job, source: &Preprocessed, appended: &str) -> Result<Compiled> {
        let wanted = [("cubin", "out"), ("ptx", ".ptx"), ("stub", ".stub.c")];
        let mut outputs = self.outputs(job, source, appended, &["-cubin", "--keep"], &wanted)?;
        let (cubin, ptx) = (outputs.bytes("cubin"), outputs.text("ptx"));
        ensure!(
            !cubin.is_empty() && !ptx.is_empty(),
            "nvcc produced no cubin or no PTX; check the options after `--`"
        );
        Ok(Compiled {
            image: Image { architecture: job.architecture, cubin, ptx },
            registered: registrations::read(&outputs.text("stub")),
            log: Log::new(&outputs.text("log")),
        })
    }

    /// Evaluates the static assertions in `checks` as device code.
    pub fn check(&self, job: &Job, source: &Preprocessed, checks: &str) -> Result<()> {
        let mode = Vec::from_iter(["-ptx"].into_iter().chain(self.syntax_only));
        self.outputs(job, source, checks, &mode, &[]).map(drop)
    }

    /// Compiles the host code with `checks` after it. Returns the symbols that it defines.
    pub fn compile_host(
        &self,
        job: &Job,
        source: &Preprocessed,
        checks: &str,
    ) -> Result<(BTreeSet<String>, Log)> {
        let checks = format!("#ifndef __CUDA_ARCH__\n{checks}\n#endif\n");
        let mode = Vec::from_iter(["-c"].into_iter().chain(self.syntax_only));
        let mut outputs = self.outputs(job, source, &checks, &mode, &[("object", "out")])?;
        let bytes = outputs.bytes("object");
        let object = object::File::parse(&*bytes).context("cannot read nvcc's object file")?;
        let defined =
            object.symbols().filter(|symbol| symbol.is_global() && symbol.is_definition());
        let names = defined.filter_map(|symbol| Some(symbol.name().ok()?.to_owned()));
        Ok((names.collect(), Log::new(&outputs.text("log"))))
    }

    /// Runs nvcc, unless the cache has the result. `wanted` gives each output a name, and says how
    /// its file's name ends. The output `log` is always there.
    fn outputs(
        &self,
        job: &Job,
        preprocessed: &Preprocessed,
        appended: &str,
        mode: &[&str],
        wanted: &[(&str, &str)],
    ) -> Result<Outputs> {
        let code = if mode.contains(&"-cubin") { "sm" } else { "compute" };
        let (mut command, _, source) = self.command(job, code)?;
        let checks = embedded::text(&embedded::DEVICE_HEADERS, CHECKS_HEADER).unwrap_or_default();
        let architecture = job.architecture.to_string();
        // The preprocessed text has every header, and the version of the host's compiler.
        let inputs =
            [&self.version, &preprocessed.text, &architecture].into_iter().chain(job.options);
        let inputs = inputs.map(String::as_str).chain(mode.iter().copied());
        let inputs = inputs.chain([appended, if appended.is_empty() { "" } else { checks }]);
        let what = if wanted.is_empty() { "the assertions on " } else { "" };
        self.cache.get_or_compile(inputs, &format!("{what}{source} for {architecture}"), || {
            let scratch = tempfile::tempdir().context(
                "cannot make a temporary folder for nvcc; set TMPDIR to a writable folder",
            )?;
            let folder = scratch.path();
            command.args(mode).arg("--keep-dir").arg(folder).arg("-o").arg(folder.join("out"));
            if appended.is_empty() {
                command.arg(&source);
            } else {
                fs::write(folder.join(CHECKS_HEADER), checks)?;
                fs::write(folder.join("appended.cu"), appended)?;
                command.args(["-include", &source]).arg(folder.join("appended.cu"));
            }
            let mut outputs = vec![("log", run(&mut command)?.stderr)];
            for file in fs::read_dir(folder)? {
                let path = file?.path();
                for (name, _) in wanted.iter().filter(|it| path.to_string_lossy().ends_with(it.1)) {
                    outputs.push((name, fs::read(&path)?));
                }
            }
            Ok(outputs.into_iter().collect())
        })
    }

    /// The command without its input and output, the folder that it runs in, and the source's name
    /// there. `code` is `sm` for machine code, or `compute` for PTX.
    fn command(&self, job: &Job, code: &str) -> Result<(Command, PathBuf, String)> {
        let folder = job.source.parent().unwrap_or(job.source).canonicalize()?;
        let mut command = Command::new(&self.program);
        // These would change the output, and the launcher file cannot record them.
        for variable in ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"] {
            command.env_remove(variable);
        }
        // The date fixes `__TIME__`, and the locale keeps the host compiler's messages readable to us.
        command.current_dir(&folder).env("SOURCE_DATE_EPOCH", "0").env("LC_ALL", "C");
        let number = job.architecture.to_string().replace("sm_", "");
        command.args(["-x", "cu", &format!("-gencode=arch=compute_{number},code={code}_{number}")]);
        for path in job.include_dirs {
            let path = paths::relative(&paths::keeping_links(path, &folder)?, &folder)?;
            command.arg(format!("-I{}", plain(&path)?));
        }
        let own_toolkit = self.program.ancestors().nth(2);
        for path in job.toolkit_dirs.iter().map(PathBuf::as_path).chain(own_toolkit) {
            // An `assert` in a toolkit header puts that header's path into the image.
            let path = path.to_string_lossy();
            let path = path.split(',').map(plain).collect::<Result<Vec<_>>>()?.join("\\,");
            command.arg(format!("-Xcompiler=\"-fmacro-prefix-map={path}=cuda\""));
        }
        command.args(job.toolkit_dirs.iter().flat_map(|path| [Path::new("-isystem"), path]));
        command.args(job.options);
        let name = job.source.file_name().unwrap_or_default().to_string_lossy();
        let lead = if name.starts_with('-') { "./" } else { "" };
        Ok((command, folder, format!("{lead}{}", plain(&name)?)))
    }
}

/// What `nvcc --version` prints, and the release that it names.
pub fn version(program: &Path) -> Result<(String, MinorRelease)> {
    let version = ask(program, "--version")?;
    let number =
        version.split_once("Cuda compilation tools, release ").and_then(|it| it.1.split_once(','));
    let release =
        number.and_then(|(number, _)| number.parse().ok()).map(ReleaseSpec::minor_release);
    let release = release.with_context(|| {
        format!(
            "{} is not nvcc; give --compiler the path of a toolkit's bin/nvcc",
            program.display()
        )
    })?;
    ensure!(release.major >= 12, "that nvcc is of CUDA {release}; use one of CUDA 12 or later");
    Ok((version, release))
}

fn ask(program: &Path, option: &str) -> Result<String> {
    let output = Command::new(program).arg(option).output();
    let output = output.with_context(|| format!("cannot run {}", program.display()))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// nvcc splits a path at commas, and passes it through a shell in double quotes.
fn plain(path: &str) -> Result<&str> {
    match path.chars().find(|c| ",\"$`\\".contains(*c)) {
        Some(c) => bail!("nvcc cannot be given the path {path}, which has a `{c}`; rename it"),
        None => Ok(path),
    }
}

fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().context("cannot run nvcc")?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(
        !log.contains("Failed to preprocess host compiler properties") && !log.contains("cc1plus'"),
        "nvcc needs the host's C++ compiler, and could not run it. Install g++, as with `sudo \
         apt-get install g++`, or set NVCC_CCBIN to another compiler\n{}",
        log.trim()
    );
    if output.status.success() { Ok(output) } else { Err(Failure::new(&log).into()) }
}
