//! Writes each definition's documentation: the header's comment if `--text` allows it, and facts
//! such as the C prototype and the release that added the item.

mod dates;
mod sentences;
mod users;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::prototype::prototype;
use super::{
    CDeclaration, Definition, EnumKind, Input, Module, RustEnum, RustFunction, RustRecord, SHARED,
    Shape,
};
use crate::common::parallel;
use crate::doxygen;
use crate::model::{self, Constant, Item, PerTarget, TargetSet, Toolkit, Type, Value};
use crate::project::manifest::DocSource;
pub use dates::FirstReleases;
pub use sentences::summary;
use sentences::{joined, type_facts};
use users::TypeUsers;

/// `toolkit` is the CUDA release that `module` belongs to, and `major` holds all releases with the
/// same major version.
pub fn fill(input: &Input, major: &[Toolkit], toolkit: &Toolkit, module: &mut Module) {
    module.oldest = FirstReleases { input, library: &module.library }.oldest();
    let paths = &paths(module);
    let constants = &struct_constants(toolkit, &module.library);
    let users = &TypeUsers::new(toolkit, &module.library);
    let own =
        module.definitions.values_mut().filter(|definition| definition.origin == module.release);
    parallel::for_each(own, |Definition { shapes, declaration, docs, .. }| {
        let targets = shapes.targets();
        let writer =
            DocWriter { input, major, toolkit, paths, constants, users, declaration, targets };
        *docs = writer.item(shapes.first());
        for shape in shapes.values_mut() {
            match shape {
                Shape::Enum(enumeration) => writer.values(enumeration),
                Shape::Record(record) => writer.fields(record),
                _ => {}
            }
        }
    });
}

/// The names of the constants of each struct type, keyed by the struct's library and name.
type Constants<'a> = FxHashMap<(&'a str, &'a str), BTreeSet<&'a String>>;

fn struct_constants<'a>(toolkit: &'a Toolkit, library: &str) -> Constants<'a> {
    let mut constants = Constants::default();
    for api in toolkit.apis.iter().filter(|api| library == SHARED || api.library == library) {
        for (name, item) in &api.items {
            let of = item.variants().filter_map(|(targets, item)| match item {
                Item::Constant(Constant { ty: Some(ty), value: Value::Parts(_) }) => {
                    let record = toolkit.scope(api, targets.first()?).of(ty).resolve();
                    Some((record.scope.api.library.as_str(), record.name()?))
                }
                _ => None,
            });
            of.for_each(|record| _ = constants.entry(record).or_default().insert(name));
        }
    }
    constants
}

/// Maps each C name to its Rust path within the module, and the targets on which it exists.
fn paths(module: &Module) -> FxHashMap<String, (String, TargetSet)> {
    let mut paths = FxHashMap::default();
    for (name, definition) in &module.definitions {
        let (path, targets) = (module.rust_names.of(name), definition.shapes.targets());
        let enumeration = definition.enumeration().into_iter();
        for (value, rust_names) in enumeration.flat_map(|enumeration| {
            enumeration.values.iter().map(|value| (value, &enumeration.rust_names))
        }) {
            paths.insert(
                value.name.clone(),
                (format!("{path}::{}", rust_names.of(&value.name)), targets),
            );
        }
        if let Some(tag) = &definition.declaration.tag {
            paths.entry(tag.clone()).or_insert_with(|| (path.to_string(), targets));
        }
        paths.insert(name.clone(), (path.to_owned(), targets));
    }
    paths
}

/// Writes the documentation of one definition.
struct DocWriter<'a> {
    input: &'a Input<'a>,
    major: &'a [Toolkit],
    toolkit: &'a Toolkit,
    paths: &'a FxHashMap<String, (String, TargetSet)>,
    constants: &'a Constants<'a>,
    users: &'a TypeUsers<'a>,
    declaration: &'a CDeclaration,
    targets: TargetSet,
}

