//! Writes the new library's `[components]` and `[libraries]` tables for the manifest.

mod load;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use toml_edit::{InlineTable, Key, Value};

use super::files::LibraryFiles;
use super::source::{Distribution, Packaging, VersionedBy, WheelInfo};
use super::toml_writer::{TomlWriter, list};
use super::trial::HeaderChoice;
use crate::common::files::BOM;
use crate::project::manifest::{self, Headers, Manifest, VersionProbe};

pub struct Entry<'a> {
    manifest: &'a Manifest,
    pub name: &'a str,
    /// The CUDA major releases that have the library, newest first.
    pub majors: Vec<Major>,
    pub needs: BTreeSet<String>,
    pub version: OwnVersion,
}

/// How the library's own version can be read.
#[derive(Default)]
pub struct OwnVersion {
    /// The names of the major, minor and patch macros, and their values.
    pub macros: Option<([String; 3], [i128; 3])>,
    pub probe: Option<VersionProbe>,
}

/// What was found for one CUDA major release.
pub struct Major {
    pub distribution: Distribution,
    pub headers: HeaderChoice,
    pub files: LibraryFiles,
}

impl<'a> Entry<'a> {
    /// Fails if a library with this name cannot be added to the manifest, whose source is `text`.
    pub fn new(manifest: &'a Manifest, text: &str, name: &'a str) -> Result<Self> {
        if let Ok(known) = manifest.library_name(name) {
            bail!(match manifest.own_libraries.iter().any(|own| own == known) {
                true =>
                    format!("the manifest has {known} already; remove its tables to start anew"),
                false => format!(
                    "{known} is built in; list it in the manifest's `extra_libraries`, or choose another name"
                ),
            });
        }
        ensure!(
            !manifest.components.contains_key(name),
            "there is a component called {name} already; choose another name"
        );
        let (key, quoted) = (Key::new(name), Value::from(name));
        let minimal = format!(
            "[components.{key}]\nfolder = ''\n[libraries.{key}]\ncomponents = [{quoted}]\nheaders.required = ['']"
        );
        let added = manifest::with_library(text, name, &minimal, &[])?;
        ensure!(
            added.trim_start_matches(BOM).parse::<toml::Table>().is_ok(),
            "the manifest has `components` or `libraries` as an inline table, in braces, to which \
             nothing can be added; write it as tables"
        );
        Manifest::parse(&format!("cannot add {quoted}"), &added)?;
        let (majors, needs, version) = Default::default();
        Ok(Self { manifest, name, majors, needs, version })
    }

    pub fn added_to(&self, text: &str) -> Result<String> {
        let overrides = self.majors.iter().filter_map(|major| {
            let wheel =
                major.wheel().filter(|wheel| wheel.versioned_by == VersionedBy::Override)?;
            Some((major.distribution.release, &wheel.version))
        });
        manifest::with_library(text, self.name, &self.tables(), &Vec::from_iter(overrides))
    }

    pub fn tables(&self) -> String {
        let mut toml = TomlWriter(format!("[components.{}]\n", self.name));
        self.component(&mut toml);
        toml.0 += &format!("\n[libraries.{}]\n", self.name);
        self.library(&mut toml);
        self.load(&mut toml);
        toml.0
    }

    fn component(&self, toml: &mut TomlWriter) {
        if let Packaging::Folder(folder) = &self.majors[0].distribution.packaging {
            return toml.put("folder", folder);
        }
        let own = |wheel: &&WheelInfo| wheel.versioned_by == VersionedBy::Itself;
        let megabytes =
            |wheel: &WheelInfo| i64::try_from(wheel.megabytes).ok().filter(|size| *size > 0);
        self.per_major(toml, "wheel", |major| Some(major.wheel()?.name.as_str().into()));
        self.per_major(toml, "version", |major| {
            Some(major.wheel().filter(own)?.version.to_string().into())
        });
        self.per_major(toml, "megabytes", |major| Some(megabytes(major.wheel()?)?.into()));
        if self.majors.iter().all(|major| major.wheel().is_some_and(|wheel| wheel.portable)) {
            toml.put("portable", true);
        }
    }

    fn library(&self, toml: &mut TomlWriter) {
        let summary = self.majors[0].wheel().map_or("", |wheel| &wheel.summary);
        let mut words = summary.split(|c: char| !c.is_ascii_alphanumeric());
        let title = words.find(|word| word.eq_ignore_ascii_case(self.name));
        toml.put("title", title.unwrap_or(self.name));
        let libraries = self.manifest.libraries.keys();
        toml.put("needs", list(libraries.filter(|name| self.needs.contains(*name))));
        let needed = self.needed().flat_map(|library| &library.components).collect::<BTreeSet<_>>();
        let included = self.majors.iter().flat_map(|major| major.headers.components.keys());
        let included = included.filter(|name| !needed.contains(name)).map(String::as_str);
        toml.put("components", list([self.name].into_iter().chain(included)));

        let all = |part: fn(&Headers) -> &Vec<String>| {
            self.majors.iter().flat_map(move |major| part(&major.headers.headers))
        };
        let skipped = self.majors.iter().flat_map(|major| &major.headers.headers.skipped);
        let skipped = BTreeMap::from_iter(skipped);
        let required = &self.majors[0].headers.headers.required;
        let optional = all(|headers| &headers.required).chain(all(|headers| &headers.optional));
        toml.put("headers.required", list(required));
        let optional =
            optional.filter(|name| !required.contains(name) && !skipped.contains_key(name));
        toml.put("headers.optional", list(optional));
        toml.put("headers.owns", list(all(|headers| &headers.owns)));
        toml.put("headers.first", list(all(|headers| &headers.first)));
        toml.put("headers.defines", list(all(|headers| &headers.defines)));
        for (header, reason) in skipped.into_iter().filter(|(header, _)| !required.contains(header))
        {
            toml.put(&format!("headers.skipped.{}", Key::new(header)), reason);
        }
    }

    fn needed(&self) -> impl Iterator<Item = &manifest::Library> {
        let all = self.manifest.with_needs(&Vec::from_iter(self.needs.iter().cloned()));
        all.into_iter().map(|name| &self.manifest.libraries[name])
    }

    /// Writes a key with a value for each major release.
    fn per_major(&self, toml: &mut TomlWriter, key: &str, value: impl Fn(&Major) -> Option<Value>) {
        let majors = self.majors.iter().rev();
        let values = majors.filter_map(|major| {
            Some((major.distribution.release.major.to_string(), value(major)?))
        });
        toml.put(key, InlineTable::from_iter(values));
    }
}

impl Major {
    fn wheel(&self) -> Option<&WheelInfo> {
        match &self.distribution.packaging {
            Packaging::Wheel(wheel) => Some(wheel),
            Packaging::Folder(_) => None,
        }
    }
}
