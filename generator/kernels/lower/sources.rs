//! Collects what a launcher file needs of each source: NVRTC's input, or the compiled images.

use anyhow::Result;

use super::checks;
use super::ir::{EmbeddedImage, File, Source};
use super::merge::Merged;
use crate::common::paths;
use crate::kernels::model::Program;
use crate::kernels::request::Request;

pub fn source(merged: &Merged, request: &Request) -> Result<Source> {
    let (program, folder) = (merged.program, request.folder);
    let mut files = Vec::new();
    for file in &program.files {
        let path = paths::relative(&paths::keeping_links(&file.path, folder)?, folder)?;
        let name = file.names.first().unwrap_or(&path).clone();
        files.push(File { name, path, fingerprint: format!("{:#018x}", fingerprint(&file.bytes)) });
    }
    let embedded = if request.architectures.is_empty() { &[] } else { &program.images[..] };
    let cubins = embedded
        .iter()
        .rev()
        .map(|it| (it.architecture.to_string().to_uppercase(), it.cubin.clone()));
    let ptx = embedded.last().map(|it| ("PTX".to_owned(), it.ptx.clone().into_bytes()));
    Ok(Source {
        files,
        header_aliases: header_aliases(program),
        toolkit_headers: program.toolkit_headers.clone(),
        options: program.options.clone(),
        expressions: Vec::new(),
        checks: checks::of_merged(merged).lines,
        images: cubins.chain(ptx).map(|(name, bytes)| EmbeddedImage { name, bytes }).collect(),
    })
}

/// The name and the text of a header for each further name of a file, which includes the first name.
/// With two copies of the text, `#pragma once` would not prevent a double inclusion.
pub fn header_aliases(program: &Program) -> Vec<(String, String)> {
    let names = program.files.iter().filter_map(|file| file.names.split_first());
    let aliases = names.flat_map(|(name, others)| {
        others.iter().map(move |it| (it.clone(), format!("#include \"{name}\"")))
    });
    aliases.collect()
}

/// This must equal what the launcher file computes, in `ctk-core` or in `cudarc_support.rs.j2`.
fn fingerprint(normalized: &[u8]) -> u128 {
    normalized
        .iter()
        .fold(1, |number, byte| (number << 8 | u128::from(*byte)) % 0xd1b5_4a32_d192_ed2d)
}
