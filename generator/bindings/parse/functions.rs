//! Reads functions, and names each as a C programmer would call it, which may differ from its
//! symbol.

use std::collections::{BTreeMap, HashSet};

use clang::{Availability, Entity, StorageClass, TypeKind};

use super::names::{self, INTERNAL};
use super::reader::{DeclaredFunction, HeaderReader};
use super::types::TypeSite;
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::doxygen;
use crate::model::{Function, Item, Notes};
use crate::project::manifest::DocSource;

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn function(&mut self, symbol: String, entity: Entity<'tu>, previous: Option<Entity<'tu>>) {
        let Some(position) = self.sources.position(entity) else { return };
        let mut is_symbol_written =
            self.sources.source(position).starts_with_word(position.offset, &symbol);
        let mut deprecated = entity.get_availability() == Availability::Deprecated;
        let mut comment = self.sources.comment(entity);
        let kind = entity.get_type().map(|ty| ty.get_canonical_type().get_kind());
        let has_prototype = kind == Some(TypeKind::FunctionPrototype);
        if let Some(declared) = self.functions.get_mut(&symbol) {
            declared.is_symbol_written |= is_symbol_written;
            declared.comment = declared.comment.take().or(comment);
            declared.function.iter_mut().for_each(|function| function.deprecated |= deprecated);
            if declared.function.is_ok()
                && let Err(reason) = check_not_renamed(&symbol, entity)
            {
                declared.function = Err(reason);
            }
            if declared.has_prototype || !has_prototype {
                return;
            }
            (is_symbol_written, comment) = (declared.is_symbol_written, declared.comment.take());
            deprecated |= declared.function.as_ref().is_ok_and(|function| function.deprecated);
        }
        // An inline function that the library also exports wraps the internal function declared
        // just before it, and the header's comment is on the internal function.
        let wrapped = previous.filter(|previous| {
            self.job.annotations.is_exported_inline(&symbol)
                && previous.get_name().is_some_and(|name| names::is_internal(&name))
        });
        comment = comment.or_else(|| self.sources.comment(wrapped?));
        let wraps = wrapped
            .filter(|wrapped| signature_layout(*wrapped) == signature_layout(entity))
            .and_then(|wrapped| wrapped.get_name())
            .filter(|name| self.sources.source(position).body_mentions(position.offset, name));
        let function = self.check_bindable(&symbol, entity).and_then(|()| {
            let signature = self.signature(
                or_skip(entity.get_type())?,
                TypeSite::new(entity, &format!("{symbol}_inner")),
            )?;
            let per_thread = self.survey.per_thread_symbols.get(&position);
            let per_thread_symbol = per_thread.filter(|other| **other != symbol).cloned();
            let group = self.sources.source(position).group(position.offset, comment.as_deref());
            let notes = Notes { group, ..Notes::default() };
            let (symbol, dates) = (symbol.clone(), None);
            Ok(Function { symbol, per_thread_symbol, wraps, dates, signature, deprecated, notes })
        });
        self.functions.insert(
            symbol,
            DeclaredFunction { function, comment, is_symbol_written, has_prototype },
        );
    }

    fn check_bindable(&self, symbol: &str, entity: Entity) -> OrSkip<()> {
        let is_inline =
            entity.is_inline_function() || entity.get_storage_class() == Some(StorageClass::Static);
        if names::is_internal(symbol) {
            skip(INTERNAL)
        } else if let Some(reason) = self.job.annotations.reason_to_skip(symbol) {
            skip(reason)
        } else if is_inline && !self.job.annotations.is_exported_inline(symbol) {
            skip("inline function, with no symbol")
        } else {
            check_not_renamed(symbol, entity)
        }
    }

    /// Turns the declared functions into items. `aliases` maps each macro to the symbol that it
    /// expands to.
    pub fn name_functions(&mut self, aliases: &BTreeMap<String, String>) {
        // A symbol such as `f_v2` gets no item of its own if the header declares it only through
        // the macro `f`.
        let versioned =
            aliases.iter().filter(|(name, symbol)| symbol.starts_with(&format!("{name}_")));
        let versioned: HashSet<&String> = versioned.map(|(_, symbol)| symbol).collect();
        let functions = std::mem::take(&mut self.functions);
        let own_names = functions
            .iter()
            .filter(|(symbol, declared)| declared.is_symbol_written || !versioned.contains(symbol));
        let mut by_name: BTreeMap<&str, &DeclaredFunction> =
            own_names.map(|(symbol, declared)| (symbol.as_str(), declared)).collect();
        for (name, symbol) in aliases {
            match functions.get(symbol) {
                Some(declared) => drop(by_name.insert(name, declared)),
                None => self.list_as_skipped(name.clone(), "macro for another library's function"),
            }
        }

        for (name, declared) in &by_name {
            let item = declared.function.clone().map(|mut function| {
                let mentions = doxygen::mentions(declared.comment.as_deref().unwrap_or_default());
                let is_related = |other: &&str| {
                    other != name
                        && by_name.get(other).is_some_and(|declared| declared.function.is_ok())
                };
                function.notes.related =
                    mentions.related.into_iter().filter(is_related).map(str::to_owned).collect();
                let statuses = mentions.returns.into_iter().filter(|code| self.is_status(code));
                function.notes.statuses = statuses.map(str::to_owned).collect();
                Item::Function(function)
            });
            if let Some(comment) =
                declared.comment.as_ref().filter(|_| self.job.doc_source == DocSource::Header)
            {
                self.parsed.comments.insert((*name).to_owned(), comment.clone());
            }
            self.define((*name).to_owned(), item);
        }
    }

    fn is_status(&self, name: &str) -> bool {
        let owner = self.enumerators.get(name).and_then(|(_, owner)| owner.as_deref());
        owner.is_some() && owner == self.job.annotations.status_type()
    }
}

/// The kind and size of a function's result and parameters. The types themselves are not compared,
/// since a wrapper may add `const`.
fn signature_layout(function: Entity) -> Option<Vec<(TypeKind, Option<usize>)>> {
    let ty = function.get_type()?.get_canonical_type();
    let types = ty.get_result_type().into_iter().chain(ty.get_argument_types()?);
    Some(types.map(|ty| (ty.get_kind(), ty.get_sizeof().ok())).collect())
}

/// Any declaration may rename the symbol, by an assembler label, `#pragma redefine_extname` or
/// `overloadable`.
fn check_not_renamed(symbol: &str, entity: Entity) -> OrSkip<()> {
    match entity.has_attributes().then(|| entity.get_mangled_name()).flatten() {
        Some(linked) if linked != symbol => {
            skip("an assembler label or an attribute renames its symbol")
        }
        _ => Ok(()),
    }
}
