//! Writes the `load` keys of a new library's manifest entry.

use std::collections::BTreeSet;
use std::num::NonZeroU16;

use toml_edit::{Array, InlineTable, Value};

use super::{Entry, Major};
use crate::add_library::files::PlatformFiles;
use crate::add_library::source::VersionedBy;
use crate::add_library::toml_writer::{TomlWriter, list};
use crate::model::Os;
use crate::project::manifest::VersionProbe;

impl Entry<'_> {
    pub(super) fn load(&self, toml: &mut TomlWriter) {
        for (key, os) in [("load.linux", Os::Linux), ("load.windows", Os::Windows)] {
            self.per_major(toml, key, |major| Some(list(major.files.on(os)?.names())));
        }
        for Major { distribution, files, .. } in self.majors.iter().rev() {
            let pieces = files.platforms().flat_map(|platform| &platform.pieces);
            let key = format!("load.pieces.{}", distribution.release.major);
            toml.put(&key, list(pieces.map(|piece| piece.name())));
        }
        self.per_major(toml, "load.wheel_folder", |major| {
            Some(major.files.wheel_folder.as_ref()?.into())
        });

        let imported =
            BTreeSet::from_iter(self.majors.iter().flat_map(|major| &major.files.imports));
        let libraries = || self.manifest.libraries.iter();
        let first =
            libraries().filter(|(name, library)| !library.load.system && imported.contains(name));
        if self.majors.iter().any(|major| major.files.platforms().next().is_some()) {
            // Without this key, every library whose types the headers use would be loaded first.
            toml.put_even_if_empty("load.needs", list(first.map(|(name, _)| name)));
        }
        // A dependency is often linked statically, as the CUDA runtime is. The new library then
        // opens the same driver libraries as that dependency would, so it inherits `load.opens`.
        let opened = BTreeSet::from_iter(
            self.needed().flat_map(|library| library.load.opens.iter().flatten()),
        );
        let is_used = |name: &String| {
            [&imported, &opened].iter().any(|set| set.contains(&name)) || self.needs.contains(name)
        };
        let opens = libraries().filter(|(name, library)| library.load.system && is_used(name));
        toml.put("load.opens", list(opens.map(|(name, _)| name)));
        self.version(toml);
    }

    fn version(&self, toml: &mut TomlWriter) {
        if let Some(probe) = &self.version.probe {
            let (key, value) = key_and_value(probe);
            toml.put(&format!("load.version.{key}"), value);
        }
        let Some((macros, [major, ..])) = &self.version.macros else { return };
        toml.put("load.version_macros", list(macros));
        let newest = &self.majors[0];
        if newest.wheel().is_some_and(|wheel| wheel.versioned_by == VersionedBy::Itself) {
            let names = newest.files.platforms().flat_map(PlatformFiles::names);
            let texts = names.filter_map(|name| {
                let start = name.trim_end_matches(".dll").strip_suffix(&major.to_string())?;
                [".so.", "64_", "_"].into_iter().find(|text| start.ends_with(text))
            });
            toml.put("load.version_in_names", list(texts));
        }
    }
}

fn key_and_value(probe: &VersionProbe) -> (&'static str, Value) {
    let weighted = |function: &String, weights: &[NonZeroU16; 2]| {
        let weights = Array::from_iter(weights.iter().map(|weight| i64::from(weight.get())));
        InlineTable::from_iter([("function", Value::from(function)), ("weights", weights.into())])
    };
    match probe {
        VersionProbe::Property(function) => ("property", function.into()),
        VersionProbe::Triple(function) => ("triple", function.into()),
        VersionProbe::Pointed(function) => ("pointed", function.into()),
        VersionProbe::Number { function, weights } => {
            ("number", weighted(function, weights).into())
        }
        VersionProbe::Returned { function, weights } => {
            ("returned", weighted(function, weights).into())
        }
        VersionProbe::Filled { function, offset, preset, weights } => {
            let mut table = weighted(function, weights);
            table.insert("offset", i64::from(*offset).into());
            let values =
                preset.iter().map(|(offset, value)| (offset.to_string(), i64::from(*value)));
            if !preset.is_empty() {
                table.insert("preset", InlineTable::from_iter(values).into());
            }
            ("filled", table.into())
        }
    }
}
