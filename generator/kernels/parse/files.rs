//! Tracks the user's source and local headers: their paths, `#include` names and text.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clang::source::SourceLocation;
use clang::{EntityKind, TranslationUnit};

use super::job::{HOST_FOLDER, Job, OURS};
use super::text::{At, Span, words};
use crate::clang::comments::SourceText;
use crate::common::files::BOM;
use crate::kernels::model::{SourceFile, blanked};

#[derive(Default)]
pub struct Files {
    files: Vec<File>,
    /// Each file's index, by every path under which clang has opened it.
    indexes: HashMap<PathBuf, usize>,
    pub host_headers: BTreeSet<String>,
}

pub struct File {
    pub source: SourceFile,
    /// The text with its comments replaced by spaces.
    pub code: String,
    /// The text that clang reads declarations from. Its offsets match those of the original text.
    pub declarations: String,
    comments: SourceText,
    /// The file's path as messages show it.
    shown: String,
}

/// An `#include` of one of the user's files or of a host header: the name, and the file found.
pub type Include = (String, PathBuf);

impl Files {
    pub fn new(source: &Path) -> Result<Self> {
        let mut files = Self::default();
        let name = source.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.absorb(vec![(name, source.to_owned())])?;
        Ok(files)
    }

    /// Adds the included files that are new. Returns whether any had CRLF or a byte order mark.
    /// Both are removed here, so clang's offsets into such a file are wrong until it is parsed
    /// again.
    pub fn absorb(&mut self, includes: Vec<Include>) -> Result<bool> {
        let mut differs = false;
        for (name, found) in includes {
            if found.starts_with(HOST_FOLDER) {
                self.host_headers.insert(name);
                continue;
            }
            let unreadable = || format!("cannot read {}", shown(&found));
            let path = fs::canonicalize(&found).with_context(unreadable)?;
            let known = self.files.iter().position(|file| file.source.path == path);
            let index = known.unwrap_or(self.files.len());
            if known.is_none() {
                let bytes = fs::read(&path).with_context(unreadable)?;
                let saved = String::from_utf8(bytes).map_err(|error| {
                    let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                    let line = valid.split(|byte| *byte == b'\n').count();
                    anyhow!("{}:{line}: not UTF-8; save it as UTF-8", shown(&found))
                })?;
                ensure!(!saved.contains('\0'), "{} is not text; save it as UTF-8", shown(&found));
                let text = saved.trim_start_matches(BOM).replace("\r\n", "\n");
                differs |= text != saved;
                self.indexes.insert(path.clone(), index);
                self.files.push(File::new(path, text, shown(&found)));
            }
            self.indexes.insert(found, index);
            match self.files.iter().position(|file| file.source.names.contains(&name)) {
                None => self.files[index].source.names.push(name),
                Some(other) => ensure!(
                    other == index,
                    "{} and {} are both included as \"{name}\", and NVRTC knows a header only by \
                     that name; rename one, or include it with its folder",
                    self.files[other].shown,
                    self.files[index].shown
                ),
            }
        }
        Ok(differs)
    }

    pub fn iter(&self) -> impl Iterator<Item = &File> {
        self.files.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut File> {
        self.files.iter_mut()
    }

    /// Converts a clang location. Returns `None` for a location outside the user's files.
    pub fn locate(&self, location: SourceLocation) -> Option<At> {
        let at = location.get_expansion_location();
        let path = at.file?.get_path();
        Some(At { file: *self.indexes.get(&path)?, offset: at.offset as usize })
    }

    pub fn code(&self, span: &Span) -> &str {
        self.files[span.file].code.get(span.range.clone()).unwrap_or_default()
    }

    pub fn comment(&self, span: &Span) -> Option<String> {
        self.files[span.file].comments.any_comment(span.range.clone())
    }

    /// Formats the position as `file:line`.
    pub fn place(&self, at: At) -> String {
        let File { shown, code, .. } = &self.files[at.file];
        let before = &code.as_bytes()[..at.offset.min(code.len())];
        format!("{shown}:{}", memchr::memchr_iter(b'\n', before).count() + 1)
    }

    /// The source line, with a `^` below the position.
    pub fn quote(&self, at: At) -> String {
        let text = &self.files[at.file].source.text;
        let (before, after) = text.split_at_checked(at.offset).unwrap_or((text, ""));
        let before = before.rsplit('\n').next().unwrap_or_default().trim_start().replace('\t', " ");
        let after = after.lines().next().unwrap_or_default();
        format!("    {before}{after}\n    {}^", " ".repeat(before.chars().count()))
    }

    pub fn finish(self) -> (Vec<SourceFile>, Vec<String>) {
        let files = self.files.into_iter().map(|file| file.source);
        (files.collect(), self.host_headers.into_iter().collect())
    }
}

impl File {
    fn new(path: PathBuf, text: String, shown: String) -> Self {
        let comments = SourceText::new(text.clone().into_bytes());
        let code = blanked(&text, comments.comment_ranges());
        let source = SourceFile { path, names: Vec::new(), text, host_code: Vec::new() };
        Self { source, code, declarations: String::new(), comments, shown }
    }

    /// Blanks out the host code. Also rewrites each explicit instantiation of a function template
    /// as a specialization, because libclang has no cursor for an explicit instantiation.
    pub fn prepare_declarations(&mut self) {
        self.declarations = self.source.device_code();
        for (at, _) in words(&self.code).filter(|(_, word)| *word == "template") {
            let end = at + "template".len();
            let after =
                self.code[end..].trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
            let is_function = words(after).next().is_some_and(|(start, word)| {
                start == 0 && !["class", "struct", "union"].contains(&word)
            });
            let before = self.code[..at].trim_end();
            let is_other = [".", "->", "::", "extern"].iter().any(|it| before.ends_with(it));
            if is_function && !is_other && self.declarations.get(at..end) == Some("template") {
                self.declarations.replace_range(at..end, "CTK_SHOW");
            }
        }
    }
}

/// What the user's files include, apart from the toolkit and the stub headers.
pub fn includes(unit: &TranslationUnit, job: &Job) -> Vec<Include> {
    let is_users = |path: &Path| {
        !path.starts_with(OURS) && !job.toolkit_dirs.iter().any(|folder| path.starts_with(folder))
    };
    let directives = unit.get_entity().get_children().into_iter();
    let directives = directives.filter(|it| it.get_kind() == EntityKind::InclusionDirective);
    let include = |directive: clang::Entity| {
        let from = directive.get_location()?.get_expansion_location().file?.get_path();
        let found = directive.get_file()?.get_path();
        (is_users(&from) && (is_users(&found) || found.starts_with(HOST_FOLDER)))
            .then_some((directive.get_name()?, found))
    };
    directives.filter_map(include).collect()
}

/// The path for a message: relative to the current folder if it is below that folder.
fn shown(path: &Path) -> String {
    let current = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(current).unwrap_or(path).display().to_string()
}
