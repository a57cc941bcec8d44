//! Finds the compiled kernels that a program embeds, and the release that compiled them.

use std::path::Path;

use crate::model::{MinorRelease, ReleaseSpec};

#[derive(Clone, Copy)]
pub enum KernelImage {
    /// Machine code. The release is `None` if the file does not state it, or if the file exists
    /// only after `cargo build`.
    Cubin(Option<MinorRelease>),
    Ptx(Option<MinorRelease>),
}

impl KernelImage {
    /// The kernels that a file from `codegen kernels` embeds, if the command that generated the
    /// file has `--arch`.
    pub fn of_launcher(command: &[String]) -> Option<Self> {
        // The arguments after `--` are for the compiler.
        let own = command.split(|word| word == "--").next()?;
        let value = |flag: &str| Some(&own.windows(2).find(|pair| pair[0] == flag)?[1]);
        let release = value("--ctk").and_then(|text| text.parse().ok());
        value("--arch").map(|_| Self::Cubin(release.map(ReleaseSpec::minor_release)))
    }

    /// The image in a string literal, if the text is PTX.
    pub fn of_text(text: &str) -> Option<Self> {
        ptx_release(text).map(|release| Self::Ptx(Some(release)))
    }

    /// The image in an included file, if its extension is that of a PTX, cubin or fatbin file.
    pub fn of_file(path: &Path) -> Option<Self> {
        let text =
            || String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
        match path.extension()?.to_str()? {
            "ptx" => Some(Self::Ptx(ptx_release(&text()))),
            "cubin" | "fatbin" => Some(Self::Cubin(compiler_release(&text()))),
            _ => None,
        }
    }
}

fn leading_version(text: &str) -> Option<(u16, u16)> {
    let number = text.trim_start().split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let (major, minor) = number.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

/// The release that introduced the version of PTX that the text declares.
fn ptx_release(text: &str) -> Option<MinorRelease> {
    let (head, _) = text.split_once(".target")?;
    let (major, minor) = match leading_version(head.rsplit_once(".version")?.1)? {
        // Every PTX version before 7.0 is older than CUDA 11.0.
        (..=6, _) => (11, 0),
        // CUDA 12.5 and 12.6 share PTX version 8.5.
        (8, minor @ 6..) => (12, minor.saturating_add(1)),
        (major, minor) => (major.saturating_add(4), minor),
    };
    Some(MinorRelease { major, minor })
}

fn compiler_release(contents: &str) -> Option<MinorRelease> {
    let banners = contents.split("Cuda compilation tools, release ").skip(1);
    banners.filter_map(leading_version).map(|(major, minor)| MinorRelease { major, minor }).max()
}
