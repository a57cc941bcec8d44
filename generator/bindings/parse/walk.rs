//! Walks the syntax tree of the second parse, and collects the library's items with every type that
//! they refer to.

use anyhow::Result;
use clang::{Entity, EntityKind, TranslationUnit};

use super::names::{self, INTERNAL, TypeNames};
use super::probes::MacroProbes;
use super::reader::{HeaderReader, Parsed};
use super::unit::{self, FailedLines};

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn read(
        mut self,
        unit: &'tu TranslationUnit,
        probes: &MacroProbes,
        failed_lines: &FailedLines,
    ) -> Result<Parsed> {
        let all = unit.get_entity().get_children().into_iter();
        let (probed, declarations): (Vec<_>, Vec<_>) =
            all.partition(|entity| unit::is_probe(*entity));
        self.names = TypeNames::new(&declarations, self.survey.macros.keys());
        let mut previous_function = None;
        for &entity in &declarations {
            if self.sources.position(entity).is_some() {
                self.declaration(entity, &mut previous_function);
                self.read_pending_types();
            }
        }
        let results = probes.results(self.job.name, &probed, failed_lines)?;
        let aliases = self.macros(&results, &declarations);
        self.read_pending_types();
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
            // A struct that is only used through a handle gets no item of its own.
            (StructDecl | UnionDecl, _) if self.names.handle_of(entity).is_some() => {}
            (StructDecl | UnionDecl | EnumDecl, Some(name)) => {
                drop(self.require_type(entity, name))
            }
            (TypedefDecl, Some(name)) => drop(self.typedef_name(entity, name)),
            _ => {}
        }
    }

    fn read_pending_types(&mut self) {
        while let Some((name, declaration)) = self.pending.pop() {
            let entity = declaration.get_definition().unwrap_or(declaration);
            let item = match entity.get_kind() {
                EntityKind::TypedefDecl => self.typedef(&name, entity),
                EntityKind::EnumDecl => self.enumeration(&name, entity),
                _ => self.record(&name, entity),
            };
            if self.sources.position(entity).is_none() {
                self.parsed.foreign.insert(name.clone());
            }
            if let Some(typedef) = self.names.typedef_of(entity) {
                self.document(&name, typedef);
            }
            self.document(&name, entity);
            self.define(name, item);
        }
    }
}
