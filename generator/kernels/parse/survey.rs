//! The first parse for NVRTC, which includes function bodies. It finds the user's files, and where
//! their functions are.

use anyhow::Result;
use clang::{EntityKind, Index};

use super::cursors::{self, Span};
use super::files::{self, Files};
use super::job::{Dialect, Input, Job};
use super::unit::{self, Pass};
use crate::clang::{library, stack};
use crate::kernels::model::Architecture;

pub struct Survey {
    pub files: Files,
    /// The function bodies. An `#if` inside a body cannot change any declaration.
    pub(super) bodies: Vec<Span>,
    /// The functions that have neither `__global__` nor `__device__`.
    unmarked: Vec<Span>,
}

impl Survey {
    pub fn new(job: &Job, architecture: Architecture) -> Result<Self> {
        let libclang = library::load()?;
        stack::map(&[architecture], |&it| Self::parse(&libclang.index(), job, it))?.remove(0)
    }

    /// For nvcc, which finds the files itself.
    pub fn of_files(files: Files) -> Self {
        Self { files, bodies: Vec::new(), unmarked: Vec::new() }
    }

    /// Whether nvcc would take the line for host code. `name` is the file's name in an `#include`.
    pub fn is_in_host_function(&self, name: &str, line: usize) -> bool {
        let file = self.files.iter().position(|it| it.source.names.iter().any(|it| it == name));
        let mut functions = self.unmarked.iter().filter(|span| Some(span.file) == file);
        functions.any(|span| {
            (self.files.line(span.start())..=self.files.line(span.end())).contains(&line)
        })
    }

    fn parse(index: &Index, job: &Job, architecture: Architecture) -> Result<Self> {
        let (mut files, input) = (Files::new(job)?, Input::Source(architecture, Dialect::Nvrtc));
        // clang reads a file that is new to us from the disk. If normalizing has changed its text,
        // then clang's offsets are wrong, and the parse must be repeated.
        let is_as_saved = |file: &files::File| {
            std::fs::read(&file.source.path).is_ok_and(|it| it == file.source.text.as_bytes())
        };
        let unit = loop {
            let (unit, known) =
                (unit::parse(index, job, &files, input, Pass::Survey)?, files.iter().count());
            files.add_includes(files::includes(&unit, job))?;
            if files.iter().skip(known).all(is_as_saved) {
                break unit;
            }
        };
        let (mut bodies, mut unmarked) = (Vec::new(), Vec::new());
        for (entity, _) in cursors::declarations(&unit, &files) {
            for function in cursors::functions(entity) {
                let body = function.get_children().pop();
                let body = body.filter(|last| last.get_kind() == EntityKind::CompoundStmt);
                bodies.extend(body.and_then(|body| Span::of(body, &files)));
                unmarked.extend(
                    Span::of(function, &files).filter(|_| !cursors::is_for_device(function)),
                );
            }
        }
        Ok(Self { files, bodies, unmarked })
    }
}
