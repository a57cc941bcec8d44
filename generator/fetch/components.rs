//! Gets single components: the headers that a user's kernels include, their compiler, or a whole wheel.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;
use zip::ZipArchive;

use super::download::{self, Request};
use super::{Fetcher, Network};
use crate::common::{digest, progress};
use crate::model::{Os, Release, Target};
use crate::project::lock::WheelFile;

impl Fetcher<'_> {
    /// The folders to search for the components' headers, in this order.
    pub fn component_headers(
        &mut self,
        release: Release,
        components: &[String],
    ) -> Result<Vec<PathBuf>> {
        let files = components.iter().map(|it| self.component_file(release, it, Target::LinuxX64));
        let files: Vec<_> = files.collect::<Result<_>>()?;
        let found = self.folders(files.iter().cloned().collect())?;
        let mut folders = Vec::new();
        for (component, file) in components.iter().zip(&files) {
            // A component may keep all of its headers in a folder of its own name.
            let own = found.get(file).into_iter().flat_map(|it| [it.clone(), it.join(component)]);
            folders.extend(own.filter_map(|it| fs::canonicalize(it).ok()));
        }
        Ok(folders)
    }

    /// The library's file for this machine, after its companions.
    pub fn library_files(&mut self, release: Release, library: &str) -> Result<Vec<PathBuf>> {
        let (arch, os) = (std::env::consts::ARCH, std::env::consts::OS);
        let host: Target = format!("{os}-{arch}").parse().ok().with_context(|| {
            format!("--arch needs {library}, which does not exist for {os} on {arch}; use Linux or Windows")
        })?;
        let entry =
            self.manifest.libraries.get(library).context("the manifest lacks the compiler")?;
        let own = if host.os() == Os::Linux { &entry.load.linux } else { &entry.load.windows };
        let patterns = [&entry.load.companions, own].map(|it| it.get(&release.major));
        let patterns =
            Vec::from_iter(patterns.into_iter().flatten().flatten().map(|it| WildMatch::new(it)));

        let component = entry.components.first().context("the compiler has no component")?;
        let file = self.component_file(release, component, host)?;
        let key = digest::sha256(format!("{file} {:?}", self.sha256(&file)).as_bytes());
        let folder = match self.cache.libraries(&key) {
            Some(folder) => folder,
            None => {
                ensure!(
                    self.network == Network::Allowed,
                    "the cache lacks {file}, which --arch compiles with, and --offline forbids \
                     downloading it. Run once without --offline"
                );
                progress::step(format_args!("Fetching {file} with pip, to compile with"));
                let writer = self.cache.writer()?;
                writer.add_libraries(&key, |into| {
                    let scratch = writer.scratch()?;
                    let wheel = self.download(&file, scratch.path())?;
                    unpack(&wheel, &patterns, into).with_context(|| format!("cannot use {file}"))
                })?
            }
        };
        let mut files: Vec<_> = fs::read_dir(fs::canonicalize(folder)?)?.flatten().collect();
        files.sort_by_key(|it| {
            patterns.iter().position(|own| own.matches(&it.file_name().to_string_lossy()))
        });
        Ok(files.iter().map(fs::DirEntry::path).collect())
    }

    /// Downloads the whole of a component's wheel into `folder`, for those who need its libraries.
    pub fn whole_wheel(
        &mut self,
        release: Release,
        component: &str,
        platform: Target,
        folder: &Path,
    ) -> Result<PathBuf> {
        let file = self.component_file(release, component, platform)?;
        ensure!(self.network == Network::Allowed, "--offline forbids downloading {file}");
        fs::create_dir_all(folder)?;
        let scratch = tempfile::tempdir_in(folder)?;
        let saved = self.download(&file, scratch.path())?;
        let kept = folder.join(saved.file_name().unwrap_or_default());
        fs::rename(saved, &kept)?;
        Ok(kept)
    }

    fn download(&self, file: &WheelFile, into: &Path) -> Result<PathBuf> {
        let request = Request { file: file.clone(), sha256: self.sha256(file) };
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

/// Writes the files whose names match side by side, whatever folders the wheel has them in.
fn unpack(wheel: &Path, patterns: &[WildMatch], into: &Path) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(wheel)?))?;
    fs::create_dir_all(into)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name =
            entry.enclosed_name().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
        if let Some(name) = name.filter(|name| patterns.iter().any(|it| it.matches(name))) {
            io::copy(&mut entry, &mut File::create(into.join(name))?)?;
        }
    }
    Ok(())
}
