//! The options of `codegen kernels`.

use std::path::PathBuf;
use std::str::FromStr;

use crate::kernels::model::{Architecture, Family, Instance};
use crate::model::ReleaseSpec;

const EXAMPLES: &str = "\
Examples:
  codegen kernels src/saxpy.cu --out src/saxpy.rs      compiled on first use, for ctk-core
  codegen kernels k.cu --out k.rs --arch sm_80,sm_90   compiled now; the program needs only the driver
  codegen kernels a.cu b.cu --out k.rs --compiler nvcc --arch sm_90a    for files with host code
  codegen kernels a.cu b.cu --out ffi.rs --host-functions               their extern \"C\" functions
  codegen kernels k.cu --out k.rs --for cudarc --instantiate 'sum_f32=sum<float, 256>'
  codegen kernels --out k.rs                           again, with the options that k.rs records
  codegen kernels --out k.rs --check                   exit with 1 if k.rs is stale";

#[derive(Clone, clap::Args)]
#[command(after_help = EXAMPLES, about = None)]
pub struct Args {
    /// The CUDA sources [default: those that FILE.rs records, with its options]
    #[arg(value_name = "FILE.cu")]
    pub sources: Vec<PathBuf>,

    /// The Rust file to write, and to commit
    #[arg(long, value_name = "FILE.rs")]
    pub out: PathBuf,

    /// The crate that the launchers use [default: core]
    #[arg(long = "for", value_name = "CRATE", ignore_case = true)]
    pub flavor: Option<Flavor>,

    /// The compiler that builds the kernels: nvrtc, nvcc for files with host code, or the path of an
    /// installed nvcc [default: nvrtc]
    #[arg(long, value_name = "nvrtc|nvcc|PATH")]
    pub compiler: Option<CompilerName>,

    /// Compile now for these GPU architectures, such as sm_80,sm_90, and embed the result
    #[arg(long, value_delimiter = ',', value_name = "ARCH")]
    pub arch: Vec<Architecture>,

    /// The release whose headers and compiler to use [default: the newest that is pinned, or
    /// with --arch or nvcc the first of that major release, whose PTX every driver of it loads]
    #[arg(long, value_name = "VERSION")]
    pub ctk: Option<ReleaseSpec>,

    /// Write nothing, and exit with 1 if FILE.rs is stale. Options default to those recorded in
    /// FILE.rs
    #[arg(long)]
    pub check: bool,

    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub define: Vec<String>,

    /// Add a named launcher for a template instance, as 'sum_f32=sum<float, 256>', or for an
    /// overload, as 'scale_f32=scale(float *)'
    #[arg(long, value_name = "NAME=KERNEL")]
    pub instantiate: Vec<Instance>,

    /// Add one generic method for the launchers that match a pattern and differ only in an element
    /// type, as 'affine=affine_*'
    #[arg(long, value_name = "NAME=PATTERN")]
    pub generic: Vec<Family>,

    /// Declare the extern "C" host functions that the sources define, in place of launchers. It
    /// implies nvcc
    #[arg(long)]
    pub host_functions: bool,

    /// Options for the compiler, such as --use_fast_math
    #[arg(last = true, value_name = "COMPILER OPTIONS")]
    pub options: Vec<String>,
}

/// The value of `--compiler`.
#[derive(Clone, PartialEq)]
pub enum CompilerName {
    Nvrtc,
    Nvcc,
    /// The nvcc that the environment names. A launcher file records this in place of a path.
    Installed,
    Path(PathBuf),
}

impl CompilerName {
    /// The word that a launcher file records.
    pub fn recorded(&self) -> &'static str {
        match self {
            Self::Nvrtc => "nvrtc",
            Self::Nvcc => "nvcc",
            Self::Installed | Self::Path(_) => "installed",
        }
    }
}

impl FromStr for CompilerName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut words = [Self::Nvrtc, Self::Nvcc, Self::Installed].into_iter();
        let path = text.contains(std::path::is_separator).then(|| Self::Path(text.into()));
        (words.find(|word| word.recorded().eq_ignore_ascii_case(text)).or(path))
            .ok_or("write nvrtc, nvcc, or the path of an nvcc, such as /usr/local/cuda/bin/nvcc")
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Flavor {
    Core,
    Cudarc,
}

impl Flavor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Cudarc => "cudarc",
        }
    }
}
