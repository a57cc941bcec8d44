//! Runs clang over the source, with our prelude and stub headers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clang::{Index, TranslationUnit, Unsaved};

use super::files::Files;
use super::job::{HOST_FOLDER, Job};
use crate::common::embedded;
use crate::kernels::device;
use crate::kernels::model::Architecture;

/// These paths exist only in clang's memory.
pub const MAIN_FILE: &str = "/ctk-codegen/main.cpp";
const PRELUDE: &str = "/ctk-codegen/prelude.h";
const STUB_FOLDER: &str = "/ctk-codegen/device";

/// The architecture and the compiler that clang imitates.
#[derive(Clone, Copy)]
pub struct Setting {
    pub architecture: Architecture,
    pub dialect: Dialect,
}

/// The compiler and operating system to imitate. They differ in whether `size_t` and `int64_t` are
/// `long` or `long long`, which changes only mangled names.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    NvrtcOnLinux,
    NvccOnLinux,
    Windows,
}

impl Setting {
    pub fn of(architecture: Architecture) -> Self {
        Self { architecture, dialect: Dialect::NvrtcOnLinux }
    }
}

pub enum Pass<'a> {
    Survey,
    /// Parses without function bodies or host code, and with `probes` appended to the source.
    Declarations {
        probes: &'a str,
    },
}

pub fn parse<'i>(
    index: &'i Index,
    job: &Job,
    files: &Files,
    setting: Setting,
    pass: &Pass,
) -> Result<TranslationUnit<'i>> {
    let prelude = embedded::text(&embedded::SYSROOT, "kernels/prelude.h").unwrap_or_default();
    let mut unsaved = vec![Unsaved::new(PRELUDE, prelude)];
    let blanks = job.device.host_headers.iter();
    unsaved.extend(blanks.map(|name| Unsaved::new(format!("{HOST_FOLDER}/{name}"), "")));
    unsaved.extend(device::stub_headers().map(|(name, text)| {
        let long = if setting.dialect == Dialect::NvccOnLinux { "long" } else { "long long" };
        Unsaved::new(format!("{STUB_FOLDER}/{name}"), text.replace("long long", long))
    }));
    for file in files.iter() {
        let text = if let Pass::Survey = pass { &file.source.text } else { &file.declarations };
        unsaved.push(Unsaved::new(&file.source.path, text));
    }
    let probes = if let Pass::Declarations { probes } = pass { probes } else { "" };
    unsaved.push(Unsaved::new(MAIN_FILE, probes));
    index
        .parser(MAIN_FILE)
        .arguments(&arguments(job, setting, pass)?)
        .unsaved(&unsaved)
        .keep_going(true)
        .skip_function_bodies(!matches!(pass, Pass::Survey))
        .detailed_preprocessing_record(true)
        .parse()
        .with_context(|| {
            format!("libclang cannot parse {}; check -D and -std", job.source.display())
        })
}

fn arguments(
    job: &Job,
    Setting { architecture, dialect }: Setting,
    pass: &Pass,
) -> Result<Vec<String>> {
    // Layouts are computed for Linux on every host. clang's ABI versions after 7 mangle some names
    // differently from NVRTC.
    let fixed = "-xc++ -std=c++17 --target=x86_64-unknown-linux-gnu -fclang-abi-compat=7 -nostdinc \
                 -w -ferror-limit=0 -fno-spell-checking -Wno-c++11-narrowing -Wno-register";
    let mut arguments = Vec::from_iter(fixed.split(' ').map(String::from));
    let pointer_sized = if dialect == Dialect::Windows { "long long" } else { "long" };
    arguments.extend([
        format!("-DCTK_ARCH={}0", architecture.number),
        format!("-DCTK_MAJOR={}", job.release.major),
        format!("-DCTK_MINOR={}", job.release.minor),
        format!("-DCTK_POINTER_SIZED={pointer_sized}"),
    ]);
    arguments.extend(architecture.suffix.map(|_| "-DCTK_FAMILY".to_owned()));
    arguments.extend((architecture.suffix == Some('a')).then(|| "-DCTK_SPECIFIC".to_owned()));
    arguments.extend(matches!(pass, Pass::Survey).then(|| "-DCTK_SURVEY".to_owned()));
    arguments.extend_from_slice(job.options);

    let ours = [STUB_FOLDER, HOST_FOLDER].map(PathBuf::from);
    let folders = job.include_dirs.iter().chain(&ours).chain(job.toolkit_dirs);
    let included = [Path::new(PRELUDE), job.source].map(|file| ("-include", file));
    for (flag, path) in folders.map(|folder| ("-I", &**folder)).chain(included) {
        let text = path.to_str().filter(|text| !text.contains('"')).with_context(|| {
            format!("libclang cannot be given the path {}; rename it", path.display())
        })?;
        arguments.extend([flag.to_owned(), text.to_owned()]);
    }
    Ok(arguments)
}
