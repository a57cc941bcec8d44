//! Writes the `static_assert`s that are appended to the user's source, so that the CUDA compiler
//! verifies every layout, value and signature that the Rust code relies on.
//! `core/include/ctk_checks.h` defines the macros.

use std::ops::Range;

use indexmap::IndexMap;

use super::merge::{self, Bound, Merged};
use super::types;
use crate::kernels::model::{DefinedBy, Definition, Kind, Program, Variant};
use crate::kernels::request::Request;
use crate::model::{Access, Item, Record, Scalar, Type, Value};

/// The file name that the assertions have in the compiler's messages. `ctk-core` looks for it too.
pub const CHECKS_FILE: &str = "the Rust launchers";

pub struct Checks {
    pub lines: String,
    /// What each line of [`CHECKS_FILE`] is about.
    subjects: Vec<Option<Subject>>,
}

/// An item of the program, by its C++ expression or its key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Declaration(String),
    Constant(String),
    Type(String),
}

impl Checks {
    /// The text to append to the source. `ctk-core` composes the same at `load`.
    pub fn text(&self) -> String {
        format!("#include \"ctk_checks.h\"\n#line 1 \"{CHECKS_FILE}\"\n{}", self.lines)
    }

    pub fn subject_at(&self, line: usize) -> Option<&Subject> {
        self.subjects.get(line.checked_sub(1)?)?.as_ref()
    }

    fn push(&mut self, line: &str, subject: Option<Subject>) {
        self.lines.extend([line, "\n"]);
        self.subjects.push(subject);
    }
}

pub fn checks(program: &Program, request: &Request) -> Checks {
    of_merged(&Merged::new(program, request.release))
}

pub(super) fn of_merged(merged: &Merged) -> Checks {
    let variants = &merged.program.variants;
    let mut holders: IndexMap<(Subject, String), Vec<&Variant>> = IndexMap::new();
    for variant in variants.iter().rev() {
        lines(variant, merged)
            .into_iter()
            .for_each(|it| holders.entry(it).or_default().push(variant));
    }
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for (line, holders) in holders {
        let is_general = holders.len() >= variants.len();
        let runs = if is_general { Vec::new() } else { merge::runs(holders.into_iter()) };
        groups.entry(runs).or_default().push(line);
    }
    let mut checks = Checks { lines: String::new(), subjects: Vec::new() };
    for (runs, lines) in groups {
        if !runs.is_empty() {
            checks.push(
                &format!("#if {}", Vec::from_iter(runs.iter().map(condition)).join(" || ")),
                None,
            );
        }
        lines.into_iter().for_each(|(subject, line)| checks.push(&line, Some(subject)));
        if !runs.is_empty() {
            checks.push("#endif", None);
        }
    }
    checks
}

fn condition(architectures: &Range<u32>) -> String {
    match (architectures.start, architectures.end) {
        (0, end) => format!("__CUDA_ARCH__ < {end}0"),
        (start, u32::MAX) => format!("__CUDA_ARCH__ >= {start}0"),
        (start, end) => format!("__CUDA_ARCH__ >= {start}0 && __CUDA_ARCH__ < {end}0"),
    }
}

fn lines(variant: &Variant, merged: &Merged) -> Vec<(Subject, String)> {
    let mut all = Vec::new();
    for (named, constant) in &merged.constants {
        if variant.constants.iter().any(|it| it.expression == named.expression) {
            let (name, digits) = (&named.expression, types::number(constant));
            let line = match (&constant.value, &constant.ty) {
                (Value::Int(value), _) => integer(name, *value),
                (_, Some(Type::Scalar(Scalar::Float))) => format!("CTK_FLOAT({name}, {digits}f)"),
                _ => format!("CTK_FLOAT({name}, {digits})"),
            };
            all.push((Subject::Constant(name.clone()), line));
        }
    }
    for (key, definition) in merged.types.iter().filter(|it| variant.types.contains_key(*it.0)) {
        let lines = type_lines(key, definition, merged).into_iter();
        all.extend(lines.map(|line| (Subject::Type((*key).to_owned()), line)));
    }
    for bound in &merged.declarations {
        for (_, own) in bound.versions.iter().filter(|it| std::ptr::eq(it.0, variant)) {
            let lines = declaration_lines(&own.expression, bound).into_iter();
            all.extend(lines.map(|line| (Subject::Declaration(own.expression.clone()), line)));
        }
    }
    all
}

fn type_lines(key: &str, definition: &Definition, merged: &Merged) -> Vec<String> {
    let (mut lines, is_users) = (Vec::new(), definition.origin == DefinedBy::User);
    match &definition.item {
        // A toolkit's type may be aligned less strictly in another release, which does no harm.
        Item::Record(record) if definition.origin == DefinedBy::Toolkit => {
            lines.push(format!("CTK_SIZE(({key}), {})", record.size));
        }
        Item::Record(record) if is_users => {
            lines.push(format!("CTK_TYPE(({key}), {}, {})", record.size, record.align));
            fields(&mut lines, key, ("", 0), definition, merged);
            lines.extend(field_count(key, record, definition, merged));
        }
        Item::Enum(enumeration) if is_users => {
            lines.push(format!("CTK_SIZE(({key}), {})", enumeration.size));
            let values = enumeration.enumerators.iter();
            lines.extend(values.map(|it| integer(&format!("{key}::{}", it.name), it.value)));
        }
        _ => {}
    }
    lines
}

