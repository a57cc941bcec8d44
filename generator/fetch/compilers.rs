//! Fetches the CUDA compilers that `codegen kernels` runs on this machine.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;

use super::{Fetcher, Network, wheel};
use crate::common::{digest, progress};
use crate::model::{Os, Release, Target};

impl Fetcher<'_> {
    /// The shared libraries to load for `library`: first the files that it opens by name, such as
    /// `nvrtc-builtins`, and then the library itself.
    pub fn library_files(&mut self, release: Release, library: &str) -> Result<Vec<PathBuf>> {
        let entry = (self.manifest.libraries.get(library))
            .with_context(|| format!("the manifest does not define the compiler {library}"))?;
        let own = if host()?.os() == Os::Linux { &entry.load.linux } else { &entry.load.windows };
        let patterns = [&entry.load.companions, own].map(|by_major| by_major.get(&release.major));
        let patterns = patterns.into_iter().flatten().flatten();
        let patterns = Vec::from_iter(patterns.map(|pattern| WildMatch::new(pattern)));
        let rank = |path: &Path| {
            let name = path.file_name()?.to_str()?;
            patterns.iter().position(|pattern| pattern.matches(name))
        };
        let folder = self.compiler(release, &entry.components[..1], |path| {
            rank(path).and(path.file_name()).map(Path::new)
        })?;
        let mut files = Vec::from_iter(fs::read_dir(folder)?.flatten().map(|file| file.path()));
        files.sort_by_key(|file| rank(file));
        Ok(files)
    }

    /// A folder with the `bin`, `include` and `nvvm` folders of the components, laid out as in a toolkit.
    pub fn programs(&mut self, release: Release, components: &[String]) -> Result<PathBuf> {
        self.compiler(release, components, |path| {
            // Each path in these wheels starts with `nvidia/cu13`, or the like.
            let mut below = path.components();
            below.nth(1)?;
            Some(below.as_path())
                .filter(|it| ["bin", "include", "nvvm"].iter().any(|name| it.starts_with(name)))
        })
    }

    /// The cache folder into which the wheels are unpacked. See [`wheel::unpack`] for `place`.
    fn compiler(
        &mut self,
        release: Release,
        components: &[String],
        place: impl Fn(&Path) -> Option<&Path>,
    ) -> Result<PathBuf> {
        let files = components.iter().map(|name| self.component_file(release, name, host()?));
        let files: Vec<_> = files.collect::<Result<_>>()?;
        let key =
            digest::sha256_of_parts(files.iter().map(|it| format!("{it} {:?}", self.sha256(it))));
        if let Some(folder) = self.cache.compiler(&key) {
            return Ok(fs::canonicalize(folder)?);
        }
        let names = progress::list(&files);
        ensure!(
            self.network == Network::Allowed,
            "the compiler ({names}) is not in the cache, and --offline forbids downloading it. Run \
             once without --offline"
        );
        let writer = self.cache.writer()?;
        let folder = writer.add_compiler(&key, |into| {
            progress::step(format_args!("Fetching the compiler with pip: {names}"));
            files.iter().try_for_each(|file| {
                let scratch = writer.scratch()?;
                let path = self.download(file, scratch.path())?;
                wheel::unpack(&path, into, &place).with_context(|| format!("cannot use {file}"))
            })
        })?;
        Ok(fs::canonicalize(folder)?)
    }
}

fn host() -> Result<Target> {
    let (arch, os) = (std::env::consts::ARCH, std::env::consts::OS);
    format!("{os}-{arch}").parse().ok().with_context(|| {
        format!("NVIDIA has no CUDA compiler for {os} on {arch}; generate on Linux or Windows")
    })
}
