//! Puts what was found for each major release into the manifest's two tables.

mod load;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use toml_edit::{InlineTable, Key, Value};

use super::files::LibraryFiles;
use super::source::{Distribution, Packaging, VersionedBy, WheelInfo};
use super::toml_writer::{TomlWriter, list};
use super::trial::HeaderChoice;
use super::version::Version;
use crate::common::files::BOM;
use crate::project::manifest::{self, Headers, Manifest};

pub struct Entry<'a> {
    manifest: &'a Manifest,
    pub name: &'a str,
    /// The newest first.
    pub majors: Vec<Major>,
    pub needs: BTreeSet<String>,
    pub version: Version,
}

pub struct Major {
    pub distribution: Distribution,
    pub headers: HeaderChoice,
    pub files: LibraryFiles,
}

impl<'a> Entry<'a> {
    /// Fails if the manifest, whose `text` this is, cannot take a library of that name.
    pub fn new(manifest: &'a Manifest, text: &str, name: &'a str) -> Result<Self> {
        if let Ok(known) = manifest.library_name(name) {
            bail!(match manifest.own_libraries.iter().any(|it| it == known) {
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
        let least = format!(
            "[components.{key}]\nfolder = ''\n[libraries.{key}]\ncomponents = [{quoted}]\nheaders.required = ['']"
        );
        let added = manifest::with_library(text, name, &least, &[])?;
        ensure!(
            added.trim_start_matches(BOM).parse::<toml::Table>().is_ok(),
            "the manifest has `components` or `libraries` in braces, to which nothing can be added; write it as tables"
        );
        Manifest::parse(&format!("cannot add {quoted}"), &added)?;
        let (majors, needs, version) = Default::default();
        Ok(Self { manifest, name, majors, needs, version })
    }

    pub fn added_to(&self, text: &str) -> Result<String> {
        let overrides = self.majors.iter().filter_map(|it| {
            let wheel = it.wheel().filter(|it| it.versioned_by == VersionedBy::Override)?;
            Some((it.distribution.release, &wheel.version))
        });
        manifest::with_library(text, self.name, &self.tables(), &Vec::from_iter(overrides))
    }

    pub fn tables(&self) -> String {
        let mut lines = TomlWriter(format!("[components.{}]\n", self.name));
        self.component(&mut lines);
        lines.0 += &format!("\n[libraries.{}]\n", self.name);
        self.library(&mut lines);
        self.load(&mut lines);
        lines.0
    }

    fn component(&self, lines: &mut TomlWriter) {
        if let Packaging::Folder(folder) = &self.majors[0].distribution.packaging {
            return lines.put("folder", folder);
        }
        let own = |it: &&WheelInfo| it.versioned_by == VersionedBy::Itself;
        let megabytes = |it: &WheelInfo| i64::try_from(it.megabytes).ok().filter(|it| *it > 0);
        self.each(lines, "wheel", |it| Some(it.wheel()?.name.as_str().into()));
        self.each(lines, "version", |it| Some(it.wheel().filter(own)?.version.to_string().into()));
        self.each(lines, "megabytes", |it| Some(megabytes(it.wheel()?)?.into()));
        if self.majors.iter().all(|it| it.wheel().is_some_and(|it| it.portable)) {
            lines.put("portable", true);
        }
    }

    fn library(&self, lines: &mut TomlWriter) {
        let summary = self.majors[0].wheel().map_or("", |it| &it.summary);
        let mut words = summary.split(|c: char| !c.is_ascii_alphanumeric());
        let title = words.find(|it| it.eq_ignore_ascii_case(self.name));
        lines.put("title", title.unwrap_or(self.name));
        let libraries = self.manifest.libraries.keys();
        lines.put("needs", list(libraries.filter(|it| self.needs.contains(*it))));
        let needed = self.needed().flat_map(|it| &it.components).collect::<BTreeSet<_>>();
        let lenders = self.majors.iter().flat_map(|it| it.headers.components.keys());
        let lenders = lenders.filter(|it| !needed.contains(it)).map(String::as_str);
        lines.put("components", list([self.name].into_iter().chain(lenders)));

        let all = |part: fn(&Headers) -> &Vec<String>| {
            self.majors.iter().flat_map(move |it| part(&it.headers.headers))
        };
        let skipped = self.majors.iter().flat_map(|it| &it.headers.headers.skipped);
        let skipped = BTreeMap::from_iter(skipped);
        let required = &self.majors[0].headers.headers.required;
        let optional = all(|it| &it.required).chain(all(|it| &it.optional));
        lines.put("headers.required", list(required));
        let optional = optional.filter(|it| !required.contains(it) && !skipped.contains_key(it));
        lines.put("headers.optional", list(optional));
        lines.put("headers.owns", list(all(|it| &it.owns)));
        lines.put("headers.first", list(all(|it| &it.first)));
        lines.put("headers.defines", list(all(|it| &it.defines)));
        for (header, reason) in skipped.into_iter().filter(|(header, _)| !required.contains(header))
        {
            lines.put(&format!("headers.skipped.{}", Key::new(header)), reason);
        }
    }

    fn needed(&self) -> impl Iterator<Item = &manifest::Library> {
        let all = self.manifest.with_needs(&Vec::from_iter(self.needs.iter().cloned()));
        all.into_iter().map(|name| &self.manifest.libraries[name])
    }

    /// A key with a value for each major release.
    fn each(&self, lines: &mut TomlWriter, key: &str, value: impl Fn(&Major) -> Option<Value>) {
        let majors = self.majors.iter().rev();
        let values =
            majors.filter_map(|it| Some((it.distribution.release.major.to_string(), value(it)?)));
        lines.put(key, InlineTable::from_iter(values));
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
