//! Writes each definition's documentation: the header's comment if `--text` allows it, and facts.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::slice;

use rayon::prelude::*;

use super::prototype::prototype;
use super::{
    Declaration, Definition, Enum, EnumKind, Function, Input, Mark, Module, Record, SHARED, Shape,
};
use crate::doxygen;
use crate::model::{self, Constant, Item, PerTarget, RecordKind, TargetSet, Toolkit, Type, Value};
use crate::project::annotations::Annotations;
use crate::project::manifest::DocSource;

/// `major` holds the releases of the module's major, and `toolkit` is its own.
pub fn fill(input: &Input, major: &[Toolkit], toolkit: &Toolkit, module: &mut Module) {
    let paths = &paths(module);
    let constants = &struct_constants(toolkit, &module.library);
    let own = module.definitions.par_iter_mut().filter(|(_, it)| it.origin == module.release);
    own.for_each(|(_, Definition { shapes, declaration, docs, .. })| {
        let targets = shapes.targets();
        let writer = Writer { input, major, toolkit, paths, constants, declaration, targets };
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

/// Our own sentence on a function, as Markdown.
pub fn summary(annotations: &Annotations, function: &str) -> Option<String> {
    annotations.summaries.get(function).map(|text| doxygen::escape(text))
}

/// The constants of each struct, by its library and name.
type Constants<'a> = HashMap<(&'a str, &'a str), BTreeSet<&'a String>>;

fn struct_constants<'a>(toolkit: &'a Toolkit, library: &str) -> Constants<'a> {
    let mut constants = Constants::new();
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

/// The path of each C name from the module, and where it exists.
fn paths(module: &Module) -> HashMap<String, (String, TargetSet)> {
    let mut paths = HashMap::new();
    for (name, definition) in &module.definitions {
        let (path, targets) = (module.spelling.of(name), definition.shapes.targets());
        let enumeration = definition.enumeration().into_iter();
        for (value, spelling) in
            enumeration.flat_map(|it| it.values.iter().map(|value| (value, &it.spelling)))
        {
            paths.insert(
                value.name.clone(),
                (format!("{path}::{}", spelling.of(&value.name)), targets),
            );
        }
        if let Some(tag) = &definition.declaration.tag {
            paths.entry(tag.clone()).or_insert_with(|| (path.to_string(), targets));
        }
        paths.insert(name.clone(), (path.to_owned(), targets));
    }
    paths
}

/// Writes about one definition.
struct Writer<'a> {
    input: &'a Input<'a>,
    major: &'a [Toolkit],
    toolkit: &'a Toolkit,
    paths: &'a HashMap<String, (String, TargetSet)>,
    constants: &'a Constants<'a>,
    declaration: &'a Declaration,
    targets: TargetSet,
}

impl Writer<'_> {
    /// A link must resolve wherever the item that has it is compiled.
    fn path(&self, name: &str) -> Option<String> {
        let (path, targets) = self.paths.get(name)?;
        (self.targets - *targets).is_empty().then(|| path.clone())
    }

    fn links(&self, names: &[String]) -> String {
        let link = |name: &String| match self.path(name) {
            Some(path) if path == *name => format!("[`{name}`]"),
            Some(path) => format!("[`{name}`]({path})"),
            None => format!("`{name}`"),
        };
        names.iter().map(link).collect::<Vec<_>>().join(", ")
    }

    /// An enumerator that a later release added has its comment there.
    fn comment(&self, key: &str) -> Option<String> {
        let mut releases = self.major.iter().filter(|toolkit| {
            self.input.doc_source == DocSource::Header && toolkit.release >= self.toolkit.release
        });
        let comment =
            releases.find_map(|toolkit| toolkit.comment(&self.declaration.library, key))?;
        Some(doxygen::markdown(comment, &|name| self.path(name))).filter(|text| !text.is_empty())
    }

    fn declared(&self) -> Option<&PerTarget<Item>> {
        self.toolkit.api(&self.declaration.library)?.items.get(&self.declaration.name)
    }

    fn item(&self, shape: Option<&Shape>) -> String {
        let (Declaration { library, name, .. }, history) = (self.declaration, self.input.history);
        let comment = self.comment(name);
        let facts = match (self.declared().and_then(PerTarget::first), shape) {
            (Some(Item::Function(declared)), Some(Shape::Function(function))) => {
                return self.function(declared, function, comment);
            }
            // Rustdoc would put these before the documentation of what is re-exported.
            (_, Some(Shape::Reexport { .. })) => return comment.unwrap_or_default(),
            (Some(Item::Typedef(Type::Named(other))), Some(Shape::Alias(_)))
                if comment.is_none() =>
            {
                Some(format!("Another name for {}.", self.links(slice::from_ref(other))))
            }
            _ => self.declared().and_then(type_facts),
        };
        let since = history.since(library, name).unwrap_or(self.toolkit.release.minor_release());
        let added = self.added(since).filter(|_| history.reaches_before(library, since));
        let constants = self.constants.get(&(library.as_str(), name.as_str())).map(|names| {
            let links = self.links(&Vec::from_iter(names.iter().copied().cloned()));
            format!("`default()` is all zeros. The header's own values for it: {links}.")
        });
        joined([comment, Some(joined([facts, added], " ")), constants], "\n\n")
    }

    /// What differs between two releases of an independent library is not CUDA's doing.
    fn added(&self, release: model::MinorRelease) -> Option<String> {
        let is_dated = !self.input.is_independent(&self.declaration.library);
        is_dated.then(|| format!("Added in CUDA {release}."))
    }

    fn function(
        &self,
        declared: &model::Function,
        function: &Function,
        comment: Option<String>,
    ) -> String {
        let prototype = prototype(&self.declaration.name, &declared.signature);
        let mut text = match &comment {
            Some(comment) if comment.starts_with('#') => {
                format!("`{prototype}`\n\n{comment}\n\n# In C\n\n")
            }
            Some(comment) => format!("{comment}\n\n# In C\n\n```c\n{prototype};\n```\n\n"),
            None => {
                let Declaration { library, name, .. } = self.declaration;
                let summary = summary(self.input.annotations_of(library), name);
                joined([summary, Some(format!("`{prototype}`\n\n"))], "\n\n")
            }
        };
        let (symbol, since) = (&function.symbol.name, function.symbol.since);
        let library = &self.declaration.library;
        let named = |mark: Mark| doxygen::escape(&mark.named(self.input.title(library)));
        let is_new =
            matches!(since, Mark::Release(it) if self.input.history.reaches_before(library, it));
        let _ = match is_new {
            true => write!(text, "Calls the symbol `{symbol}`, added in {}.", named(since)),
            false => write!(text, "Calls the symbol `{symbol}`, from {} or earlier.", named(since)),
        };
        if let Some(guard) = &function.guard {
            let older = guard.from.map(|mark| format!("older than {}", named(mark)));
            let newer = guard.before.map(|mark| format!("of {} or later", named(mark)));
            let refused = joined([older, newer], " or ");
            let _ = write!(
                text,
                "\nA library {refused} expects a struct of another size, and gives `LAYOUT_MISMATCH`."
            );
        }
        let notes = &declared.notes;
        for (label, names) in [("Returns", &notes.statuses), ("See also", &notes.related)] {
            if comment.is_none() && !names.is_empty() {
                let _ = write!(text, "\n\n**{label}** {}.", self.links(names));
            }
        }
        text
    }

    fn values(&self, Enum { kind, values, .. }: &mut Enum) {
        let table = if let EnumKind::Status(table) = kind { &table[..] } else { &[] };
        let table: HashMap<_, _> = table.iter().map(|code| (&code.name, code)).collect();
        for value in values {
            let code = table.get(&value.name);
            let explanation =
                code.and_then(|code| code.explanation.as_deref()).map(doxygen::escape);
            let hint = code.and_then(|code| code.hint.as_deref()).map(doxygen::escape);
            // Rustdoc does not show the value of a newtype's constant.
            let number = code.map(|code| format!("Code {}.", code.value));
            let added = value.added.and_then(|release| self.added(release));
            let paragraphs = [
                self.comment(&value.name).or(explanation),
                hint.map(|hint| format!("**Hint**: {hint}")),
                Some(joined([number, added], " ")),
            ];
            value.docs = joined(paragraphs, "\n\n");
        }
    }

    fn fields(&self, record: &mut Record) {
        let plain =
            record.fields.iter_mut().filter_map(|it| Some((it.declared.as_ref()?, &mut it.docs)));
        let bits = record.bit_fields.iter_mut().map(|it| (&it.declared, &mut it.docs));
        for (name, docs) in plain.chain(bits) {
            *docs = self.comment(&format!("{}.{name}", self.declaration.name)).unwrap_or_default();
        }
    }
}

/// What the Rust definition of a type does not show.
fn type_facts(variants: &PerTarget<Item>) -> Option<String> {
    let c_type = |keyword: &str, tag: &Option<String>| match tag {
        Some(tag) => format!("C's `{keyword} {tag}`"),
        None => format!("A C {keyword}"),
    };
    Some(match variants.first()? {
        Item::Enum(it) => format!("{}.", c_type("enum", &it.tag)),
        Item::Handle { tag } => format!("A handle: C's `struct {tag} *`."),
        Item::Opaque { tag } => format!("C's `struct {tag}`, which only the library defines."),
        Item::Record(record) => {
            let keyword = if record.kind == RecordKind::Union { "union" } else { "struct" };
            let same_size =
                |item: &Item| matches!(item, Item::Record(it) if it.size == record.size);
            let size = match record.size {
                _ if !variants.values().all(same_size) => {
                    "whose size depends on the platform".into()
                }
                1 => "of 1 byte".into(),
                size => format!("of {size} bytes"),
            };
            format!("{}, {size}.", c_type(keyword, &record.tag))
        }
        _ => return None,
    })
}

fn joined(parts: impl IntoIterator<Item = Option<String>>, between: &str) -> String {
    Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join(between)
}
