//! What the compiler is given: the user's files under the names that `#include` uses.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};

use super::ir::{File, Source};
use crate::common::paths::relative;
use crate::kernels::model::Program;

/// Without this, NVRTC refuses any function that lacks `__device__`, even a `constexpr` one or one of the toolkit's.
const OPTIONS: [&str; 1] = ["-default-device"];

pub fn source(program: &Program, folder: &Path, options: &[String]) -> Result<Source> {
    let (mut files, mut made_up_headers) = (Vec::new(), Vec::new());
    for file in &program.files {
        let (name, others) = file.names.split_first().context("a file has no name")?;
        // `#pragma once` would not see that two names are one file.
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
    // FNV-1a, as the output computes it.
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

/// The first and last text of each stretch of host code, by which `load` finds the stretch again
/// after the file was edited. Each is the shortest text that occurs nowhere earlier.
fn landmarks(text: &str, stretches: &[Range<usize>]) -> Vec<(String, String)> {
    let mut from = 0;
    let mark = |stretch: &Range<usize>| {
        let (code, rest) = (&text[stretch.clone()], &text[from..]);
        // The start ends at the first `(` if it can, since a function's parameters may change.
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
