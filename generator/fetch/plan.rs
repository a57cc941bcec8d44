//! Works out which wheels each library needs on each target, applying the manifest's overrides and
//! exclusions. It reads and writes no files.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::located::{LeftOut, no_build_for};
use crate::model::{Release, Target, TargetSet};
use crate::project::lock::{Lock, Pin, ReleaseWheels, Shipped, Wheel, WheelFile};
use crate::project::manifest::{Manifest, Selection};

pub struct WheelPlan {
    pub units: Vec<LibraryWheels>,
    pub left_out: LeftOut,
}

/// The wheels needed to parse one library for one target. The library's own wheel comes first.
pub struct LibraryWheels {
    pub library: String,
    pub target: Target,
    pub files: Vec<WheelFile>,
}

impl WheelPlan {
    pub fn files(&self) -> BTreeSet<&WheelFile> {
        self.units.iter().flat_map(|unit| &unit.files).collect()
    }
}

/// Answers questions about one release's wheels from the manifest and the lock.
pub struct WheelPlanner<'a> {
    pub manifest: &'a Manifest,
    pub lock: &'a Lock,
    pub release: Release,
}

impl WheelPlanner<'_> {
    pub fn plan(&self, selection: &Selection) -> Result<WheelPlan> {
        let Self { manifest, release, .. } = *self;
        let mut plan = WheelPlan { units: Vec::new(), left_out: LeftOut::default() };
        let shipped = self.targets();
        for target in selection.named_targets - shipped {
            let reason = format!("the release does not ship for {target}");
            plan.left_out.add("every library", &reason, target);
        }
        for name in &selection.libraries {
            if selection.named_libraries.contains(name)
                && let Some(reason) =
                    self.exclusion(&manifest.libraries[name].components, selection)
            {
                let how = match manifest.own_versioned_component(name) {
                    Some(_) => format!("with --lib {name}=VERSION"),
                    None => format!("under [overrides.\"{release}\"]"),
                };
                bail!("{release} has no usable {name}: {reason}. Name another version {how}");
            }
            for target in selection.targets & shipped {
                match self.unit(name, target, selection, &mut plan) {
                    Ok(unit) => plan.units.push(unit),
                    Err(reason) => plan.left_out.add(name, &reason, target),
                }
            }
        }
        Ok(plan)
    }

    /// The targets for which the release has any wheel.
    pub fn targets(&self) -> TargetSet {
        if let Some(prerelease) = self.manifest.prereleases.get(&self.release) {
            let targets = prerelease.targets.as_ref().unwrap_or(&self.manifest.targets);
            return targets.iter().copied().collect();
        }
        let wheels = self.contents().into_iter().flat_map(ReleaseWheels::values);
        wheels.flat_map(|shipped| &shipped.targets).copied().collect()
    }

    pub(super) fn contents(&self) -> Option<&ReleaseWheels> {
        let is_prerelease = self.manifest.prereleases.contains_key(&self.release);
        self.lock.releases.get(&self.release).filter(|_| !is_prerelease)
    }

    /// Collects one library's wheels for one target. The error is the reason that the library is
    /// left out.
    fn unit(
        &self,
        name: &str,
        target: Target,
        selection: &Selection,
        plan: &mut WheelPlan,
    ) -> Result<LibraryWheels, String> {
        let library = &self.manifest.libraries[name];
        if !library.exists_on(target.os()) {
            return Err(no_build_for(target));
        }
        let mut files = Vec::new();
        let is_wheel = |name: &&String| self.manifest.components[*name].folder.is_none();
        for component in library.components.iter().filter(is_wheel) {
            match self.file(component, target, selection) {
                Ok(file) => files.push(file),
                Err(reason) if self.manifest.components[component].optional => {
                    plan.left_out.add(&format!("the {component} component"), &reason, target);
                }
                Err(reason) => return Err(reason),
            }
        }
        for needed in &library.needs {
            let unit =
                plan.units.iter().find(|unit| unit.library == *needed && unit.target == target);
            files.extend_from_slice(&unit.ok_or_else(|| format!("it needs {needed}"))?.files);
        }
        let mut listed = BTreeSet::new();
        files.retain(|file| listed.insert(file.clone()));
        Ok(LibraryWheels { library: name.to_owned(), target, files })
    }

    /// The wheel file with the component's headers for the target, or the reason that there is
    /// none.
    pub(super) fn file(
        &self,
        component: &str,
        target: Target,
        selection: &Selection,
    ) -> Result<WheelFile, String> {
        let (wheel, targets) =
            self.chosen_wheel(component, selection).ok_or("the release has no wheel for it")?;
        if let Some(reason) = self.exclusion(&[component.to_owned()], selection) {
            return Err(reason);
        }
        let unpublished = format!("{wheel} is not published for {}", target.short_name());
        let portable = self.manifest.components[component].portable;
        let platform = targets.first().filter(|_| portable).unwrap_or(target);
        let file = WheelFile { wheel, platform };
        let published = targets.contains(target) && self.lock.pin(&file) != Some(&Pin::Absent);
        if published { Ok(file) } else { Err(unpublished) }
    }

    /// The component's wheel in this release, and the targets that it is published for.
    pub fn wheel(&self, component: &str) -> Option<(Wheel, TargetSet)> {
        let Self { manifest, release, .. } = *self;
        let entry = manifest.components.get(component)?;
        let name = entry.wheel.get(&release.major)?;
        let shipped: Option<&Shipped> = self.contents().and_then(|contents| contents.get(name));
        let overridden =
            manifest.overrides.get(&release).and_then(|versions| versions.get(component));
        let early =
            manifest.prereleases.get(&release).and_then(|early| early.components.get(component));
        let own = entry.version.get(&release.major);
        let version = overridden.or(early).or(own).or(shipped.map(|shipped| &shipped.version))?;
        let targets = shipped
            .map_or_else(|| self.targets(), |shipped| shipped.targets.iter().copied().collect());
        Some((Wheel { name: name.clone(), version: version.clone() }, targets))
    }

    /// Like [`Self::wheel`], but a version given with `--lib NAME=VERSION` takes priority.
    fn chosen_wheel(&self, component: &str, selection: &Selection) -> Option<(Wheel, TargetSet)> {
        let (wheel, targets) = self.wheel(component)?;
        let version = selection.versions.get(component).cloned().unwrap_or(wheel.version);
        Some((Wheel { version, ..wheel }, targets))
    }

    /// The manifest's reason for excluding the chosen version of any of these components.
    fn exclusion(&self, components: &[String], selection: &Selection) -> Option<String> {
        components.iter().find_map(|component| {
            let (wheel, _) = self.chosen_wheel(component, selection)?;
            let mut excluded = self.manifest.components[component].exclude.iter();
            let (_, reason) = excluded.find(|(version, _)| version.is_same(&wheel.version))?;
            Some(format!("the manifest excludes {wheel} ({reason})"))
        })
    }
}
