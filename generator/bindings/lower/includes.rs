//! Describes where the generated crate looks for the headers of a compiler library, such as NVRTC.

use serde::Serialize;

use crate::project::manifest::{Bundled, Load, Manifest};

/// The template's values for `Includes` in `support/library.rs`.
#[derive(Serialize)]
pub struct Includes<'a> {
    files: &'a [String],
    folders: &'a [String],
    wheel_folders: &'a [String],
    release: String,
    bundled: String,
    hint: String,
}

pub fn of<'a>(manifest: &Manifest, load: &'a Load, major: u16) -> Option<Includes<'a>> {
    let includes = load.includes.as_ref()?;
    let (header, name) = &includes.release;
    let bundled = includes.bundled.as_ref().map(|Bundled { function, files, folders }| {
        format!(
            "Some(BundledHeaders {{ function: {function:?}, files: &{files:?}, folders: &{folders:?} }})"
        )
    });
    let pip = includes.extras.get(&major).map(|extras| {
        let wheels = format!("{}[{}]=={major}.N.*", manifest.toolkit.wheel, extras.join(","));
        format!(", or run `pip install \"{wheels}\"` with its minor release for N")
    });
    Some(Includes {
        files: &includes.files,
        folders: &includes.folders,
        wheel_folders: includes.wheel_folders.get(&major).map_or(&[], Vec::as_slice),
        release: format!("{:?}", (header, format!("#define {name} "))),
        bundled: bundled.unwrap_or_else(|| "None".to_owned()),
        hint: format!(
            "Install the headers of the library's own release: set CUDA_HOME to such a toolkit{}.",
            pip.unwrap_or_default()
        ),
    })
}