impl DocWriter<'_> {
    /// The path for a link to `name`, if that name exists on every target that has the documented
    /// item.
    fn path(&self, name: &str) -> Option<String> {
        let (path, targets) = self.paths.get(name)?;
        (self.targets - *targets).is_empty().then(|| path.clone())
    }

    fn link(&self, name: &str) -> String {
        match self.path(name) {
            Some(path) if path.rsplit("::").next() == Some(name) => format!("[`{path}`]"),
            Some(path) => format!("[`{name}`]({path})"),
            None => format!("`{name}`"),
        }
    }

    fn links(&self, names: &[String]) -> String {
        names.iter().map(|name| self.link(name)).collect::<Vec<_>>().join(", ")
    }

    /// The header's comment for `key`. Later releases are searched too, because a Rust enum also
    /// gets the enumerators that later releases add.
    fn comment(&self, key: &str) -> Option<String> {
        let mut releases = self.major.iter().filter(|toolkit| {
            self.input.doc_source == DocSource::Header && toolkit.release >= self.toolkit.release
        });
        let comment =
            releases.find_map(|toolkit| toolkit.comment(&self.declaration.library, key))?;
        Some(doxygen::markdown(comment, &|name| self.path(name))).filter(|text| !text.is_empty())
    }

    fn declared(&self) -> Option<&PerTarget<Item>> {
        let CDeclaration { library, name, .. } = self.declaration;
        Some(self.toolkit.api(library)?.items.get(name)?)
    }

    fn item(&self, shape: Option<&Shape>) -> String {
        let CDeclaration { library, name, .. } = self.declaration;
        let comment = self.comment(name);
        let facts = match (self.declared().and_then(PerTarget::first), shape) {
            (Some(Item::Function(declared)), Some(Shape::Function(function))) => {
                return self.function(declared, function, comment);
            }
            // A re-export gets no generated sentences, since rustdoc would put them before the
            // original item's documentation.
            (_, Some(Shape::Reexport { .. })) => return comment.unwrap_or_default(),
            (Some(Item::Typedef(Type::Named(other))), Some(Shape::Alias(_)))
                if comment.is_none() =>
            {
                Some(format!("Another name for {}.", self.link(other)))
            }
            _ => self.declared().and_then(|variants| {
                type_facts(variants, self.users.sentence(library, name, |user| self.link(user)))
            }),
        };
        let since = match (self.declared(), shape) {
            // An enumerator that only counts, such as a trailing `MAX`, is a constant in Rust, so
            // its first release is looked up in its C enum.
            (None, Some(Shape::Constant { ty: Some(ty), .. })) => {
                ty.name().and_then(|of| self.dates().of_values(of).get(name.as_str()).copied())
            }
            _ => self.dates().of_item(name),
        };
        let added = self.dates().added(since);
        let constants = self.constants.get(&(library.as_str(), name.as_str())).map(|names| {
            let links = self.links(&Vec::from_iter(names.iter().copied().cloned()));
            format!("`default()` is all zeros. The header defines these values: {links}.")
        });
        joined([comment, Some(joined([facts, added], " ")), constants], "\n\n")
    }

    fn dates(&self) -> FirstReleases<'_> {
        FirstReleases { input: self.input, library: &self.declaration.library }
    }

    fn function(
        &self,
        declared: &model::Function,
        function: &RustFunction,
        comment: Option<String>,
    ) -> String {
        let CDeclaration { library, name, .. } = self.declaration;
        let prototype = prototype(name, &declared.signature);
        let opening = match &comment {
            Some(comment) if comment.starts_with('#') => {
                format!("`{prototype}`\n\n{comment}\n\n# In C")
            }
            Some(comment) => format!("{comment}\n\n# In C\n\n```c\n{prototype};\n```"),
            None => {
                let summary = summary(self.input.annotations_of(library), name, function);
                joined([summary, Some(format!("`{prototype}`"))], "\n\n")
            }
        };
        let dates = self.dates();
        let guard = function.guard.as_ref().map(|guard| {
            let older = guard.from.map(|version| format!("older than {}", dates.named(version)));
            let newer = guard.before.map(|version| format!("of {} or later", dates.named(version)));
            let refused = joined([older, newer], " or ");
            format!(
                "A library {refused} expects a struct of another size, and gives `LAYOUT_MISMATCH`."
            )
        });
        let facts = [Some(dates.function(name, &function.symbol)), guard];
        let lists = [("Returns", &declared.notes.statuses), ("See also", &declared.notes.related)];
        let [returns, related] = lists.map(|(label, names)| {
            let is_wanted = comment.is_none() && !names.is_empty();
            is_wanted.then(|| format!("**{label}** {}.", self.links(names)))
        });
        joined([Some(opening), Some(joined(facts, " ")), returns, related], "\n\n")
    }

    fn values(&self, RustEnum { kind, values, .. }: &mut RustEnum) {
        let table = if let EnumKind::Status(table) = kind { &table[..] } else { &[] };
        let table: FxHashMap<_, _> = table.iter().map(|code| (&code.name, code)).collect();
        let dates = self.dates();
        let first = dates.of_values(&self.declaration.name);
        let oldest = first.values().min();
        for value in values {
            let code = table.get(&value.name);
            let explanation =
                code.and_then(|code| code.explanation.as_deref()).map(doxygen::escape);
            let hint = code.and_then(|code| code.hint.as_deref()).map(doxygen::escape);
            // Rustdoc does not show the value of a newtype's constant.
            let number = code.map(|code| format!("Code {}.", code.value));
            let since = first.get(value.name.as_str()).filter(|&version| Some(version) > oldest);
            let added = dates.added(since.copied());
            let paragraphs = [
                self.comment(&value.name).or(explanation),
                hint.map(|hint| format!("**Hint**: {hint}")),
                Some(joined([number, added], " ")),
            ];
            value.docs = joined(paragraphs, "\n\n");
        }
    }

    fn fields(&self, record: &mut RustRecord) {
        let plain = record.fields.iter_mut();
        let plain = plain.filter_map(|field| Some((field.declared.as_ref()?, &mut field.docs)));
        let bits = record.bit_fields.iter_mut().map(|field| (&field.declared, &mut field.docs));
        for (name, docs) in plain.chain(bits) {
            *docs = self.comment(&format!("{}.{name}", self.declaration.name)).unwrap_or_default();
        }
    }
}
