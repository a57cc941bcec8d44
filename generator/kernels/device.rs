//! The built-in facts about CUDA C++ that `codegen kernels` works from.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use wildmatch::WildMatch;

use crate::common::embedded;
use crate::project::lock::Lock;

/// The contents of `sysroot/kernels/device.toml`. That file explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Device {
    pub architecture_macro: String,
    pub architectures: Vec<u32>,
    pub tried_architectures: Vec<u32>,
    pub circumstances: Vec<String>,
    pub nvrtc: Nvrtc,
    pub nvcc: Nvcc,
    pub driver_functions: Vec<String>,
    pub launch_functions: String,
    pub stream_tag: String,
    pub components: Vec<String>,
    pub more_components: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nvrtc {
    pub library: String,
    pub options: Vec<String>,
    pub implied_options: Vec<String>,
    pub own_macros: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nvcc {
    pub programs: Vec<String>,
    pub components: Vec<String>,
    pub linux_macros: BTreeMap<String, u32>,
    pub windows_macros: BTreeMap<String, u32>,
}

impl Device {
    pub fn embedded() -> Result<Self> {
        Ok(toml::from_str(file("kernels/device.toml")?)?)
    }

    /// The manifest component (a wheel) that provides `header`, if it is one that is fetched on
    /// demand.
    pub fn component_of(&self, header: &str) -> Option<&String> {
        let has =
            |patterns: &[String]| patterns.iter().any(|it| WildMatch::new(it).matches(header));
        self.more_components.iter().find(|(_, patterns)| has(patterns)).map(|(name, _)| name)
    }

    /// Whether the word is a macro that only one of NVRTC and nvcc defines.
    pub fn is_compiler_macro(&self, word: &str) -> bool {
        self.nvrtc.own_macros.iter().any(|name| name == word)
            || self.nvcc.linux_macros.contains_key(word)
            || self.nvcc.windows_macros.contains_key(word)
    }
}

/// The digests of the compilers' wheels. The project's lock has only the wheels of headers.
pub fn compiler_pins() -> Result<Lock> {
    Lock::parse("compilers.lock", file("kernels/compilers.lock")?)
}

/// The name and the text of each stub for a standard header that NVRTC lacks.
pub fn stub_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    embedded::texts(&embedded::DEVICE_HEADERS)
}

fn file(path: &str) -> Result<&'static str> {
    embedded::text(&embedded::SYSROOT, path).with_context(|| format!("{path} is not built in"))
}
