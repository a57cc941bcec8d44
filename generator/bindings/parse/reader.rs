//! The state that is collected while the declarations of the second parse, the one with macro
//! probes, are read. `walk` drives the reading, and each kind of declaration has its own file.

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

/// The declarations read from one library's headers, from which `TargetDeclarations` is made.
#[derive(Default)]
pub struct Parsed {
    pub items: BTreeMap<String, Item>,
    pub foreign: BTreeSet<String>,
    pub comments: Comments,
    pub passing: HashMap<String, PassingDetails>,
    pub initializers: BTreeMap<String, Initializer>,
}

/// A function as the compiler sees it, after macros have replaced its name with its symbol.
pub struct DeclaredFunction {
    pub function: OrSkip<Function>,
    pub comment: Option<String>,
    /// Whether some declaration uses the symbol's name directly, rather than a macro that expands
    /// to the symbol.
    pub is_symbol_written: bool,
    /// False for `int f();`, whose parameters a later declaration may supply.
    pub has_prototype: bool,
}

pub struct HeaderReader<'a, 'tu> {
    pub job: &'a Job<'a>,
    pub sources: &'a mut OwnedHeaders,
    pub survey: &'a Survey,
    pub names: TypeNames<'tu>,
    pub size_limits: SizeLimits<'tu>,
    pub parsed: Parsed,
    /// The name of every type seen so far, keyed by its canonical declaration.
    pub seen_types: FxHashMap<Entity<'tu>, String>,
    /// The types that were seen but not yet read. Recursion would overflow the stack on a long
    /// chain of types.
    pub pending: Vec<(String, Entity<'tu>)>,
    /// Each enumerator's value, and the name of its enum if that has one.
    pub enumerators: FxHashMap<String, (i128, Option<String>)>,
    /// The functions declared so far, keyed by symbol.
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

    /// Queues a type to be read if it is new, and returns its name in the model.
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

    /// Records a name as skipped, unless there is already an item of that name.
    pub fn list_as_skipped(&mut self, name: String, reason: &str) {
        self.parsed.items.entry(name).or_insert(Item::Skipped { reason: reason.to_owned() });
    }

    pub fn document(&mut self, key: &str, entity: Entity) {
        if self.job.doc_source == DocSource::Header
            && let Some(comment) = self.sources.comment(entity)
        {
            self.parsed.comments.insert(key.to_owned(), comment);
        }
    }
}
