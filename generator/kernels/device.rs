//! The built-in facts about CUDA C++ that `codegen kernels` works from.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use wildmatch::WildMatch;

use crate::common::embedded;

/// The contents of `sysroot/kernels/device.toml`. That file explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Device {
    pub architecture_macro: String,
    pub architectures: Vec<u32>,
    pub circumstances: Vec<String>,
    pub host_headers: Vec<String>,
    pub compiler: String,
    pub components: Vec<String>,
    more_components: BTreeMap<String, Vec<String>>,
}

impl Device {
    pub fn embedded() -> Result<Self> {
        let text = embedded::text(&embedded::SYSROOT, "kernels/device.toml");
        Ok(toml::from_str(text.context("device.toml is not built in")?)?)
    }

    /// The manifest component (a wheel) that provides `header`, if it is one that is fetched on
    /// demand.
    pub fn component_of(&self, header: &str) -> Option<&String> {
        let has =
            |patterns: &[String]| patterns.iter().any(|it| WildMatch::new(it).matches(header));
        self.more_components.iter().find(|(_, patterns)| has(patterns)).map(|(name, _)| name)
    }
}

/// The name and the text of each stub for a standard header that NVRTC lacks.
pub fn stub_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    embedded::texts(&embedded::DEVICE_HEADERS)
}
