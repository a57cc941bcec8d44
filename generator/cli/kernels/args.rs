//! The options of `codegen kernels`.

use std::path::PathBuf;

use crate::kernels::model::{Architecture, Instance};
use crate::model::ReleaseSpec;

const EXAMPLES: &str = "\
Examples:
  codegen kernels src/saxpy.cu --out src/saxpy.rs      compiled on first use, for ctk-core
  codegen kernels k.cu --out k.rs --arch sm_80,sm_90   compiled now; the program needs only the driver
  codegen kernels k.cu --out k.rs --for cudarc --instantiate 'sum_f32=sum<float, 256>'
  codegen kernels --out k.rs                           again, with the options that k.rs records
  codegen kernels --out k.rs --check                   exit with 1 if k.rs is stale";

#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(after_help = EXAMPLES, about = None)]
pub struct Args {
    /// The CUDA source [default: the source that FILE.rs records, with its options]
    #[arg(value_name = "FILE.cu")]
    pub source: Option<PathBuf>,

    /// The Rust file to write, and to commit
    #[arg(long, value_name = "FILE.rs")]
    pub out: PathBuf,

    /// The crate that the launchers use [default: core]
    #[arg(long = "for", value_name = "CRATE", ignore_case = true)]
    pub flavor: Option<Flavor>,

    /// Compile now for these GPU architectures, such as sm_80,sm_90, and embed the result
    #[arg(long, value_delimiter = ',', value_name = "ARCH")]
    pub arch: Vec<Architecture>,

    /// The release whose headers and compiler to use [default: the newest that is pinned]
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

    /// Options for NVRTC, such as --use_fast_math
    #[arg(last = true, value_name = "NVRTC OPTIONS")]
    pub compiler: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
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
