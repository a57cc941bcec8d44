//! Runs clang over the source, with our prelude and stub headers, or over nvcc's text.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clang::{Index, TranslationUnit, Unsaved};

use super::files::{EXPANDED_FILE, File, Files};
use super::job::{Dialect, Input, Job};
use super::text::words;
use crate::common::embedded;
use crate::kernels::device;
use crate::kernels::model::Architecture;

/// These paths exist only in clang's memory.
pub const MAIN_FILE: &str = "/ctk-codegen/main.cpp";
pub const MACROS_FILE: &str = "/ctk-codegen/macros.h";
const MARKS: &str = "/ctk-codegen/marks.h";
const PRELUDE: &str = "/ctk-codegen/prelude.h";
const STUB_FOLDER: &str = "/ctk-codegen/device";
const IMPLIED: &str = "/ctk-codegen/device/ctk_implied.h";

/// clang's ABI versions after 7 mangle some names differently from NVIDIA's compilers.
const ARGUMENTS: &str = "-xc++ -std=c++17 -fclang-abi-compat=7 -nostdinc -w -ferror-limit=0 \
                         -fno-spell-checking -Wno-c++11-narrowing -Wno-register";

#[derive(Clone, Copy)]
pub enum Pass<'a> {
    /// Parses function bodies too.
    Survey,
    /// Parses without function bodies, and with `probes` appended to the source.
    Declarations { probes: &'a str },
}

pub fn parse<'i>(
    index: &'i Index,
    job: &Job,
    files: &Files,
    input: Input,
    pass: Pass,
) -> Result<TranslationUnit<'i>> {
    let built_in = |path| embedded::text(&embedded::SYSROOT, path).unwrap_or_default();
    let probes = if let Pass::Declarations { probes } = pass { probes } else { "" };
    let mut unsaved =
        vec![Unsaved::new(MAIN_FILE, probes), Unsaved::new(MARKS, built_in("kernels/marks.h"))];
    let mut arguments = Vec::from_iter(ARGUMENTS.split(' ').map(String::from));
    arguments.extend_from_slice(&job.request.options.for_clang);
    let mut included = vec![Path::new(MARKS)];

    if let Some(expanded) = &files.expanded {
        // The system's headers in the text are those of this machine, which is clang's default target.
        arguments.push("-undef".to_owned());
        unsaved.push(Unsaved::new(EXPANDED_FILE, &expanded.code));
        unsaved.push(Unsaved::new(MACROS_FILE, &expanded.macros));
        included.push(Path::new(EXPANDED_FILE));
    }
    if let Input::Source(architecture, dialect) = input {
        unsaved.push(Unsaved::new(PRELUDE, built_in("kernels/prelude.h")));
        unsaved.extend(device::stub_headers().map(|(name, text)| {
            let long = if dialect == Dialect::NvccOnLinux { "long" } else { "long long" };
            Unsaved::new(format!("{STUB_FOLDER}/{name}"), text.replace("long long", long))
        }));
        unsaved.extend(
            files.iter().map(|it| Unsaved::new(&it.source.path, adapted(it, job, dialect, pass))),
        );
        arguments.extend(imitating(job, architecture, dialect));
        arguments.extend(matches!(pass, Pass::Survey).then(|| "-DCTK_SURVEY".to_owned()));
        let stubs = [PathBuf::from(STUB_FOLDER)];
        for folder in job.request.include_dirs.iter().chain(&stubs).chain(job.toolkit_dirs) {
            arguments.extend(["-I".to_owned(), argument(folder)?]);
        }
        included.push(Path::new(PRELUDE));
        included.extend(job.is_implied.then_some(Path::new(IMPLIED)));
        included.push(job.source);
    }
    for path in included {
        arguments.extend(["-include".to_owned(), argument(path)?]);
    }
    index
        .parser(MAIN_FILE)
        .arguments(&arguments)
        .unsaved(&unsaved)
        .keep_going(true)
        .skip_function_bodies(!matches!(pass, Pass::Survey))
        .detailed_preprocessing_record(files.expanded.is_none())
        .parse()
        .with_context(|| {
            format!("libclang cannot parse {}; check -D and -std", job.source.display())
        })
}

/// The arguments that tell the prelude which compiler to imitate.
fn imitating(job: &Job, architecture: Architecture, dialect: Dialect) -> Vec<String> {
    let (release, nvcc) = (job.request.release, &job.device.nvcc);
    let pointer_sized = if dialect == Dialect::NvccOnWindows { "long long" } else { "long" };
    let mut arguments = vec![
        // Layouts are computed for Linux on every host.
        "--target=x86_64-unknown-linux-gnu".to_owned(),
        "-fdeclspec".to_owned(),
        format!("-DCTK_ARCH={}0", architecture.number),
        format!("-DCTK_MAJOR={}", release.major),
        format!("-DCTK_MINOR={}", release.minor),
        format!("-DCTK_POINTER_SIZED={pointer_sized}"),
    ];
    arguments.extend(architecture.suffix.map(|_| "-DCTK_FAMILY".to_owned()));
    arguments.extend((architecture.suffix == Some('a')).then(|| "-DCTK_SPECIFIC".to_owned()));
    let macros = match dialect {
        Dialect::Nvrtc => return arguments,
        Dialect::NvccOnLinux => &nvcc.linux_macros,
        Dialect::NvccOnWindows => &nvcc.windows_macros,
    };
    arguments.extend(macros.iter().map(|(name, value)| format!("-D{}={value}", alias(name))));
    arguments
}

/// The file's text for clang. Each change keeps every offset.
fn adapted(file: &File, job: &Job, dialect: Dialect, pass: Pass) -> String {
    let mut text = file.source.text.clone();
    for (at, word) in words(&file.code) {
        let range = at..at + word.len();
        if dialect != Dialect::Nvrtc && job.device.is_compiler_macro(word) {
            text.replace_range(range, &alias(word));
        } else if word == "template"
            && !matches!(pass, Pass::Survey)
            && instantiates_function(&file.code[..at], &file.code[range.end..])
        {
            // libclang has no cursor for an explicit instantiation, so it becomes a specialization.
            text.replace_range(range, "CTK_SHOW");
        }
    }
    text
}

/// The name that a compiler's own macro has in the user's files while clang imitates nvcc. The
/// toolkit's headers must go on seeing NVRTC, since they would ask nvcc for the system's headers.
fn alias(name: &str) -> String {
    format!("Q{}", &name[1..])
}

/// Whether the keyword `template` between these texts starts an explicit instantiation of a function.
fn instantiates_function(before: &str, after: &str) -> bool {
    let after = after.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
    let is_function = words(after)
        .next()
        .is_some_and(|(start, word)| start == 0 && !["class", "struct", "union"].contains(&word));
    is_function && ![".", "->", "::", "extern"].iter().any(|it| before.trim_end().ends_with(it))
}

fn argument(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains('"')).map(String::from);
    text.with_context(|| format!("libclang cannot be given the path {}; rename it", path.display()))
}
