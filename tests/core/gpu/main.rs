//! Tests the bindings on a real GPU. The files in `cases/` are compiled once for each release
//! module.
//!
//! `scripts/gpu-test` runs it, and docs/internals/checks.md describes it.

#![allow(clippy::duplicate_mod)]

mod common;
mod fake_driver;
mod newer;
mod owners;
mod reference;

/// What `cases` needs to know of its release.
macro_rules! release {
    ($module:ident, $version:literal) => {
        use ctk_bindings::$module as cuda;

        const DRIVER_SNAPSHOT: &str =
            include_str!(concat!("../../../generated/api/", $version, "/driver.txt"));
        const NVML_SNAPSHOT: &str =
            include_str!(concat!("../../../generated/api/", $version, "/nvml.txt"));
    };
}

#[path = "."]
mod v12_9 {
    release!(v12_9, "12.9.1");
    pub mod cases;
    #[path = "cuda12.rs"]
    mod major;
}

#[path = "."]
mod v13_0 {
    release!(v13_0, "13.0.2");
    pub mod cases;
    #[path = "cuda13.rs"]
    mod major;
}

#[path = "."]
mod v13_1 {
    release!(v13_1, "13.1.1");
    pub mod cases;
    #[path = "cuda13.rs"]
    mod major;
}

#[path = "."]
mod v13_2 {
    release!(v13_2, "13.2.2");
    pub mod cases;
    #[path = "cuda13.rs"]
    mod major;
}

#[path = "."]
mod v13_3 {
    release!(v13_3, "13.3.0");
    pub mod cases;
    #[path = "cuda13.rs"]
    mod major;
}

#[path = "."]
mod v13_4 {
    release!(v13_4, "13.4.1");
    pub mod cases;
    #[path = "cuda13.rs"]
    mod major;
}

#[path = "."]
mod v13_5 {
    release!(v13_5, "13.5.1");
    pub mod cases;
    #[path = "cuda13.rs"]
    mod major;
}
