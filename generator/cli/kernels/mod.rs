//! `kernels` writes typed launchers for a user's CUDA source, or tells whether they are stale.

mod record;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Options, Outcome, print};
use crate::common::progress;
use crate::kernels::model::{Architecture, Instance};
use crate::kernels::pipeline::{self, Request};
use crate::model::ReleaseSpec;
use crate::output::GeneratedFile;

const EXAMPLES: &str = "\
Examples:
  codegen kernels src/saxpy.cu --out src/saxpy.rs      compiled on first use, for ctk-core
  codegen kernels k.cu --out k.rs --arch sm_80,sm_90   compiled now; the program needs only the driver
  codegen kernels k.cu --out k.rs --for cudarc --instantiate 'sum_f32=sum<float, 256>'
  codegen kernels --out k.rs                           again, with the options that k.rs records
  codegen kernels --out k.rs --check                   exit with 1 if k.rs is stale";

#[derive(Clone, Debug, PartialEq, clap::Parser)]
#[command(after_help = EXAMPLES, about = None)]
pub struct Args {
    /// The CUDA source [default: it and all options as the output records them]
    #[arg(value_name = "FILE.cu")]
    source: Option<PathBuf>,

    /// The Rust file to write, and to commit
    #[arg(long, value_name = "FILE.rs")]
    out: PathBuf,

    /// The crate that the launchers use [default: core]
    #[arg(long = "for", value_name = "CRATE", ignore_case = true)]
    flavor: Option<Flavor>,

    /// Compile now for these, such as sm_80,sm_90, and embed the result
    #[arg(long, value_delimiter = ',', value_name = "ARCH")]
    arch: Vec<Architecture>,

    /// The release whose headers and compiler to use [default: the newest that is pinned]
    #[arg(long, value_name = "VERSION")]
    ctk: Option<ReleaseSpec>,

    /// Write nothing, and exit with 1 if the output is stale. Options default to those it records
    #[arg(long)]
    check: bool,

    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,

    /// Name a launcher: 'sum_f32=sum<float, 256>', or for an overload, 'scale_f32=scale(float *)'
    #[arg(long, value_name = "NAME=KERNEL")]
    instantiate: Vec<Instance>,

    /// Options for NVRTC, such as --use_fast_math
    #[arg(last = true, value_name = "NVRTC OPTIONS")]
    compiler: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Flavor {
    Core,
    Cudarc,
}

pub fn run(args: &Args, options: &Options) -> Result<Outcome> {
    let (out, shown) = (GeneratedFile::open(&args.out, record::MARK)?, args.out.display());
    let (folder, mut args) = (out.folder()?, args.clone());
    let recorded = record::read(&out.text, &folder).with_context(|| shown.to_string())?;
    match recorded.clone() {
        Some(recorded) if args.check || args.source.is_none() => args.fill_from(recorded),
        _ => {}
    }
    let Some(source) = &args.source else {
        bail!(
            "{shown} records no source yet; name one, as in `codegen kernels FILE.cu --out {shown}`"
        );
    };
    let source = canonical(source)?;
    ensure!(source.is_file(), "{} is a folder; name a `.cu` file in it", source.display());
    args.include = args.include.iter().map(|it| canonical(it)).collect::<Result<_>>()?;
    args.arch.sort();
    args.arch.dedup();
    if let Some([a, b]) = args.arch.windows(2).find(|it| it[0].number == it[1].number) {
        bail!(
            "--arch has both {a} and {b}, and a GPU would only ever load one; leave the other out"
        );
    }

    let project = options.project()?;
    let mut fetcher = options.fetcher(&project)?;
    let pinned = &project.manifest.releases;
    let release = match args.ctk {
        Some(spec) => fetcher.resolve(spec, pinned)?,
        None => *pinned.iter().max().context("the project has no release; name one with --ctk")?,
    };
    // Images must not change with what is newest.
    if args.ctk.is_some() || !args.arch.is_empty() {
        args.ctk = Some(ReleaseSpec::Exact(release));
    }
    let head = record::write(&args, &source, &folder)?;
    let compiler = crate::kernels::options::Options::new(&args.define, &args.compiler)?;
    if !args.arch.is_empty() {
        compiler.check_for_embedding()?;
    }
    let request = Request {
        source: &source,
        folder: &folder,
        include_dirs: &args.include,
        flavor: args.flavor.unwrap_or(Flavor::Core).name(),
        release,
        architectures: &args.arch,
        instances: &args.instantiate,
        options: &compiler.all,
        clang_options: &compiler.for_clang,
    };
    let generated = pipeline::generate(&request, &mut fetcher)?;
    let text = head + &generated.text;

    if args.check && out.text != text {
        let state = if out.text.is_empty() { "missing" } else { "stale" };
        let command =
            record::to_mend(&args, &source, record::command(&out.text) == record::command(&text))?;
        print(&format!("{shown} is {state}; to fix, run `{command}`\n"))?;
        return Ok(Outcome::Flagged);
    }
    if !out.replace(&text)? {
        return print(&format!("{shown} is up to date\n")).map(|()| Outcome::Done);
    }
    if let Some(old) = record::command(&out.text).filter(|old| Some(*old) != record::command(&text))
    {
        progress::note(format_args!("its options have changed from those of `{old}`"));
    }
    let plural = if generated.kernels == 1 { "" } else { "s" };
    print(&format!("Wrote {shown}, with {} launcher{plural}\n", generated.kernels))?;
    Ok(Outcome::Done)
}

impl Args {
    /// Takes each option that it lacks from `recorded`.
    fn fill_from(&mut self, recorded: Self) {
        fn fill<T>(own: &mut Vec<T>, recorded: Vec<T>) {
            if own.is_empty() {
                *own = recorded;
            }
        }
        self.source = self.source.take().or(recorded.source);
        self.flavor = self.flavor.or(recorded.flavor);
        self.ctk = self.ctk.or(recorded.ctk);
        fill(&mut self.arch, recorded.arch);
        fill(&mut self.include, recorded.include);
        fill(&mut self.define, recorded.define);
        fill(&mut self.instantiate, recorded.instantiate);
        fill(&mut self.compiler, recorded.compiler);
    }
}

impl Flavor {
    fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Cudarc => "cudarc",
        }
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).with_context(|| format!("cannot find {}", path.display()))
}
