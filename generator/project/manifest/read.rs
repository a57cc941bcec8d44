//! Reads a manifest, fills it in from the built-in one, and checks that it is consistent.

use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use toml::de::DeTable;

use super::Manifest;
use crate::common::{embedded, files, suggest};
use crate::project::document::{self, Layered};

const FORMAT: u32 = 1;
const EMBEDDED_NAME: &str = "the built-in manifest";

impl Manifest {
    pub fn embedded() -> Result<&'static Self> {
        static READ: OnceLock<Manifest> = OnceLock::new();
        if let Some(manifest) = READ.get() {
            return Ok(manifest);
        }
        let manifest: Self = document::parse(EMBEDDED_NAME, embedded::MANIFEST, FORMAT)?;
        manifest.checked(EMBEDDED_NAME).map(|manifest| READ.get_or_init(|| manifest))
    }

    /// Parses a project's manifest. Any key that it omits, at any depth, is taken from the built-in
    /// manifest. The exceptions are `releases`, `history`, `history_libraries`, `extra_libraries`,
    /// `[declined]` and `[crate]`, which default to empty, and `default_libraries`, which defaults
    /// to the built-in list plus the project's own libraries.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        if files::same_text(text, embedded::MANIFEST) {
            return Self::embedded().cloned();
        }
        let replaces = |_, built_in: &DeTable, project: &DeTable| {
            built_in.contains_key("replaceable")
                && ["components", "wheel", "folder"].iter().any(|key| project.contains_key(*key))
        };
        let Layered::<Self> { own, merged: mut manifest } =
            document::parse_over(name, text, embedded::MANIFEST, FORMAT, &replaces)?;
        let built_in = Self::embedded()?;
        (manifest.releases, manifest.extra_libraries) = (own.releases, own.extra_libraries);
        (manifest.history, manifest.identity) = (own.history, own.identity);
        (manifest.history_libraries, manifest.declined) = (own.history_libraries, own.declined);
        let added = manifest.libraries.iter().filter(|(name, library)| {
            built_in
                .libraries
                .get(*name)
                .is_none_or(|original| original.replaceable && !library.replaceable)
        });
        manifest.own_libraries = added.map(|(name, _)| name.clone()).collect();
        if !document::syntax(name, text)?.get_ref().contains_key("default_libraries") {
            let added = manifest
                .own_libraries
                .iter()
                .filter(|name| !manifest.extra_libraries.contains(name));
            manifest.default_libraries.extend(added.cloned());
        }
        manifest.checked(name)
    }

    fn checked(mut self, name: &str) -> Result<Self> {
        for releases in [&mut self.releases, &mut self.history] {
            releases.sort();
            releases.dedup();
        }
        self.check().with_context(|| name.to_owned())?;
        for index in 0..self.libraries.len() {
            let needs = self.with_needs(&self.libraries[index].needs);
            self.libraries[index].needs = needs.into_iter().map(str::to_owned).collect();
        }
        Ok(self)
    }

    fn check(&self) -> Result<()> {
        for (key, releases) in [("releases", &self.releases), ("history", &self.history)] {
            if let Some([a, b]) =
                releases.windows(2).find(|pair| pair[0].minor_release() == pair[1].minor_release())
            {
                let minor = a.minor_release();
                bail!("`{key}` has both {a} and {b}; keep one patch release of {minor}");
            }
        }
        ensure!(!self.targets.is_empty(), "`targets` is empty; name one, or remove the key");
        ensure!(
            !self.default_libraries.is_empty(),
            "`default_libraries` is empty; name one, or remove the key"
        );
        all_known("library", &self.default_libraries, &self.libraries)
            .context("default_libraries")?;
        all_known("library", &self.extra_libraries, &self.libraries).context("extra_libraries")?;
        all_known("library", &self.history_libraries, &self.libraries)
            .context("history_libraries")?;
        all_known("library", [&self.toolkit.driver], &self.libraries).context("toolkit.driver")?;
        for (name, component) in &self.components {
            ensure!(
                !component.wheel.is_empty() || component.folder.is_some(),
                "components.{name} has no `wheel`; give one for each major release, or give a \
                 `folder`. If you meant to change a built-in component, check the spelling of \
                 `{name}`"
            );
        }
        for name in self.libraries.keys() {
            self.check_library(name).with_context(|| format!("libraries.{name}"))?;
        }
        for (release, versions) in &self.overrides {
            all_known("component", versions.keys(), &self.components)
                .with_context(|| format!("overrides.\"{release}\""))?;
        }
        for (release, prerelease) in &self.prereleases {
            all_known("component", prerelease.components.keys(), &self.components)
                .with_context(|| format!("prereleases.\"{release}\""))?;
        }
        Ok(())
    }

    fn check_library(&self, name: &str) -> Result<()> {
        let is_module_name = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
            && syn::parse_str::<syn::Ident>(name).is_ok()
            && name != "gen";
        ensure!(
            is_module_name,
            "a library's name becomes a Rust module name, so it must start with a letter, use \
             only a-z, 0-9 and _, and not be a keyword"
        );
        let library = &self.libraries[name];
        let is_number = |text: &str| text.parse::<u16>().is_ok();
        let numbered =
            name.rsplit_once('_').filter(|(_, number)| is_number(number)).map(|parts| parts.0);
        let clash = match numbered {
            _ if name == "default" => Some("Cargo's default feature"),
            _ if name == "shared" => Some("the module of shared types"),
            Some(stem) if stem.strip_prefix('v').is_some_and(is_number) => {
                Some("a release's feature")
            }
            // The generated statics that load libraries are named `<LIBRARY>_<MAJOR>`, or just
            // `<LIBRARY>` with `load.system`. So a system library `x_13` would clash with `x`.
            Some(stem) if library.load.system && self.libraries.contains_key(stem) => {
                Some("another library's loader")
            }
            _ => None,
        };
        if let Some(clash) = clash {
            bail!(
                "the generated crate needs that name for {clash}; choose another name for the \
                 library"
            );
        }
        ensure!(!library.headers.required.is_empty(), "`headers.required` must name a header");
        let is_address = |text: &String| {
            (text.starts_with("https://") || text.starts_with("http://"))
                && text.chars().all(|c| c.is_ascii_graphic() && !"<>".contains(c))
        };
        ensure!(
            library.manual.iter().all(is_address),
            "`manual` must be a web address that starts with https://, percent-encoded"
        );
        ensure!(
            !library.components.is_empty(),
            "`components` must name the component that contains the library's headers"
        );
        all_known("component", &library.components, &self.components)?;
        all_known("library", &library.needs, &self.libraries)?;
        all_known("library", library.loads_first(), &self.libraries)?;
        all_known("library", library.load.opens.iter().flatten(), &self.libraries)?;
        ensure!(
            library.load.includes.as_ref().is_none_or(|includes| !includes.files.is_empty()),
            "`load.includes.files` must name a header"
        );
        // Requiring dependencies to come first also rules out cycles.
        let position = |name: &str| self.libraries.get_index_of(name);
        match library.needs.iter().find(|needed| position(needed) >= position(name)) {
            Some(needed) => bail!(
                "it needs `{needed}`, so [libraries.{needed}] must come before it in the \
                 manifest"
            ),
            None => Ok(()),
        }
    }
}

fn all_known<'a, T>(
    what: &str,
    names: impl IntoIterator<Item = &'a String>,
    known: &IndexMap<String, T>,
) -> Result<()> {
    match names.into_iter().find(|name| !known.contains_key(*name)) {
        Some(name) => bail!(suggest::unknown(what, name, known.keys().map(String::as_str))),
        None => Ok(()),
    }
}
