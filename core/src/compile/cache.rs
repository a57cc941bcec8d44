//! Keeps compiled images on disk, one file each.
//!
//! A file is a list of fields, each after its length, and then a hash of them all. It appears whole,
//! by a rename, so writers need no lock. One that is damaged, or of another format, is a miss.

use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, process};

use super::includes::{Seen, hash};
use super::job::{Image, Job};

const FORMAT: &str = "ctk-core cache 2";
const EXTENSION: &str = "ctk-image";
const MOST_BYTES: u64 = 1 << 30;

pub(super) fn usual_folder() -> Option<PathBuf> {
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let users = absolute(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
    let users = users.or_else(|| Some(absolute("HOME")?.join(".cache")));
    absolute("CTK_CORE_CACHE").or(users.map(|folder| folder.join("ctk-core")))
}

pub(super) struct Entry<'a> {
    folder: &'a Path,
    file: PathBuf,
    /// The whole job, so that two with one hash are still told apart.
    key: Vec<u8>,
    expressions: &'a [String],
}

impl<'a> Entry<'a> {
    pub(super) fn new(folder: &'a Path, compiler: &str, job: &Job<'a>) -> Self {
        let mut headers = Vec::new();
        for (name, text) in &job.headers {
            put(&mut headers, name.as_bytes());
            put(&mut headers, text.as_bytes());
        }
        let texts = join(&[FORMAT, compiler, job.name, job.source]);
        let key = join(&[&texts[..], &headers, &join(&job.options), &join(job.expressions)]);
        let file = folder.join(format!("{:016x}.{EXTENSION}", hash(&key)));
        Self { folder, file, key, expressions: job.expressions }
    }

    pub(super) fn read(&self) -> Option<Image> {
        let bytes = fs::read(&self.file).ok()?;
        let (fields, sum) = bytes.split_last_chunk()?;
        let rest = &mut &*fields;
        let (key, mut files, mut names) = (take(rest)?, take(rest)?, take(rest)?);
        let (log, code) = (take(rest)?, take(rest)?);
        if key != self.key || u64::from_le_bytes(*sum) != hash(&fields[key.len()..]) {
            return None;
        }
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        while let Some(path) = take(&mut files) {
            if !(Seen { path: text(path), state: text(take(&mut files)?) }).is_unchanged() {
                return None;
            }
        }
        let mut symbols = Vec::new();
        for expression in self.expressions {
            symbols.push((expression.clone(), text(take(&mut names)?)));
        }
        Some(Image { code: code.to_vec(), symbols, log: text(log) })
    }

    pub(super) fn write(&self, seen: &[Seen], image: &Image) -> io::Result<()> {
        let (mut files, mut symbols) = (Vec::new(), Vec::new());
        for file in seen {
            put(&mut files, file.path.as_bytes());
            put(&mut files, file.state.as_bytes());
        }
        for (_, symbol) in &image.symbols {
            put(&mut symbols, symbol.as_bytes());
        }
        let mut bytes = join(&[&self.key[..], &files, &symbols, image.log.as_bytes(), &image.code]);
        // The key is compared as it is.
        bytes.extend_from_slice(&hash(&bytes[self.key.len()..]).to_le_bytes());

        fs::create_dir_all(self.folder)?;
        let unique = RandomState::new().hash_one(process::id());
        let unfinished = self.folder.join(format!("unfinished-{unique:016x}.{EXTENSION}"));
        let written = File::create_new(&unfinished)?.write_all(&bytes);
        if let Err(error) = written.and_then(|()| fs::rename(&unfinished, &self.file)) {
            return fs::remove_file(&unfinished).and(Err(error));
        }
        self.trim()
    }

    /// Removes our oldest files, and no others, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let mut newest_first = BinaryHeap::new();
        for entry in fs::read_dir(self.folder)? {
            let Ok(entry) = entry else { continue };
            let path = entry.path();
            if path.extension() == Some(EXTENSION.as_ref())
                && let Ok(file) = path.metadata()
            {
                newest_first.push((file.modified()?, file.len(), path));
            }
        }
        let mut kept = 0;
        while let Some((_, size, path)) = newest_first.pop() {
            kept += size;
            if kept > MOST_BYTES {
                fs::remove_file(&path)?;
            }
        }
        Ok(())
    }
}

fn join(fields: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        put(&mut bytes, field.as_ref());
    }
    bytes
}

fn put(bytes: &mut Vec<u8>, field: &[u8]) {
    bytes.extend_from_slice(&(field.len() as u64).to_le_bytes());
    bytes.extend_from_slice(field);
}

/// Removes the first field, unless it is cut off.
fn take<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    *bytes = rest;
    Some(field)
}
