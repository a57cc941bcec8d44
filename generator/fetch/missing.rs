//! Decides when missing headers are an error, and advises the user what to do about them.

use anyhow::{Result, bail};

use super::{HeaderSet, WheelPlanner};
use crate::common::progress;
use crate::model::Target;
use crate::project::lock::Lock;
use crate::project::manifest::{Manifest, Selection};

impl HeaderSet {
    /// Fails if a library that the user named with `--lib` lacks headers that its release should
    /// have for the target.
    pub fn require_named(
        &self,
        manifest: &Manifest,
        lock: &Lock,
        selection: &Selection,
    ) -> Result<()> {
        for name in &selection.named_libraries {
            let needed = manifest.with_needs(std::slice::from_ref(name));
            let mut missing = self.missing.iter().filter(|entry| needed.contains(&&*entry.library));
            let is_shipped =
                |target| needed.iter().all(|library| self.ships(manifest, lock, library, target));
            if let Some(missing) = missing.find(|entry| is_shipped(entry.target)) {
                bail!(
                    "{name} was asked for, but {} has no {} for {}. {}",
                    self.origin,
                    missing.header,
                    missing.target.short_name(),
                    self.advice(manifest, &missing.library, &missing.header)
                );
            }
        }
        Ok(())
    }

    /// Whether the release includes the library for the target, according to the manifest and the
    /// lock.
    fn ships(&self, manifest: &Manifest, lock: &Lock, library: &str, target: Target) -> bool {
        let library = &manifest.libraries[library];
        // An installed toolkit's patch number is unknown, so use the newest known patch release.
        let patches = lock.releases.keys().chain(manifest.prereleases.keys()).copied();
        let known =
            patches.filter(|release| release.minor_release() == self.release.minor_release()).max();
        let is_shipped = |name: &String| {
            let component = &manifest.components[name];
            let is_published = |release| {
                let wheel = WheelPlanner { manifest, lock, release }.wheel(name);
                wheel.is_some_and(|(_, targets)| targets.contains(target))
            };
            component.folder.is_some()
                || (component.wheel.contains_key(&self.release.major)
                    && component.since.is_none_or(|since| since <= self.release)
                    && known.is_none_or(is_published))
        };
        library.exists_on(target.os()) && library.components.first().is_none_or(is_shipped)
    }

    /// The next step for a user when a header that the library lists or includes is missing.
    pub fn advice(&self, manifest: &Manifest, library: &str, header: &str) -> String {
        let entry = &manifest.libraries[library];
        let mut components: Vec<&String> = entry.components.iter().collect();
        // A component's headers are often in a subfolder named after the component.
        if let Some(part) = components.iter().find(|part| header.split('/').next() == Some(part)) {
            components = vec![part];
        } else if entry.headers.required.iter().any(|required| required == header) {
            components.truncate(1);
        }
        let wheels = components.iter().filter_map(|part| {
            let wheel = manifest.components[*part].wheel.get(&self.release.major)?;
            Some(format!("{part} (with pip: {wheel})"))
        });
        let wheels = progress::list(wheels);
        if self.is_installed && !wheels.is_empty() {
            format!(
                "Install the toolkit's {wheels} there, or download the headers by naming the \
                 release {} in place of the folder, or leave {library} out with --lib",
                self.release.minor_release()
            )
        } else {
            format!(
                "Check the `headers` and `components` of {library} in the manifest, or leave it \
                 out with --lib"
            )
        }
    }
}
