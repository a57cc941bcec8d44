//! Computes the origin that a snapshot records: the wheels and settings that the library is parsed
//! from. Nothing is downloaded.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Fetcher;
use crate::common::digest;
use crate::model::Release;
use crate::model::snapshot::Origin;
use crate::project::manifest::Selection;

impl Fetcher<'_> {
    /// The origin of each library. `settings` returns, as text, everything apart from the headers
    /// that affects how a library is parsed.
    pub fn origins(
        &self,
        release: Release,
        selection: &Selection,
        settings: impl Fn(&str) -> String,
    ) -> Result<BTreeMap<String, Origin>> {
        let plan = self.planner(release).plan(selection)?;
        let each = plan.units.chunk_by(|a, b| a.library == b.library).map(|units| {
            let (mut inputs, mut wheels) = (settings(&units[0].library), BTreeSet::new());
            for unit in units {
                let pins = Vec::from_iter(unit.files.iter().map(|file| self.sha256(file)));
                inputs += &format!("\n{} {pins:?}", unit.target);
                wheels.extend(unit.files.iter().map(|file| file.wheel.to_string()));
            }
            let inputs = digest::sha256(inputs.as_bytes())[..16].to_owned();
            (units[0].library.clone(), Origin { wheels: Vec::from_iter(wheels), inputs })
        });
        Ok(each.collect())
    }
}
