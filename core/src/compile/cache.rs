//! Keeps compiled images on disk, one file each.
//!
//! A file is a list of fields, each after its length, and then a hash of them all. It appears whole,
//! by a rename, so writers need no lock. One that is damaged, or of another format, is a miss.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, iter, process};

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
        let headers = join(job.headers.iter().flat_map(|&(name, text)| [name, text]));
        let texts = join([FORMAT, compiler, job.name, job.source]);
        let key = join([texts, headers, join(&job.options), join(job.expressions)]);
        let file = folder.join(format!("{:016x}.{EXTENSION}", hash(&key)));
        Self { folder, file, key, expressions: job.expressions }
    }

    pub(super) fn read(&self) -> Option<Image> {
        let bytes = fs::read(&self.file).ok()?;
        let (fields, sum) = bytes.split_last_chunk()?;
        let [key, files, symbols, log, code] = split(fields).collect::<Vec<_>>()[..] else {
            return None;
        };
        if key != self.key || u64::from_le_bytes(*sum) != hash(&fields[key.len()..]) {
            return None;
        }
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let mut files = split(files).map(text);
        let mut seen = iter::from_fn(|| Some(Seen { path: files.next()?, state: files.next()? }));
        let symbols = self.expressions.iter().cloned().zip(split(symbols).map(text)).collect();
        seen.all(|it| it.is_unchanged()).then(|| Image {
            code: code.to_vec(),
            symbols,
            log: text(log),
        })
    }

    pub(super) fn write(&self, files: &[Seen], image: &Image) -> io::Result<()> {
        let files = join(files.iter().flat_map(|it| [&it.path, &it.state]));
        let symbols = join(image.symbols.iter().map(|(_, symbol)| symbol));
        let mut bytes = join([&self.key[..], &files, &symbols, image.log.as_bytes(), &image.code]);
        // The key is compared as it is.
        bytes.extend(hash(&bytes[self.key.len()..]).to_le_bytes());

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
        let mut files = Vec::new();
        for path in fs::read_dir(self.folder)?.flatten().map(|entry| entry.path()) {
            if let (Some(EXTENSION), Ok(it)) =
                (path.extension().and_then(|it| it.to_str()), path.metadata())
            {
                files.push((it.modified()?, it.len(), path));
            }
        }
        files.sort();
        let mut kept = 0;
        for (_, size, path) in files.iter().rev() {
            kept += size;
            if kept > MOST_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn join(fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        bytes.extend((field.as_ref().len() as u64).to_le_bytes());
        bytes.extend_from_slice(field.as_ref());
    }
    bytes
}

/// Stops at a field that is cut off.
fn split(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let field;
        (field, bytes) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        Some(field)
    })
}
