//! Writes each definition's documentation: the header's comment if `--text` allows it, and facts.

use std::collections::HashMap;
use std::fmt::Write;

use rayon::prelude::*;

use super::{Definition, Input, Module, Shape, names};
use crate::doxygen;
use crate::manifest::Text;
use crate::model::{Access, Item, Scalar, Signature, TargetSet, Toolkit, Type};

/// `major` holds the releases of the module's major, and `toolkit` is its own.
pub fn fill(input: &Input, major: &[Toolkit], toolkit: &Toolkit, module: &mut Module) {
    let writer = Writer { input, major, toolkit, paths: paths(module) };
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
        paths.insert(name.clone(), (path.into_owned(), targets));
    }
    paths
}

struct Writer<'a> {
    input: &'a Input<'a>,
    major: &'a [Toolkit],
    toolkit: &'a Toolkit,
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
        let item = self.toolkit.api(library).and_then(|api| api.items.get(name)?.first());
        let Some(Item::Function(function)) = item else { return comment.unwrap_or_default() };

        let prototype = prototype(name, &function.signature);
        let mut text = match &comment {
            Some(comment) => format!("{comment}\n\n# In C\n\n`{prototype}`\n\n"),
            None => format!("`{prototype}`\n\n"),
        };
        let _ = write!(text, "Calls the symbol `{}`", function.symbol);
        let _ = match definition.since[0] {
            Some(line) => write!(text, ", known since CUDA {line}."),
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
            let _ = write!(text, "\nReturns `{}`.", notes.statuses.join("`, `"));
        }
        if comment.is_none() && !notes.related.is_empty() {
            let _ = write!(text, "\nSee also {}.", self.links(&notes.related, definition));
        }
        text
    }

    fn members(&self, definition: &Definition) -> HashMap<String, String> {
        let mut docs = HashMap::new();
        for value in &definition.values {
            let code = definition.codes.iter().find(|code| code.name == value.name);
            let explanation =
                code.and_then(|code| code.explanation.as_deref()).map(doxygen::escape);
            let paragraphs = [
                self.comment(definition, &value.name).or(explanation),
                code.and_then(|code| code.hint.as_deref()).map(doxygen::escape),
                value.added.map(|line| format!("Added in CUDA {line}.")),
            ];
            docs.insert(
                value.name.clone(),
                paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
            );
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

fn prototype(name: &str, signature: &Signature) -> String {
    declaration(&signature.returns, format!("{name}{}", parameters(signature)), false)
}

fn parameters(signature: &Signature) -> String {
    let mut params: Vec<String> = signature
        .params
        .iter()
        .map(|param| declaration(&param.ty, param.name.clone(), false))
        .collect();
    params.extend(signature.variadic.then(|| "...".to_owned()));
    format!("({})", if params.is_empty() { "void".to_owned() } else { params.join(", ") })
}

/// C declares from the name outward, so each layer of the type wraps what there is so far.
fn declaration(ty: &Type, inner: String, is_const: bool) -> String {
    let qualifier = if is_const { "const " } else { "" };
    match ty {
        Type::Void => format!("{qualifier}void {inner}"),
        Type::Scalar(scalar) => format!("{qualifier}{} {inner}", c_name(*scalar)),
        Type::Named(name) => format!("{qualifier}{name} {inner}"),
        Type::Pointer(access, to) => {
            declaration(to, format!("*{qualifier}{inner}"), *access == Access::Const)
        }
        Type::Array(element, length) if inner.starts_with('*') => {
            declaration(element, format!("({inner})[{length}]"), is_const)
        }
        Type::Array(element, length) => {
            declaration(element, format!("{inner}[{length}]"), is_const)
        }
        Type::Callback(signature) => declaration(
            &signature.returns,
            format!("(*{qualifier}{inner}){}", parameters(signature)),
            false,
        ),
    }
}

fn c_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::SChar => "signed char",
        Scalar::UChar => "unsigned char",
        Scalar::Short => "short",
        Scalar::UShort => "unsigned short",
        Scalar::Int => "int",
        Scalar::UInt => "unsigned int",
        Scalar::Long => "long",
        Scalar::ULong => "unsigned long",
        Scalar::LongLong => "long long",
        Scalar::ULongLong => "unsigned long long",
        Scalar::I8 => "int8_t",
        Scalar::U8 => "uint8_t",
        Scalar::I16 => "int16_t",
        Scalar::U16 => "uint16_t",
        Scalar::I32 => "int32_t",
        Scalar::U32 => "uint32_t",
        Scalar::I64 => "int64_t",
        Scalar::U64 => "uint64_t",
        Scalar::Isize => "ssize_t",
        Scalar::Usize => "size_t",
        Scalar::Float => "float",
        Scalar::Double => "double",
    }
}
