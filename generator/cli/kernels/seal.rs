//! The line of a launcher file that lets `--check` pass without a compiler.
//!
//! It holds a digest of the sources, of the rest of the file, and of this version of codegen.

use crate::common::{digest, embedded};
use crate::kernels::inputs::Inputs;
use crate::model::Release;

const OPENING: &str = "// Inputs: ";

/// The line for a file with this text, which has no such line.
pub fn line(unsealed: &str, inputs: &Inputs, release: Release) -> String {
    let folders = [&embedded::TEMPLATES, &embedded::SYSROOT].into_iter();
    let ours = folders.flat_map(embedded::texts).filter(|(path, _)| path.starts_with("kernels"));
    let ours =
        ours.chain(embedded::texts(&embedded::DEVICE_HEADERS)).flat_map(|(_, text)| text.lines());
    let release = release.to_string();
    let parts = [unsealed, &inputs.digest, &release, env!("CARGO_PKG_VERSION")];
    format!("{OPENING}{}\n", &digest::sha256_of_parts(parts.into_iter().chain(ours))[..32])
}

/// Splits a file into that line, which is empty if there is none, and the rest.
pub fn split(text: &str) -> (&str, String) {
    let line = text.split_inclusive('\n').take(5).find(|line| line.starts_with(OPENING));
    (
        line.unwrap_or_default(),
        line.map_or_else(|| text.to_owned(), |line| text.replacen(line, "", 1)),
    )
}
