//! Finds and loads libclang once for the process, and makes it usable from any thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use anyhow::{Result, anyhow};
use clang::{Clang, Index};
use clang_sys::SharedLibrary;

const VARIABLE: &str = "LIBCLANG_PATH";

const INSTALL: &str = if cfg!(windows) {
    "winget install LLVM.LLVM"
} else if cfg!(target_os = "macos") {
    "xcode-select --install"
} else {
    "sudo apt-get install libclang1 (Debian, Ubuntu) or sudo dnf install clang-libs (Fedora)"
};

pub struct Libclang {
    clang: Clang,
    library: Arc<SharedLibrary>,
}

// SAFETY: `Clang` holds no data. It is tied to a thread only because clang-sys keeps the loaded
// library in a thread-local, which `index` sets. Separate indexes may be used in parallel.
unsafe impl Send for Libclang {}
unsafe impl Sync for Libclang {}

impl Libclang {
    /// An index for use on this thread.
    pub fn index(&self) -> Index<'_> {
        clang_sys::set_library(Some(self.library.clone()));
        Index::new(&self.clang, false, false)
    }
}

/// Loads libclang on the first call. A failure is cached too, since the `clang` crate allows only
/// one attempt.
pub fn load() -> Result<&'static Libclang> {
    static LOADED: OnceLock<Result<Libclang, String>> = OnceLock::new();
    LOADED.get_or_init(open).as_ref().map_err(|message| anyhow!("{message}"))
}

fn open() -> Result<Libclang, String> {
    let chosen = env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let advice =
        format!("install it with `{INSTALL}`, or set {VARIABLE} to the file or its folder");
    let found = match &chosen {
        Some(path) if path.is_file() => Some(path.clone()),
        Some(folder) => Some(newest_in([folder.clone()]).ok_or_else(|| {
            format!("no libclang at {}, where {VARIABLE} points; {advice}", folder.display())
        })?),
        None => newest_in(usual_folders()),
    };
    // clang-sys accepts a path only through the environment variable. Without one it does its own
    // search, which is thorough but takes longer than parsing a toolkit.
    match found.and_then(|path| std::path::absolute(path).ok()) {
        Some(path) => unsafe { env::set_var(VARIABLE, path) },
        None => unsafe { env::remove_var(VARIABLE) },
    }
    // By default libclang parses on a thread that it spawns, which has no alternate signal stack
    // for our stack overflow handler.
    unsafe {
        env::set_var("LIBCLANG_NOTHREADS", "1");
        env::set_var("LIBCLANG_DISABLE_CRASH_RECOVERY", "1");
    }
    let failed = |cause: &str| format!("cannot load libclang: {cause}\n{advice}");
    let clang = Clang::new().map_err(|cause| match cause.starts_with("couldn't find") {
        true => failed("no libclang is installed"),
        false => failed(&cause),
    })?;
    let library = clang_sys::get_library()
        .ok_or_else(|| failed("clang-sys has no handle to the loaded library"))?;
    if !clang_sys::clang_Cursor_isAnonymousRecordDecl::is_loaded() {
        return Err(failed(&format!(
            "{} is too old, or is not libclang",
            library.path().display()
        )));
    }
    // The first index registers LLVM's targets, which two threads must not do at once.
    drop(Index::new(&clang, false, false));
    super::stack::report_crashes();
    Ok(Libclang { clang, library })
}

fn usual_folders() -> Vec<PathBuf> {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let conda = env::var_os("CONDA_PREFIX").filter(|prefix| !prefix.is_empty());
    let conda = conda.map(|prefix| Path::new(&prefix).join("lib"));
    let system = [&multiarch, "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from);
    system.into_iter().chain(conda).collect()
}

fn newest_in(folders: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    folders
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten())
        .filter_map(|entry| Some((version(entry.file_name().to_str()?)?, entry.path())))
        .filter(|(_, path)| path.is_file())
        .max()
        .map(|(_, path)| path)
}

/// The version in a libclang's file name, or 0 if the name has none. `None` for any other file.
fn version(file: &str) -> Option<u32> {
    let rest = file.strip_prefix("libclang")?;
    let unnumbered = rest.trim_start_matches(|c: char| c == '-' || c.is_ascii_digit());
    if ![".so", ".dylib", ".dll"].iter().any(|ending| unnumbered.starts_with(ending)) {
        return None;
    }
    Some(rest.split(|c: char| !c.is_ascii_digit()).find_map(|part| part.parse().ok()).unwrap_or(0))
}
