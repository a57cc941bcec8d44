//! Decides which header files belong to the library, and holds their text.

use std::fs;

use clang::Entity;
use clang::source::{File, SourceLocation};
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::{Job, system_headers};
use crate::clang::comments::SourceText;

/// A byte offset in a header that belongs to the library. Positions from different parses can be
/// compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FilePosition {
    file: usize,
    pub offset: usize,
}

pub struct OwnedHeaders {
    owns: Vec<WildMatch>,
    ids: FxHashMap<(u64, u64, u64), Option<usize>>,
    by_path: FxHashMap<std::path::PathBuf, usize>,
    files: Vec<SourceText>,
}

impl OwnedHeaders {
    pub fn new(job: &Job) -> Self {
        let owns = job.library.headers.owns.iter().map(|pattern| WildMatch::new(pattern)).collect();
        Self { owns, ids: FxHashMap::default(), by_path: FxHashMap::default(), files: Vec::new() }
    }

    /// The position of the entity's name, or `None` if that is not in this library's headers.
    pub fn position(&mut self, entity: Entity) -> Option<FilePosition> {
        self.locate(entity.get_location()?)
    }

    /// The start and the end of the entity.
    pub fn extent(&mut self, entity: Entity) -> Option<(FilePosition, FilePosition)> {
        let range = entity.get_range()?;
        let (start, end) = (self.locate(range.get_start())?, self.locate(range.get_end())?);
        (start.file == end.file && start.offset <= end.offset).then_some((start, end))
    }

    pub fn source(&self, position: FilePosition) -> &SourceText {
        &self.files[position.file]
    }

    /// The comment that documents the entity.
    pub fn comment(&mut self, entity: Entity) -> Option<String> {
        let (start, end) = self.extent(entity)?;
        self.source(start).comment(start.offset..end.offset)
    }

    fn locate(&mut self, location: SourceLocation) -> Option<FilePosition> {
        let at = location.get_expansion_location();
        let file = at.file?;
        let id = file.get_id();
        let index = match self.ids.get(&id) {
            Some(known) => *known,
            None => {
                let index = self.open(file);
                // In-memory files, and files on some file systems, have no unique id to cache them
                // by.
                if id.1 != 0 {
                    self.ids.insert(id, index);
                }
                index
            }
        };
        Some(FilePosition { file: index?, offset: at.offset as usize })
    }

    fn open(&mut self, file: File) -> Option<usize> {
        let path = file.get_path();
        if let Some(known) = self.by_path.get(&path) {
            return Some(*known);
        }
        let name = path.file_name()?.to_str()?;
        let owned = self.owns.is_empty() || self.owns.iter().any(|pattern| pattern.matches(name));
        if !owned || path.starts_with(system_headers::FOLDER) {
            return None;
        }
        self.files.push(SourceText::new(fs::read(&path).ok()?));
        self.by_path.insert(path, self.files.len() - 1);
        Some(self.files.len() - 1)
    }
}
