//! Writes the `static_assert`s that are appended to the user's source, so that the CUDA compiler
//! verifies every layout, value and signature that the Rust code relies on.
//! `templates/kernels/checks.cu.j2` defines the macros.

use indexmap::IndexMap;

use super::ir::Checks;
use super::merge::{self, Merged};
use super::types;
use crate::kernels::model::{DefinedBy, Definition, Program, Variant};
use crate::model::{Access, Item, Record, Scalar, Type, Value};

pub fn all(program: &Program, merged: &Merged) -> Vec<Checks> {
    let mut holders: IndexMap<String, Vec<&Variant>> = IndexMap::new();
    for variant in program.variants.iter().rev() {
        lines(variant, merged)
            .into_iter()
            .for_each(|it| holders.entry(it).or_default().push(variant));
    }
    let mut groups: IndexMap<_, Vec<String>> = IndexMap::new();
    for (line, variants) in holders {
        let is_general = variants.len() >= program.variants.len();
        let runs = if is_general { Vec::new() } else { merge::runs(variants.into_iter()) };
        groups.entry(runs).or_default().push(line);
    }
    let bounds = |run: &std::ops::Range<u32>| {
        ((run.start > 0).then_some(run.start), (run.end < u32::MAX).then_some(run.end))
    };
    let checks = groups.into_iter();
    checks.map(|(runs, lines)| Checks { runs: runs.iter().map(bounds).collect(), lines }).collect()
}

fn lines(variant: &Variant, merged: &Merged) -> Vec<String> {
    let mut lines = Vec::new();
    for (named, constant) in &merged.constants {
        if variant.constants.iter().any(|it| it.expression == named.expression) {
            let (name, digits) = (&named.expression, types::number(constant));
            lines.push(match (&constant.value, &constant.ty) {
                (Value::Int(value), _) => integer(name, *value),
                (_, Some(Type::Scalar(Scalar::Float))) => format!("CTK_FLOAT({name}, {digits}f)"),
                _ => format!("CTK_FLOAT({name}, {digits})"),
            });
        }
    }
    for (key, definition) in merged.types.iter().filter(|it| variant.types.contains_key(*it.0)) {
        let is_users = definition.origin == DefinedBy::User;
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
    }
    for bound in &merged.kernels {
        if let Some(kernel) = variant.kernels.iter().find(|it| it.name == bound.kernel.name) {
            let params = bound.params.iter().map(|it| declarator(&it.ty, String::new()));
            let params = Vec::from_iter(params).join(", ");
            lines.push(format!("CTK_KERNEL(({}), ({params}))", kernel.expression));
        }
    }
    lines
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
                    format!("ctk::constant<{}> *{inner}", declarator(to, String::new()))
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
