//! Compiles a source with the NVRTC library from NVIDIA's wheel.

use std::path::{Path, PathBuf};
use std::{env, panic, thread};

use anyhow::{Context, Result};

use super::nvrtc_library::NvrtcLibrary;
use super::{Failure, Log, ResultCache};
use crate::common::paths;
use crate::kernels::model::{Architecture, Image};

/// NVRTC recurses for each level of nesting. A stack is only reserved until it is used.
const STACK_BYTES: usize = 512 << 20;

pub struct Nvrtc {
    library: &'static NvrtcLibrary,
    /// The folder of its shared library, whose name identifies its version.
    home: PathBuf,
    cache: ResultCache,
}

pub struct Job<'a> {
    /// The name and the text of the source, and then of each header.
    pub files: &'a [(&'a str, &'a str)],
    pub toolkit_dirs: &'a [PathBuf],
    pub options: &'a [String],
    /// The name expressions whose symbols are wanted.
    pub expressions: &'a [String],
    pub architecture: Architecture,
}

pub struct Compiled {
    pub image: Image,
    /// The symbol for each name expression, in the same order.
    pub symbols: Vec<String>,
    pub log: Log,
}

impl Nvrtc {
    /// `libraries` are the files that NVRTC opens by name, and then NVRTC itself.
    pub fn load(libraries: &[PathBuf], cache: ResultCache) -> Result<Self> {
        let home = libraries
            .last()
            .and_then(|it| it.parent())
            .context("NVRTC's wheel has no library; choose another release with --ctk")?;
        Ok(Self { library: NvrtcLibrary::load(libraries)?, home: home.to_owned(), cache })
    }

    /// Runs `work` with NVRTC's folder as the current one, as [`Self::compile`] needs.
    ///
    /// An `assert` in a toolkit header puts that header's path into the cubin, and NVRTC searches the
    /// current folder for headers. Relative paths from a fixed folder make the output reproducible.
    pub fn at_home<T>(&self, current_dir: &Path, work: impl FnOnce() -> T) -> Result<T> {
        env::set_current_dir(&self.home)?;
        let output = work();
        env::set_current_dir(current_dir)?;
        Ok(output)
    }

    pub fn compile(&self, job: &Job) -> Result<Compiled> {
        let Job { files, expressions, architecture, .. } = *job;
        let mut options = vec![format!("-arch={architecture}")];
        let folders = job.toolkit_dirs.iter().map(|folder| paths::relative(folder, &self.home));
        let folders: Vec<_> = folders.collect::<Result<_>>()?;
        options.extend(folders.iter().map(|folder| format!("-I{folder}")));
        options.extend_from_slice(job.options);

        let home = self.home.to_string_lossy();
        let inputs = files.iter().flat_map(|(name, text)| [*name, *text]).chain([&*home]);
        let inputs = inputs.chain(options.iter().chain(expressions).map(String::as_str));
        let what = format!("{} for {architecture}", files[0].0);
        let outputs = self.cache.get_or_compile(inputs, &what, || {
            thread::scope(|scope| {
                let compile = || self.library.compile(files, &options, expressions);
                let thread =
                    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, compile);
                let thread = thread.context("cannot start a thread for NVRTC")?;
                thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
            })
        });
        let mut outputs = outputs.map_err(|mut error| {
            // Those paths would mean nothing to the user.
            for diagnostic in
                error.downcast_mut().into_iter().flat_map(|it: &mut Failure| &mut it.log.errors)
            {
                folders
                    .iter()
                    .for_each(|it| diagnostic.text = diagnostic.text.replace(it, "<toolkit>"));
            }
            error
        })?;
        Ok(Compiled {
            image: Image { architecture, cubin: outputs.bytes("cubin"), ptx: outputs.text("ptx") },
            symbols: outputs.text("symbols").lines().map(String::from).collect(),
            log: Log::new(&outputs.text("log")),
        })
    }
}
