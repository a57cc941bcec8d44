//! Stubs for an operating system without CUDA, where nothing is ever loaded.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

pub(crate) const HAS_CUDA: bool = false;
pub(crate) const CONDA_FOLDER: Option<&str> = None;
pub(crate) const CACHE_VARIABLE: &str = "";
pub(crate) const CACHE_UNDER_HOME: &str = "";
pub(crate) const LIBRARY_FOLDERS: &[&str] = &[];

pub(crate) fn is_privileged() -> bool {
    false
}

pub(crate) struct Handle(());

impl Handle {
    pub(crate) fn open(_path: &Path) -> Result<Self, String> {
        Err(String::new())
    }

    pub(crate) fn already_loaded(_name: &str) -> Option<Self> {
        None
    }

    pub(crate) fn by_name(_name: &str, _system32_only: bool) -> Result<Self, String> {
        Err(String::new())
    }

    pub(crate) fn symbol(&self, _name: &str) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(crate) fn path(&self) -> PathBuf {
        PathBuf::new()
    }
}
