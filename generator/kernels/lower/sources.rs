//! Collects NVRTC's input: the user's files, under the names that `#include` uses for them.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};

use super::ir::{File, Source};
use crate::common::paths::relative;
use crate::kernels::model::Program;

/// Without this option, NVRTC rejects any function that lacks `__device__`, even a `constexpr`
/// function or one in a toolkit header.
const OPTIONS: [&str; 1] = ["-default-device"];

pub fn source(program: &Program, folder: &Path, options: &[String]) -> Result<Source> {
    let (mut files, mut made_up_headers) = (Vec::new(), Vec::new());
    for file in &program.files {
        let (name, others) = file.names.split_first().context("a file has no name")?;
        // Each further name of a file becomes a header that includes the first name. With two
        // copies of the text, `#pragma once` would not prevent a double inclusion.
        made_up_headers
            .extend(others.iter().map(|it| (it.clone(), format!("#include \"{name}\""))));
        files.push(File {
            name: name.clone(),
            path: relative(&file.path, folder)?,
            host_code: landmarks(&file.text, &file.host_code),
            device_code: file.device_code(),
        });
    }
    made_up_headers.extend(program.host_headers.iter().map(|it| (it.clone(), String::new())));
    // This FNV-1a hash must match the one that the generated launcher file computes.
    let bytes = program.files.iter().flat_map(|file| file.text.bytes().chain([0]));
    let digest =
        bytes.filter(|byte| *byte != b'\r').fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
    Ok(Source {
        name: files.first().map(|it| it.name.clone()).unwrap_or_default(),
        files,
        made_up_headers,
        options: OPTIONS.map(String::from).into_iter().chain(options.iter().cloned()).collect(),
        digest: format!("{digest:#018x}"),
    })
}

/// The text that starts and the text that ends each range of host code. The generated `load`
/// searches for these markers, so it finds the host code even after the file was edited. Each
/// marker is lengthened until that search cannot match too early.
fn landmarks(text: &str, stretches: &[Range<usize>]) -> Vec<(String, String)> {
    let mut from = 0;
    let mark = |stretch: &Range<usize>| {
        let (code, rest) = (&text[stretch.clone()], &text[from..]);
        // The start marker stops at the first `(` if possible, since parameters may be edited.
        let ends = code.match_indices(['(', '\n']).map(|(at, it)| at + usize::from(it == "("));
        let mut heads = ends.map(|end| &code[..end]);
        let head = heads.find(|it| rest.find(it) == Some(stretch.start - from)).unwrap_or(code);
        let body = &code[head.len()..];
        let mut tails = body.rmatch_indices('\n').map(|(at, _)| &body[at..]);
        let tail = tails.find(|it| body.find(it) == Some(body.len() - it.len())).unwrap_or(body);
        from = stretch.end;
        (head.to_owned(), tail.to_owned())
    };
    stretches.iter().map(mark).collect()
}
