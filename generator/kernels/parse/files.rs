//! Tracks the user's source and headers: their paths, `#include` names, text and comments.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clang::source::SourceLocation;
use clang::{EntityKind, TranslationUnit};

use super::job::{Job, OURS};
use super::preprocessed::{Expanded, Position};
use super::text::{At, Span, blanked};
use crate::clang::comments::SourceText;
use crate::kernels::inputs;
use crate::kernels::model::{Preprocessed, SourceFile};

/// The name under which clang gets nvcc's preprocessed text.
pub const EXPANDED_FILE: &str = "/ctk-codegen/expanded.h";

#[derive(Clone, Default)]
pub struct Files {
    files: Vec<File>,
    /// Each file's index, by its canonical path and by every path under which it was found.
    indexes: HashMap<PathBuf, usize>,
    /// The names of the toolkit's headers that these files include.
    pub toolkit_headers: BTreeSet<String>,
    /// The text that clang reads in place of the files, if nvcc has preprocessed them.
    pub(super) expanded: Option<Arc<Expanded>>,
    current_dir: PathBuf,
}

#[derive(Clone)]
pub struct File {
    pub source: SourceFile,
    /// The text with its comments replaced by spaces.
    pub code: String,
    comments: Arc<SourceText>,
    lines: Vec<Range<usize>>,
    /// The file's path as messages show it.
    pub shown: String,
}

/// An `#include` in one of the user's files: the name, and the file if it is the user's too.
pub type Include = (String, Option<PathBuf>);

impl Files {
    pub fn new(job: &Job) -> Result<Self> {
        let mut files = Self { current_dir: job.request.current_dir.to_owned(), ..Self::default() };
        let name = job.source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.add_includes(vec![(name, Some(job.source.to_owned()))])?;
        Ok(files)
    }

    /// Adds the user's files that went into nvcc's text.
    pub fn add_preprocessed(&mut self, source: &Preprocessed) -> Result<()> {
        Expanded::new(source).files.into_iter().try_for_each(|path| self.add(path).map(drop))
    }

    /// Returns whether any of the included files is new.
    pub(super) fn add_includes(&mut self, includes: Vec<Include>) -> Result<bool> {
        let before = self.files.len();
        for (name, found) in includes {
            let Some(found) = found else {
                self.toolkit_headers.insert(name);
                continue;
            };
            let index = self.add(found)?;
            match self.files.iter().position(|file| file.source.names.contains(&name)) {
                None => self.files[index].source.names.push(name),
                Some(other) => ensure!(
                    other == index,
                    "{} and {} are both included as \"{name}\", and NVRTC knows a header only by \
                     that name; use --compiler nvcc, or include one of them with its folder",
                    self.files[other].shown,
                    self.files[index].shown
                ),
            }
        }
        Ok(self.files.len() > before)
    }

    fn add(&mut self, path: PathBuf) -> Result<usize> {
        let shown = path.strip_prefix(&self.current_dir).unwrap_or(&path).display().to_string();
        let unreadable = || format!("cannot read {shown}");
        let real = fs::canonicalize(&path).with_context(unreadable)?;
        let index = *self.indexes.entry(real).or_insert(self.files.len());
        if index == self.files.len() {
            let bytes = inputs::normalized(&fs::read(&path).with_context(unreadable)?);
            ensure!(!bytes.contains(&0), "{shown} is not text; save it as UTF-8");
            self.files.push(File::new(path.clone(), bytes, shown));
        }
        self.indexes.insert(path, index);
        Ok(index)
    }

    pub fn iter(&self) -> impl Iterator<Item = &File> {
        self.files.iter()
    }

    /// Converts a clang location. Returns `None` for a location outside the user's files.
    pub(super) fn locate(&self, location: SourceLocation) -> Option<At> {
        self.locate_with(location, File::offset_from_start)
    }

    /// Like [`Self::locate`], for the end of a declaration.
    pub(super) fn locate_end(&self, location: SourceLocation) -> Option<At> {
        self.locate_with(location, File::offset_from_end)
    }

