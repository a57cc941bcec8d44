//! Holds snapshots as text, and reads one only when it is asked for.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::read::{read, read_enum};
use crate::model::{Api, Release, Toolkit};

#[derive(Default)]
pub struct Store {
    /// By release and library.
    pub texts: BTreeMap<(Release, String), Cow<'static, [u8]>>,
}

impl Store {
    /// Oldest first.
    pub fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<Release> = self.texts.keys().map(|(release, _)| *release).collect();
        releases.dedup();
        releases
    }

    pub fn has(&self, library: &str) -> bool {
        self.texts.keys().any(|(_, held)| held == library)
    }

    /// Those of `libraries` that the release has, in the order given.
    pub fn toolkit(&self, release: Release, libraries: &[&str]) -> Result<Toolkit> {
        self.read(release, libraries, |_, text| read(text))
    }

    /// Like [`Self::toolkit`], with one enum of each library and nothing else, which is far quicker.
    pub fn enums(&self, release: Release, enums: &[(&str, &str)]) -> Result<Toolkit> {
        let libraries: Vec<&str> = enums.iter().map(|(library, _)| *library).collect();
        self.read(release, &libraries, |index, text| read_enum(text, enums[index].1))
    }

    fn read(
        &self,
        release: Release,
        libraries: &[&str],
        read: impl Fn(usize, &str) -> Result<Api> + Sync,
    ) -> Result<Toolkit> {
        let api = |index: usize, library: &str, bytes: &[u8]| {
            let api = read(index, str::from_utf8(bytes)?)?;
            ensure!(
                api.release == release && api.library == library,
                "the file says that it holds {:?} of {}; delete it and run `codegen --all`",
                api.library,
                api.release
            );
            Ok(api)
        };
        let apis = libraries.par_iter().enumerate().filter_map(|(index, &library)| {
            let bytes = self.texts.get(&(release, library.to_owned()))?;
            let path = || format!("generated/api/{release}/{library}.txt");
            Some(api(index, library, bytes).with_context(path))
        });
        // Collected in order, so that the same error is reported on every run.
        let apis = apis.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        Ok(Toolkit { release, apis, comments: BTreeMap::new() })
    }
}
