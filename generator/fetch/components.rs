//! Fetches individual components: the headers that a user's kernels include, the kernel compiler,
//! or a whole wheel.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;

use super::download::{self, WheelRequest};
use super::{Fetcher, Network, wheel};
use crate::common::{digest, progress};
use crate::model::{Os, Release, Target};
use crate::project::lock::WheelFile;

impl Fetcher<'_> {
    /// The include folders of the components, in search order.
    pub fn component_headers(
        &mut self,
        release: Release,
        components: &[String],
    ) -> Result<Vec<PathBuf>> {
        let files =
            components.iter().map(|name| self.component_file(release, name, Target::LinuxX64));
        let files: Vec<_> = files.collect::<Result<_>>()?;
        let found = self.folders(files.iter().cloned().collect())?;
        let mut folders = Vec::new();
        for (component, file) in components.iter().zip(&files) {
            // Some components keep their headers in a subfolder named after the component.
            let own = found
                .get(file)
                .into_iter()
                .flat_map(|folder| [folder.clone(), folder.join(component)]);
            folders.extend(own.filter_map(|folder| fs::canonicalize(folder).ok()));
        }
        Ok(folders)
    }

    /// The shared libraries to load for `library` on this machine: first the files that it opens by
    /// name, such as `nvrtc-builtins`, and then the library itself.
    pub fn library_files(&mut self, release: Release, library: &str) -> Result<Vec<PathBuf>> {
        let (arch, os) = (std::env::consts::ARCH, std::env::consts::OS);
        let host: Target = format!("{os}-{arch}").parse().ok().with_context(|| {
            format!(
                "--arch needs {library}, which does not exist for {os} on {arch}; use Linux or \
                 Windows"
            )
        })?;
        let entry = self.manifest.libraries.get(library).with_context(|| {
            format!("--arch needs {library}, which the manifest does not define")
        })?;
        let own = if host.os() == Os::Linux { &entry.load.linux } else { &entry.load.windows };
        let patterns = [&entry.load.companions, own].map(|by_major| by_major.get(&release.major));
        let patterns = patterns.into_iter().flatten().flatten();
        let patterns = Vec::from_iter(patterns.map(|pattern| WildMatch::new(pattern)));

        let file = self.component_file(release, &entry.components[0], host)?;
        let key = digest::sha256(format!("{file} {:?}", self.sha256(&file)).as_bytes());
        let folder = match self.cache.libraries(&key) {
            Some(folder) => folder,
            None => {
                ensure!(
                    self.network == Network::Allowed,
                    "--arch compiles with {file}, which is not in the cache, and --offline \
                     forbids downloading it. Run once without --offline"
                );
                progress::step(format_args!("Fetching the compiler {file} with pip"));
                let writer = self.cache.writer()?;
                writer.add_libraries(&key, |into| {
                    let scratch = writer.scratch()?;
                    let path = self.download(&file, scratch.path())?;
                    wheel::unpack_matching(&path, &patterns, into)
                        .with_context(|| format!("cannot use {file}"))
                })?
            }
        };
        let mut files: Vec<_> = fs::read_dir(fs::canonicalize(folder)?)?.flatten().collect();
        files.sort_by_key(|file| {
            patterns.iter().position(|pattern| pattern.matches(&file.file_name().to_string_lossy()))
        });
        Ok(files.iter().map(fs::DirEntry::path).collect())
    }

    /// Downloads a component's whole wheel into `folder`, for callers that need its shared
    /// libraries.
    pub fn whole_wheel(
        &mut self,
        release: Release,
        component: &str,
        platform: Target,
        folder: &Path,
    ) -> Result<PathBuf> {
        let file = self.component_file(release, component, platform)?;
        ensure!(
            self.network == Network::Allowed,
            "--offline forbids downloading {file}; run without --offline"
        );
        fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let saved = self.download(&file, scratch.path())?;
        let kept = folder.join(saved.file_name().unwrap_or_default());
        fs::rename(saved, &kept)?;
        Ok(kept)
    }

    fn download(&self, file: &WheelFile, into: &Path) -> Result<PathBuf> {
        let request = WheelRequest { file: file.clone(), sha256: self.sha256(file) };
        download::whole(self.pip()?, &request, into)
    }

    fn component_file(
        &mut self,
        release: Release,
        component: &str,
        platform: Target,
    ) -> Result<WheelFile> {
        self.load_release(release)?;
        let (wheel, _) = self.planner(release).wheel(component).with_context(|| {
            format!("{release} has no {component} component; choose another release with --ctk")
        })?;
        Ok(WheelFile { wheel, platform })
    }
}
