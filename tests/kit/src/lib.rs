//! Holds the helpers that the tests share. Any that two test binaries need belongs here.
//!
//! The kit does not depend on the generated crate, so the generator's tests never wait for it.
//! Only [`stages`] joins the generator's stages, so that no test has to follow their signatures.

pub mod annotations;
pub mod c;
pub mod corpus;
pub mod demo;
mod folders;
pub mod oracle;
pub mod package;
pub mod prebuilt;
mod process;
#[cfg(unix)]
pub mod programs;
#[cfg(unix)]
pub mod sandbox;
pub mod stages;
pub mod wheels;

pub use folders::{committed_crate, files, root, scratch, times, tree, write};
pub use process::{Said, cargo, codegen, codegen_in, exits, finish, output};

use ctk_codegen::model::{Release, Target};

/// The target that the tests run on.
pub fn host() -> Target {
    format!("{}-unknown-linux-gnu", std::env::consts::ARCH).parse().unwrap()
}

#[track_caller]
pub fn release(number: &str) -> Release {
    number.parse().unwrap()
}

/// Requires each part, in this order.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let found = rest.split_once(part);
        rest = found.unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{text}")).1;
    }
}
