//! What differs between operating systems: how to open a shared library, and where toolkits keep
//! their libraries.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) mod glibc;
#[cfg(target_os = "linux")]
pub(super) mod ld_cache;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod platform;

pub(super) use platform::*;
