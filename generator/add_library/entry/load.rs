//! The `load` keys of a new entry.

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
    pub(super) fn load(&self, lines: &mut TomlWriter) {
        for (key, os) in [("load.linux", Os::Linux), ("load.windows", Os::Windows)] {
            self.each(lines, key, |it| Some(list(it.files.on(os)?.names())));
        }
        for Major { distribution, files, .. } in self.majors.iter().rev() {
            let pieces = files.platforms().flat_map(|it| &it.pieces);
            let key = format!("load.pieces.{}", distribution.release.major);
            lines.put(&key, list(pieces.map(|it| it.name())));
        }
        self.each(lines, "load.wheel_folder", |it| Some(it.files.wheel_folder.as_ref()?.into()));

        let imported = BTreeSet::from_iter(self.majors.iter().flat_map(|it| &it.files.imports));
        let libraries = || self.manifest.libraries.iter();
        let first = libraries().filter(|(name, it)| !it.load.system && imported.contains(name));
        if self.majors.iter().any(|it| it.files.platforms().next().is_some()) {
            // Left out, the key would stand for all that lend it types.
            lines.put_even_if_empty("load.needs", list(first.map(|(name, _)| name)));
        }
        // What lends it types is often linked in, and then opens the same parts of the driver.
        let opened =
            BTreeSet::from_iter(self.needed().flat_map(|it| it.load.opens.iter().flatten()));
        let is_used = |name: &String| {
            [&imported, &opened].iter().any(|it| it.contains(&name)) || self.needs.contains(name)
        };
        let opens = libraries().filter(|(name, it)| it.load.system && is_used(name));
        lines.put("load.opens", list(opens.map(|(name, _)| name)));
        self.version(lines);
    }

    fn version(&self, lines: &mut TomlWriter) {
        if let Some(probe) = &self.version.probe {
            let (key, value) = spelled(probe);
            lines.put(&format!("load.version.{key}"), value);
        }
        let Some((macros, [major, ..])) = &self.version.macros else { return };
        lines.put("load.version_macros", list(macros));
        let newest = &self.majors[0];
        if newest.wheel().is_some_and(|it| it.versioned_by == VersionedBy::Itself) {
            let names = newest.files.platforms().flat_map(PlatformFiles::names);
            let texts = names.filter_map(|name| {
                let start = name.trim_end_matches(".dll").strip_suffix(&major.to_string())?;
                [".so.", "64_", "_"].into_iter().find(|text| start.ends_with(text))
            });
            lines.put("load.version_in_names", list(texts));
        }
    }
}

fn spelled(probe: &VersionProbe) -> (&'static str, Value) {
    let weighted = |function: &String, weights: &[NonZeroU16; 2]| {
        let weights = Array::from_iter(weights.iter().map(|it| i64::from(it.get())));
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
            let values = preset.iter().map(|(at, value)| (at.to_string(), i64::from(*value)));
            if !preset.is_empty() {
                table.insert("preset", InlineTable::from_iter(values).into());
            }
            ("filled", table.into())
        }
    }
}