fn declaration_lines(name: &str, Bound { declaration, signature, .. }: &Bound) -> Vec<String> {
    let params =
        Vec::from_iter(signature.params.iter().map(|it| declarator(&it.ty, String::new())));
    let (params, result) = (params.join(", "), declarator(&signature.result, String::new()));
    match declaration.kind {
        Kind::Kernel => vec![format!("CTK_KERNEL(({name}), ({params}))")],
        Kind::Variable => vec![format!("CTK_VARIABLE(({name}), {result})")],
        Kind::HostFunction => {
            let values =
                signature.types().filter_map(Type::name).map(|it| format!("CTK_BY_VALUE(({it}))"));
            values.chain([format!("CTK_FUNCTION(({name}), ({result}), ({params}))")]).collect()
        }
    }
}

fn integer(name: &str, value: i128) -> String {
    // The macro compares as `unsigned long long`. C++ has no literal for `i64::MIN`, so that value
    // is written in hexadecimal, like those above `i64::MAX`.
    let literal = match i64::try_from(value) {
        Ok(small) if small != i64::MIN => small.to_string(),
        _ => format!("{:#x}", value as u64),
    };
    format!("CTK_INTEGER(({name}), {literal})")
}

/// Asserts the offset and type of each field of `definition`. That type is nested in the struct
/// `owner`, at the member path `path` and the byte offset `start`.
fn fields(
    lines: &mut Vec<String>,
    owner: &str,
    (path, start): (&str, u64),
    definition: &Definition,
    merged: &Merged,
) {
    let Item::Record(record) = &definition.item else { return };
    for field in record.fields.iter().filter(|it| !definition.private.contains(&it.name)) {
        let (mut name, offset) = (format!("{path}{}", field.name), start + field.offset);
        let mut named = Vec::new();
        field.ty.collect_names(&mut named);
        let Some(inner) =
            named.iter().map(|it| merged.types[it]).find(|it| it.origin == DefinedBy::Nameless)
        else {
            let ty = declarator(&field.ty, String::new());
            lines.push(format!("CTK_FIELD(({owner}), {name}, {offset}, {ty})"));
            continue;
        };
        if field.anonymous {
            fields(lines, owner, (path, offset), inner, merged);
            continue;
        }
        let size = merged.scope().of(&field.ty).extent().map_or(0, |it| it.size);
        lines.push(format!("CTK_PLACE(({owner}), {name}, {offset}, {size})"));
        let mut ty = &field.ty;
        while let Type::Array(element, _) = ty {
            (ty, name) = (element, name + "[0]");
        }
        if matches!(ty, Type::Named(_)) {
            fields(lines, owner, (&format!("{name}."), offset), inner, merged);
        }
    }
}

/// Asserts the number of fields, since a new field may fit in the padding and change no offset.
fn field_count(
    key: &str,
    record: &Record,
    definition: &Definition,
    merged: &Merged,
) -> Option<String> {
    let sizes = record.fields.iter().filter_map(|it| merged.scope().of(&it.ty).extent());
    let has_room = sizes.map(|it| it.size).sum::<u64>() < record.size;
    let names = Vec::from_iter((0..record.fields.len()).map(|index| format!("_{index}")));
    (has_room && definition.is_decomposable && !names.is_empty())
        .then(|| format!("CTK_COUNT(({key}), {})", names.join(", ")))
}

/// The type in C++ syntax, wrapped around `inner`, the part of the declarator written so far.
fn declarator(ty: &Type, inner: String) -> String {
    let base = match ty {
        Type::Pointer(access, to) => {
            let is_const = *access == Access::Const;
            let mut element = &**to;
            while let Type::Array(next, _) = element {
                element = next;
            }
            let pointer = match **to {
                Type::Array(..) => format!("(*{inner})"),
                _ => format!("*{inner}"),
            };
            return match (is_const, element, &**to) {
                (false, ..) => declarator(to, pointer),
                (true, Type::Pointer(..), Type::Pointer(..)) => {
                    declarator(to, format!("const {pointer}"))
                }
                (true, Type::Pointer(..), _) => {
                    format!("ctk_const<{}> *{inner}", declarator(to, String::new()))
                }
                (true, ..) => format!("const {}", declarator(to, pointer)),
            };
        }
        Type::Array(element, length) => return declarator(element, format!("{inner}[{length}]")),
        Type::Named(key) => key,
        Type::Void | Type::Callback(_) => "void",
        Type::Scalar(scalar) => match scalar {
            Scalar::Bool => "bool",
            Scalar::Char => "char",
            Scalar::I8 => "signed char",
            Scalar::U8 => "unsigned char",
            Scalar::I16 => "short",
            Scalar::U16 => "unsigned short",
            Scalar::I32 => "int",
            Scalar::U32 => "unsigned",
            Scalar::Usize => "size_t",
            Scalar::Float => "float",
            Scalar::Double => "double",
            other if other.is_signed_integer() => "long long",
            _ => "unsigned long long",
        },
    };
    let gap = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
    format!("{base}{gap}{inner}")
}
