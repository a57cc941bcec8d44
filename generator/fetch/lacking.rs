//! Tells when missing headers are an error, and what to do about them.

use anyhow::{Result, bail};

use super::{HeaderSet, Planner};
use crate::common::progress;
use crate::model::Target;
use crate::project::lock::Lock;
use crate::project::manifest::{Manifest, Selection};

impl HeaderSet {
    /// Fails if headers are missing that a named library needs, and that its release and target have.
    pub fn require_named(
        &self,
        manifest: &Manifest,
        lock: &Lock,
        selection: &Selection,
    ) -> Result<()> {
        for name in &selection.named_libraries {
            let needed = manifest.with_needs(std::slice::from_ref(name));
            let mut missing = self.missing.iter().filter(|it| needed.contains(&&*it.library));
            let is_shipped =
                |target| needed.iter().all(|it| self.ships(manifest, lock, it, target));
            if let Some(missing) = missing.find(|it| is_shipped(it.target)) {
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

    /// Whether the release has the library for the target, as far as the manifest and the lock tell.
    fn ships(&self, manifest: &Manifest, lock: &Lock, library: &str, target: Target) -> bool {
        let library = &manifest.libraries[library];
        // An installed toolkit tells no patch number.
        let patches = lock.releases.keys().chain(manifest.prereleases.keys()).copied();
        let known = patches.filter(|it| it.minor_release() == self.release.minor_release()).max();
        let is_shipped = |name: &String| {
            let component = &manifest.components[name];
            let is_published = |release| {
                let wheel = Planner { manifest, lock, release }.wheel(name);
                wheel.is_some_and(|(_, targets)| targets.contains(target))
            };
            component.folder.is_some()
                || (component.wheel.contains_key(&self.release.major)
                    && component.since.is_none_or(|since| since <= self.release)
                    && known.is_none_or(is_published))
        };
        library.exists_on(target.os()) && library.components.first().is_none_or(is_shipped)
    }

    /// What to do about a header that the library lists or includes, and that is not there.
    pub fn advice(&self, manifest: &Manifest, library: &str, header: &str) -> String {
        let entry = &manifest.libraries[library];
        let mut parts: Vec<&String> = entry.components.iter().collect();
        // A component's headers are often in a folder of its name.
        if let Some(part) = parts.iter().find(|part| header.split('/').next() == Some(part)) {
            parts = vec![part];
        } else if entry.headers.required.iter().any(|it| it == header) {
            parts.truncate(1);
        }
        let wheels = parts.iter().filter_map(|part| {
            let wheel = manifest.components[*part].wheel.get(&self.release.major)?;
            Some(format!("{part} (with pip: {wheel})"))
        });
        let wheels = progress::list(wheels);
        if self.is_installed && !wheels.is_empty() {
            format!(
                "Install the toolkit's {wheels} there, or take the headers from wheels by naming the \
                 release {} in place of the folder, or leave {library} out with --lib",
                self.release.minor_release()
            )
        } else {
            format!(
                "Check the `headers` and `components` of {library} in the manifest, or leave it out with --lib"
            )
        }
    }
}
