//! Writes each definition's documentation: the header's comment if `--text` allows it, and facts.

mod history;
mod prototype;

use std::collections::HashMap;
use std::fmt::Write;
use std::slice;

use rayon::prelude::*;

use self::history::History;
use self::prototype::prototype;
use super::{Definition, Input, Module, Shape, names};
use crate::doxygen;
use crate::manifest::Text;
use crate::model::{Function, Item, PerTarget, RecordKind, TargetSet, Toolkit, Type};

/// `major` holds the releases of the module's major, and `toolkit` is its own.
pub fn fill(input: &Input, major: &[Toolkit], toolkit: &Toolkit, module: &mut Module) {
    let history = History::before(input, module);
    let writer = Writer { input, major, toolkit, history, paths: paths(module) };
    let line = module.line;
    module.definitions.par_iter_mut().filter(|(_, definition)| definition.origin == line).for_each(
        |(_, definition)| {
            definition.docs = writer.item(definition);
            definition.member_docs = writer.members(definition);
        },
    );
}

/// The path of each C name from the module, and where it exists.
fn paths(module: &Module) -> HashMap<String, (String, TargetSet)> {
    let mut paths = HashMap::new();
    for (name, definition) in &module.definitions {
        let (path, targets) = (names::item(name), definition.shapes.targets());
        for value in &definition.values {
            paths.insert(
                value.name.clone(),
                (format!("{path}::{}", names::member(&value.name)), targets),
            );
        }
        if let Some(tag) = &definition.tag {
            paths.entry(tag.clone()).or_insert_with(|| (path.to_string(), targets));
        }
        paths.insert(name.clone(), (path.into_owned(), targets));
    }
    paths
}

struct Writer<'a> {
    input: &'a Input<'a>,
    major: &'a [Toolkit],
    toolkit: &'a Toolkit,
    history: History<'a>,
    paths: HashMap<String, (String, TargetSet)>,
}

impl Writer<'_> {
    /// A link must resolve wherever the item that has it is compiled.
    fn path(&self, name: &str, from: &Definition) -> Option<String> {
        let (path, targets) = self.paths.get(name)?;
        (from.shapes.targets() - *targets).is_empty().then(|| path.clone())
    }

    fn links(&self, names: &[String], from: &Definition) -> String {
        let link = |name: &String| match self.path(name, from) {
            Some(path) if path == *name => format!("[`{name}`]"),
            Some(path) => format!("[`{name}`]({path})"),
            None => format!("`{name}`"),
        };
        names.iter().map(link).collect::<Vec<_>>().join(", ")
    }

    /// An enumerator that a later release added has its comment there.
    fn comment(&self, definition: &Definition, key: &str) -> Option<String> {
        let releases = self.major.iter().filter(|toolkit| {
            self.input.text == Text::Header && toolkit.release >= self.toolkit.release
        });
        let comment =
            releases.filter_map(|toolkit| toolkit.comment(&definition.source.0, key)).next()?;
        Some(doxygen::markdown(comment, &|name| self.path(name, definition)))
            .filter(|text| !text.is_empty())
    }

    fn item(&self, definition: &Definition) -> String {
        let (library, name) = &definition.source;
        let comment = self.comment(definition, name);
        let variants = self.toolkit.api(library).and_then(|api| api.items.get(name));
        let facts = match (variants.and_then(PerTarget::first), definition.shapes.first()) {
            (Some(Item::Function(function)), _) => {
                return self.function(definition, function, comment);
            }
            // Rustdoc would put these before the documentation of what is re-exported.
            (_, Some(Shape::Reexport { .. })) => return comment.unwrap_or_default(),
            (Some(Item::Typedef(Type::Named(other))), Some(Shape::Alias(_)))
                if comment.is_none() =>
            {
                Some(format!(
                    "Another name for {}.",
                    self.links(slice::from_ref(other), definition)
                ))
            }
            _ => variants.and_then(type_facts),
        };
        let added = self.history.added(library, name).map(|line| format!("Added in CUDA {line}."));
        joined([comment, joined([facts, added], " ")], "\n\n").unwrap_or_default()
    }

    fn function(
        &self,
        definition: &Definition,
        function: &Function,
        comment: Option<String>,
    ) -> String {
        let (library, name) = &definition.source;
        let prototype = prototype(name, &function.signature);
        let mut text = match &comment {
            Some(comment) if comment.starts_with('#') => {
                format!("`{prototype}`\n\n{comment}\n\n# In C\n\n")
            }
            Some(comment) => format!("{comment}\n\n# In C\n\n```c\n{prototype};\n```\n\n"),
            None => format!("`{prototype}`\n\n"),
        };
        let _ = write!(text, "Calls the symbol `{}`", function.symbol);
        let _ = match definition.since[0] {
            Some(line) if self.history.reaches_before(library, line) => {
                write!(text, ", added in CUDA {line}.")
            }
            Some(line) => write!(text, ", from CUDA {line} or earlier."),
            None => write!(text, "."),
        };
        if let Some(guard) = &definition.guard {
            let older = guard.from.map(|line| format!("older than CUDA {line}"));
            let newer = guard.before.map(|line| format!("of CUDA {line} or later"));
            let refused = Vec::from_iter(older.into_iter().chain(newer)).join(" or ");
            let _ = write!(
                text,
                "\nA library {refused} expects a struct of another size, and gives `LAYOUT_MISMATCH`."
            );
        }
        let notes = &function.notes;
        if comment.is_none() && !notes.statuses.is_empty() {
            let _ = write!(text, "\n\n**Returns** {}.", self.links(&notes.statuses, definition));
        }
        if comment.is_none() && !notes.related.is_empty() {
            let _ = write!(text, "\n\n**See also** {}.", self.links(&notes.related, definition));
        }
        text
    }

    fn members(&self, definition: &Definition) -> HashMap<String, String> {
        let mut docs = HashMap::new();
        for value in &definition.values {
            let code = definition.codes.iter().find(|code| code.name == value.name);
            let explanation =
                code.and_then(|code| code.explanation.as_deref()).map(doxygen::escape);
            let hint = code.and_then(|code| code.hint.as_deref()).map(doxygen::escape);
            // Rustdoc does not show the value of a newtype's constant.
            let number = code.map(|code| format!("Code {}.", code.value));
            let added = value.added.map(|line| format!("Added in CUDA {line}."));
            let paragraphs = [
                self.comment(definition, &value.name).or(explanation),
                hint.map(|hint| format!("**Hint**: {hint}")),
                joined([number, added], " "),
            ];
            docs.extend(joined(paragraphs, "\n\n").map(|text| (value.name.clone(), text)));
        }
        let (library, name) = &definition.source;
        let declared = self.toolkit.api(library).and_then(|api| api.items.get(name)?.first());
        if let (Some(Item::Record(record)), Some(Shape::Record(_))) =
            (declared, definition.shapes.first())
        {
            for field in &record.fields {
                let comment = self.comment(definition, &format!("{name}.{}", field.name));
                docs.extend(
                    comment.map(|comment| (names::member(&field.name).into_owned(), comment)),
                );
            }
        }
        docs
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

fn joined(parts: impl IntoIterator<Item = Option<String>>, between: &str) -> Option<String> {
    Some(Vec::from_iter(parts.into_iter().flatten()).join(between)).filter(|text| !text.is_empty())
}
