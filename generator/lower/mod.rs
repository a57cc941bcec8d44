//! Models in, every decision about the crate out.

pub mod guards;

use crate::annotations::AnnotationSet;
use crate::manifest::{Manifest, Text};
use crate::model::Toolkit;
use crate::snapshot::Store;

pub struct Input<'a> {
    pub manifest: &'a Manifest,
    pub annotations: &'a AnnotationSet,
    /// The releases to render, oldest first, at most one of each minor release.
    pub toolkits: &'a [Toolkit],
    /// The committed snapshots, which tell of releases that are not being rendered.
    pub history: &'a Store,
    pub text: Text,
    pub flavor: Flavor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// A project's `generated/ctk-bindings`, whose user picks features.
    Committed,
    /// A crate written by `--out`, with everything on by default.
    Standalone,
}
