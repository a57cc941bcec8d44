//! Keeps the results of long compiles, and reports progress while one runs.
//!
//! Each result is a zip file, whose checksums detect damage. A cache that cannot be read or written
//! is no error.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::common::{digest, progress};

/// A compile that takes less is not worth a file.
const KEPT_FROM: Duration = Duration::from_millis(500);
const REPORTED_FROM: Duration = Duration::from_secs(3);
const REPORTED_EVERY: Duration = Duration::from_secs(30);
/// Beyond this size, the oldest results are deleted.
const MAX_BYTES: u64 = 1 << 30;

/// What a compiler wrote, by name.
#[derive(Default)]
pub struct Outputs(BTreeMap<String, Vec<u8>>);

pub struct ResultCache(pub PathBuf);

impl Outputs {
    pub fn bytes(&mut self, name: &str) -> Vec<u8> {
        self.0.remove(name).unwrap_or_default()
    }

    pub fn text(&mut self, name: &str) -> String {
        String::from_utf8_lossy(&self.bytes(name)).into_owned()
    }
}

impl<'a> FromIterator<(&'a str, Vec<u8>)> for Outputs {
    fn from_iter<I: IntoIterator<Item = (&'a str, Vec<u8>)>>(outputs: I) -> Self {
        Self(outputs.into_iter().map(|(name, bytes)| (name.to_owned(), bytes)).collect())
    }
}

impl ResultCache {
    /// `inputs` must hold everything that the result depends on. `what` is for the progress report.
    pub(super) fn get_or_compile<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a str>,
        what: &str,
        mut compile: impl FnMut() -> Result<Outputs>,
    ) -> Result<Outputs> {
        let name = format!("{}.zip", digest::sha256_of_parts(inputs));
        if let Ok(outputs) = self.read(&name) {
            return Ok(outputs);
        }
        let start = Instant::now();
        let outputs = with_progress(what, &mut compile)?;
        if start.elapsed() >= KEPT_FROM {
            let _ = self.write(&name, &outputs).and_then(|()| self.prune());
        }
        Ok(outputs)
    }

    fn read(&self, name: &str) -> Result<Outputs> {
        let mut archive = ZipArchive::new(File::open(self.0.join(name))?)?;
        let mut outputs = Outputs::default();
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            entry.read_to_end(outputs.0.entry(entry.name()?.to_string()).or_default())?;
        }
        Ok(outputs)
    }

    fn write(&self, name: &str, outputs: &Outputs) -> Result<()> {
        fs::create_dir_all(&self.0)?;
        let mut archive = ZipWriter::new(tempfile::NamedTempFile::new_in(&self.0)?);
        for (name, bytes) in &outputs.0 {
            archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
            archive.write_all(bytes)?;
        }
        archive.finish()?.persist(self.0.join(name))?;
        Ok(())
    }

    fn prune(&self) -> Result<()> {
        let mut files = Vec::new();
        for file in fs::read_dir(&self.0)? {
            let (metadata, path) = file.and_then(|file| Ok((file.metadata()?, file.path())))?;
            files.push((metadata.modified()?, metadata.len(), path));
        }
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files.into_iter().rev() {
            total += bytes;
            if total > MAX_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn with_progress(what: &str, work: &mut dyn FnMut() -> Result<Outputs>) -> Result<Outputs> {
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (start, mut pause) = (Instant::now(), REPORTED_FROM);
            while done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                progress::step(format_args!("Compiling {what} ({} s)", start.elapsed().as_secs()));
                pause = REPORTED_EVERY;
            }
        });
        // Dropping this ends the reporting thread, also in a panic.
        let _working = working;
        work()
    })
}
