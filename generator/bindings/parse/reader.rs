//! The state that is built up while the second parse is read. `walk` drives the reading, and each
//! kind of declaration has its own file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use clang::Entity;
use rustc_hash::FxHashMap;

use super::Job;
use super::by_value::PassingDetails;
use super::names::TypeNames;
use super::sources::OwnedHeaders;
use super::struct_values::Initializer;
use super::survey::Survey;
use crate::clang::size_limits::SizeLimits;
use crate::clang::skip::{OrSkip, SkipReason};
use crate::model::{Comments, Function, Item};
use crate::project::manifest::DocSource;

/// What [`TargetDeclarations`] are made from.
#[derive(Default)]
pub struct Parsed {
    pub items: BTreeMap<String, Item>,
    pub foreign: BTreeSet<String>,
    pub comments: Comments,
    pub passing_details: HashMap<String, PassingDetails>,
    pub initializers: BTreeMap<String, Initializer>,
}

/// A function as the compiler sees it, after macros have rewritten its name.
pub struct DeclaredFunction {
    pub function: Result<Function, String>,
    pub comment: Option<String>,
    /// Whether a declaration spells out the symbol.
    pub is_symbol_written: bool,
    /// `int f();` leaves the parameters to a later declaration.
    pub has_prototype: bool,
}

pub struct HeaderReader<'a, 'tu> {
    pub job: &'a Job<'a>,
    pub sources: &'a mut OwnedHeaders,
    pub survey: &'a Survey,
    pub names: TypeNames<'tu>,
    pub size_limits: SizeLimits<'tu>,
    pub parsed: Parsed,
    /// The name of every type met so far, by canonical declaration.
    pub seen_types: FxHashMap<Entity<'tu>, String>,
    /// Those not yet read. A queue keeps a long chain of types from exhausting the stack.
    pub pending: Vec<(String, Entity<'tu>)>,
    /// Each enumerator's value, and the name of its enum if that has one.
    pub enumerators: FxHashMap<String, (i128, Option<String>)>,
    /// By symbol.
    pub functions: FxHashMap<String, DeclaredFunction>,
}

impl<'a, 'tu> HeaderReader<'a, 'tu> {
    pub fn new(job: &'a Job, sources: &'a mut OwnedHeaders, survey: &'a Survey) -> Self {
        Self {
            job,
            sources,
            survey,
            names: TypeNames::default(),
            size_limits: SizeLimits::default(),
            parsed: Parsed::default(),
            seen_types: FxHashMap::default(),
            pending: Vec::new(),
            enumerators: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    /// Notes that a type is needed, and returns the name that it goes by.
    pub fn require_type(&mut self, declaration: Entity<'tu>, name: String) -> String {
        let known =
            self.seen_types.entry(declaration.get_canonical_entity()).or_insert_with(|| {
                let name = self.names.assign(declaration, name);
                self.pending.push((name.clone(), declaration));
                name
            });
        known.clone()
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
