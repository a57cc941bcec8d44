//! Chooses the compiler and the release for a run.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::args::{Args, CompilerName};
use crate::fetch::Fetcher;
use crate::kernels::compile::nvcc;
use crate::kernels::request::CompilerChoice;
use crate::model::{MinorRelease, Release, ReleaseSpec};
use crate::project::manifest::Manifest;

/// The release of the compiler and the headers. It is put into `args` if the launcher file must
/// record it, so that its images stay the same when a newer one is pinned.
pub fn release(args: &mut Args, manifest: &Manifest, fetcher: &mut Fetcher) -> Result<Release> {
    if let Some(CompilerName::Path(_) | CompilerName::Installed) = args.compiler {
        let minor = match args.ctk {
            Some(spec) => spec.minor_release(),
            None => nvcc::version(&installed(args)?)?.1,
        };
        args.ctk = Some(ReleaseSpec::Minor(minor));
        return Ok(Release { major: minor.major, minor: minor.minor, patch: 0 });
    }
    let newest = manifest.releases.iter().max().copied();
    let newest = newest.context("the project has no release; name one with --ctk");
    let spec = match args.ctk {
        Some(spec) => spec,
        None if !args.arch.is_empty() || args.compiler == Some(CompilerName::Nvcc) => {
            // A driver refuses the PTX of any compiler that is newer than itself. Without --arch,
            // the same release saves downloading a second nvcc.
            let first = MinorRelease { minor: 0, ..newest?.minor_release() };
            let known = fetcher.lock.releases.keys().rfind(|it| it.minor_release() == first);
            known.map_or(ReleaseSpec::Minor(first), |release| ReleaseSpec::Exact(*release))
        }
        None => return newest,
    };
    let release = fetcher.resolve(spec, &manifest.releases)?;
    args.ctk = Some(ReleaseSpec::Exact(release));
    Ok(release)
}

pub fn compiler(args: &Args, release: Release) -> Result<CompilerChoice> {
    Ok(match args.compiler {
        None | Some(CompilerName::Nvrtc) => CompilerChoice::Nvrtc,
        Some(CompilerName::Nvcc) => CompilerChoice::Nvcc,
        Some(CompilerName::Installed | CompilerName::Path(_)) => {
            let (program, wanted) = (installed(args)?, release.minor_release());
            let (_, actual) = nvcc::version(&program)?;
            ensure!(
                actual == wanted,
                "{} is of CUDA {actual}, and --ctk or the output's first line asks for {wanted}; \
                 give --compiler the path of the nvcc to use, without --ctk",
                program.display()
            );
            CompilerChoice::Installed(program)
        }
    })
}

/// The canonical path of the nvcc that `--compiler` names, or else that the environment does.
fn installed(args: &Args) -> Result<PathBuf> {
    if let Some(CompilerName::Path(path)) = &args.compiler {
        let program = path.canonicalize().ok().filter(|it| it.is_file());
        return program.with_context(|| {
            format!(
                "there is no program {}; give --compiler the path of a toolkit's bin/nvcc",
                path.display()
            )
        });
    }
    let homes = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders =
        homes.map(|home| PathBuf::from(home).join("bin")).chain(env::split_paths(&path));
    folders.find_map(|folder| folder.join("nvcc").canonicalize().ok()).context(
        "found no installed nvcc in CUDA_HOME, CUDA_PATH or PATH; give --compiler the path of one",
    )
}
