//! Finds the repository's folders, and reads and writes trees of files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use walkdir::WalkDir;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub fn committed_crate() -> PathBuf {
    root().join("generated/ctk-bindings")
}

/// Such as `target/debug`, in whose `deps` the running test lies.
pub(crate) fn profile_folder() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// A folder in `target/tmp`. It lasts from run to run, so that what was built or downloaded into it
/// is there the next time.
pub fn scratch(name: &str) -> PathBuf {
    let folder = profile_folder().with_file_name("tmp").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Makes the file's folder too. A file that already has the contents is left alone, so that Cargo
/// sees no change.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    if fs::read(path).ok().as_deref() != Some(contents.as_ref()) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
}

/// Every file below the folder, in order of name.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| !path.is_dir()).collect()
}

/// The text of each file below the folder, by its path from there.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entry = |path: PathBuf| {
        (path.strip_prefix(folder).unwrap().to_owned(), fs::read_to_string(&path).unwrap())
    };
    files(folder).into_iter().map(entry).collect()
}

/// When each file below the folder was last written.
pub fn times(folder: &Path) -> Vec<SystemTime> {
    files(folder).iter().map(|path| path.metadata().unwrap().modified().unwrap()).collect()
}
