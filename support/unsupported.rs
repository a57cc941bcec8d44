//! A platform without CUDA, where nothing is ever loaded.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use super::Spec;
use super::search::{Search, Step};

pub(super) const HAS_CUDA: bool = false;
pub(super) const CONDA_FOLDER: Option<&str> = None;
pub(super) const CACHE: (&str, &str) = ("", "");
pub(super) const LIBRARY_FOLDERS: &[&str] = &[];

pub(super) fn is_privileged() -> bool {
    false
}

pub(super) fn at_exit(_handler: extern "C" fn()) {}

pub(super) fn at_fork(_: extern "C" fn(), _: extern "C" fn(), _: extern "C" fn()) {}

pub(super) fn loader_finds(_spec: &Spec) -> bool {
    true
}

pub(super) fn usual_toolkits(_major: u16) -> Vec<PathBuf> {
    Vec::new()
}

pub(super) fn search_system(_search: &mut Search<'_>) -> Step {
    Ok(())
}

pub(super) struct Handle(());

impl Handle {
    pub(super) fn open(_path: &Path) -> Result<Self, String> {
        Err(String::new())
    }

    pub(super) fn already_loaded(_name: &str) -> Option<Self> {
        None
    }

    pub(super) fn symbol(&self, _name: &str) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(super) fn path(&self) -> PathBuf {
        PathBuf::new()
    }
}
