//! Walks the second parse, and collects the library's items with every type that they reach.

use anyhow::Result;
use clang::{Entity, EntityKind, TranslationUnit};
use rustc_hash::FxHashMap;

use super::functions::Declared;
use super::names::{self, Names};
use super::probes::Probes;
use super::sources::Sources;
use super::survey::Survey;
use super::unit::FailedLines;
use super::{Job, Parsed};
use crate::clang::size_limits::SizeLimits;
use crate::clang::skip::{OrSkip, SkipReason};
use crate::model::Item;
use crate::project::manifest::DocSource;

pub const INTERNAL: &str = "internal name";

pub struct Reader<'a, 'tu> {
    pub job: &'a Job<'a>,
    pub sources: &'a mut Sources,
    pub survey: &'a Survey,
    pub names: Names<'tu>,
    pub size_limits: SizeLimits<'tu>,
    pub parsed: Parsed,
    /// The name of every type met so far, by canonical declaration.
    pub met: FxHashMap<Entity<'tu>, String>,
    /// Those not yet read. A queue keeps a long chain of types from exhausting the stack.
    pub pending: Vec<(String, Entity<'tu>)>,
    /// Each enumerator's value, and the name of its enum if that has one.
    pub enumerators: FxHashMap<String, (i128, Option<String>)>,
    /// By symbol.
    pub functions: FxHashMap<String, Declared>,
}

impl<'a, 'tu> Reader<'a, 'tu> {
    pub fn new(job: &'a Job, sources: &'a mut Sources, survey: &'a Survey) -> Self {
        Self {
            job,
            sources,
            survey,
            names: Names::default(),
            size_limits: SizeLimits::default(),
            parsed: Parsed::default(),
            met: FxHashMap::default(),
            pending: Vec::new(),
            enumerators: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    pub fn read(
        mut self,
        unit: &'tu TranslationUnit,
        probes: &Probes,
        failed_lines: &FailedLines,
    ) -> Result<Parsed> {
        let (probed, declarations): (Vec<Entity>, Vec<Entity>) = unit
            .get_entity()
            .get_children()
            .into_iter()
            .partition(|entity| Probes::is_probe(*entity));
        self.names = Names::new(&declarations, self.survey.macros.keys());
        let mut previous_function = None;
        for &entity in &declarations {
            if self.sources.place(entity).is_some() {
                self.declaration(entity, &mut previous_function);
                self.drain();
            }
        }
        let answers = probes.answers(self.job.name, &probed, failed_lines)?;
        let aliases = self.macros(&answers, &declarations);
        self.drain();
        self.name_functions(&aliases);
        Ok(self.parsed)
    }

    fn declaration(&mut self, entity: Entity<'tu>, previous_function: &mut Option<Entity<'tu>>) {
        use EntityKind::*;
        let name = match entity.get_kind() {
            StructDecl | UnionDecl | EnumDecl => self.names.of(entity),
            _ => entity.get_name(),
        };
        match (entity.get_kind(), name) {
            (FunctionDecl, Some(name)) => {
                self.function(name, entity, previous_function.replace(entity))
            }
            (EnumDecl, None) => self.nameless_enum(entity),
            (_, None) => {}
            (_, Some(name)) if names::is_internal(&name) => self.list_as_skipped(name, INTERNAL),
            (VarDecl, Some(name)) => {
                let item = self.variable(&name, entity);
                self.document(&name, entity);
                self.define(name, item);
            }
            // The handle stands for a struct that is only ever pointed to.
            (StructDecl | UnionDecl, _) if self.names.handle_of(entity).is_some() => {}
            (StructDecl | UnionDecl | EnumDecl, Some(name)) => drop(self.meet(entity, name)),
            (TypedefDecl, Some(name)) => drop(self.typedef_name(entity, name)),
            _ => {}
        }
    }

    /// Notes that a type is needed, and returns the name that it goes by.
    pub fn meet(&mut self, declaration: Entity<'tu>, name: String) -> String {
        let known = self.met.entry(declaration.get_canonical_entity()).or_insert_with(|| {
            let name = self.names.claim(declaration, name);
            self.pending.push((name.clone(), declaration));
            name
        });
        known.clone()
    }

    fn drain(&mut self) {
        while let Some((name, declaration)) = self.pending.pop() {
            let entity = declaration.get_definition().unwrap_or(declaration);
            let item = match entity.get_kind() {
                EntityKind::TypedefDecl => self.typedef(&name, entity),
                EntityKind::EnumDecl => self.enumeration(&name, entity),
                _ => self.record(&name, entity),
            };
            if self.sources.place(entity).is_none() {
                self.parsed.borrowed.insert(name.clone());
            }
            if let Some(typedef) = self.names.typedef_of(entity) {
                self.document(&name, typedef);
            }
            self.document(&name, entity);
            self.define(name, item);
        }
    }

    pub fn define(&mut self, name: String, item: OrSkip<Item>) {
        let item = item.unwrap_or_else(|SkipReason(reason)| Item::Skipped { reason });
        self.parsed.items.insert(name, item);
    }

    /// Lists a name as skipped, unless something else has it.
    pub fn list_as_skipped(&mut self, name: String, reason: &str) {
        self.parsed
            .items
            .entry(name)
            .or_insert_with(|| Item::Skipped { reason: reason.to_owned() });
    }

    pub fn document(&mut self, key: &str, entity: Entity) {
        if self.job.doc_source == DocSource::Header
            && let Some(comment) = self.sources.comment(entity)
        {
            self.parsed.comments.insert(key.to_owned(), comment);
        }
    }
}
