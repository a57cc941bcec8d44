//! Has Cargo fetch public crates with CUDA sources, which the tests read.

use std::fs::{self, File};
use std::path::PathBuf;
use std::{env, io};

use crate::{cargo, files, output, scratch};

pub const CANDLE: &str = "candle-kernels-0.11.1";
pub const MISTRAL_CORE: &str = "mistralrs-core-0.8.1";
pub const MISTRAL_QUANT: &str = "mistralrs-quant-0.8.1";
pub const MISTRAL_ATTENTION: &str = "mistralrs-paged-attn-0.8.1";
pub const TRACT: &str = "tract-cuda-0.23.10";

/// The folder of a crate, such as [`CANDLE`]. `cargo info` unpacks it without its dependencies.
pub fn folder(package: &str) -> PathBuf {
    let home = env::var_os("CARGO_HOME")
        .map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let find = || -> io::Result<_> {
        let registries = fs::read_dir(home.join("registry/src"))?.flatten();
        Ok(registries.map(|it| it.path().join(package)).find(|it| it.join(".cargo-ok").exists()))
    };
    let work = scratch("corpus");
    let lock = File::create(work.join("lock")).unwrap();
    lock.lock().unwrap();
    if !matches!(find(), Ok(Some(_))) {
        let (name, version) = package.rsplit_once('-').unwrap();
        output(cargo(&work, &work).args(["info", &format!("{name}@{version}")]));
    }
    find().unwrap().unwrap()
}

/// The crate's `.cu` files, in order of path.
pub fn sources(package: &str) -> Vec<PathBuf> {
    let mut sources = files(&folder(package));
    sources.retain(|path| path.extension().is_some_and(|it| it == "cu"));
    sources.sort();
    sources
}