    fn locate_with(
        &self,
        location: SourceLocation,
        trace: fn(&File, &Position) -> usize,
    ) -> Option<At> {
        let at = location.get_expansion_location();
        let (path, offset) = (at.file?.get_path(), at.offset as usize);
        let Some(expanded) = &self.expanded else {
            return Some(At { file: *self.indexes.get(&path)?, offset });
        };
        let position = expanded.position(offset).filter(|_| path == Path::new(EXPANDED_FILE))?;
        let file = *self.indexes.get(position.file)?;
        Some(At { file, offset: trace(&self.files[file], &position) })
    }

    pub(super) fn comment(&self, span: &Span) -> Option<String> {
        self.files[span.file].comments.any_comment(span.range.clone())
    }

    /// The line of the position, counted from 1.
    pub(super) fn line(&self, at: At) -> usize {
        self.files[at.file].lines.partition_point(|line| line.start <= at.offset)
    }

    /// Formats the position as `file:line`.
    pub(super) fn place(&self, at: At) -> String {
        format!("{}:{}", self.files[at.file].shown, self.line(at))
    }

    pub fn sources(&self) -> Vec<SourceFile> {
        self.files.iter().map(|file| file.source.clone()).collect()
    }
}

impl File {
    fn new(path: PathBuf, bytes: Vec<u8>, shown: String) -> Self {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let comments = Arc::new(SourceText::new(text.clone().into_bytes()));
        let code = blanked(&text, comments.comment_ranges());
        let ends = memchr::memchr_iter(b'\n', code.as_bytes()).chain([code.len()]);
        let lines =
            ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect();
        let source = SourceFile { path, names: Vec::new(), bytes, text };
        Self { source, code, comments, lines, shown }
    }

    /// The first line that has a byte that is not UTF-8 outside a comment.
    pub fn first_undecodable_line(&self) -> Option<usize> {
        let is_lossy = self.source.bytes != self.source.text.as_bytes();
        let index = self.code.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        index.filter(|_| is_lossy).map(|index| index + 1)
    }

    /// The offset that has as many visible characters before it on its line as the position has.
    fn offset_from_start(&self, position: &Position) -> usize {
        let (line, mut offsets) = self.visible(position.line);
        offsets.nth(count_visible(position.before)).unwrap_or(line.end)
    }

    /// The offset that has as many visible characters after it on its line as the position has.
    fn offset_from_end(&self, position: &Position) -> usize {
        let (line, mut offsets) = self.visible(position.line);
        offsets.nth_back(count_visible(position.after)).map_or(line.start, |offset| offset + 1)
    }

    /// A line's range, and the offset of each byte in it that is neither a space nor in a comment.
    fn visible(&self, line: usize) -> (Range<usize>, impl DoubleEndedIterator<Item = usize>) {
        let line = self.lines.get(line).cloned().unwrap_or_default();
        (line.clone(), line.filter(|offset| !self.code.as_bytes()[*offset].is_ascii_whitespace()))
    }
}

fn count_visible(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// What the user's files include, apart from our stub headers.
pub fn includes(unit: &TranslationUnit, job: &Job) -> Vec<Include> {
    let is_toolkits = |path: &Path| job.toolkit_dirs.iter().any(|folder| path.starts_with(folder));
    let directives = unit.get_entity().get_children().into_iter();
    let directives = directives.filter(|it| it.get_kind() == EntityKind::InclusionDirective);
    let include = |directive: clang::Entity| {
        let from = directive.get_location()?.get_expansion_location().file?.get_path();
        let found = directive.get_file()?.get_path();
        let is_listed = !from.starts_with(OURS) && !is_toolkits(&from) && !found.starts_with(OURS);
        is_listed.then_some((directive.get_name()?, Some(found).filter(|it| !is_toolkits(it))))
    };
    directives.filter_map(include).collect()
}
