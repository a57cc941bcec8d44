//! Fetches individual components: the headers that a user's kernels include, or a whole wheel.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::download::{self, WheelRequest};
use super::{Fetcher, Network};
use crate::model::{Release, Target};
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

    /// Whether the component's headers can be had without a download.
    pub fn has_component(&mut self, release: Release, component: &str) -> bool {
        let file = self.component_file(release, component, Target::LinuxX64);
        file.is_ok_and(|file| self.has_entry(&file))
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

    pub(super) fn download(&self, file: &WheelFile, into: &Path) -> Result<PathBuf> {
        let request = WheelRequest { file: file.clone(), sha256: self.sha256(file) };
        download::whole(&request, into)
    }

    pub(super) fn component_file(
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
