//! Reads the value of each struct constant, in a third parse that declares one variable (a probe)
//! for every scalar in the constant.
//!
//! A probe reads one member of a compound literal, which every libclang can evaluate, whereas only
//! newer versions evaluate a variable's members. This way clang applies C's rules of
//! initialization, and codegen need not.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::Result;
use clang::diagnostic::Severity;
use clang::{EvaluationResult, Index};

use super::macro_text::words;
use super::{Job, unit};
use crate::clang::skip::{OrSkip, SkipReason, skip};
use crate::model::{
    Api, Constant, Item, Part, RecordKind, Scalar, Scope, ScopedType, Step, Type, Value,
};

/// Limits on the probe variables that read one struct constant. Each probe repeats the whole
/// initializer, so their total text is limited as well as their number.
const MAX_NUMBERS: usize = 16_384;
const MAX_TEXT: usize = 8 << 20;

/// The clang warnings which show that an initializer list is meant for another type.
const WRONG_TYPE_WARNINGS: &[&str] = &["excess-initializers", "int-conversion"];
/// Further clang warnings that become errors if the initializer list's type was only inferred.
const INEXACT_TYPE_WARNINGS: &[&str] =
    &["missing-braces", "braced-scalar-init", "constant-conversion", "literal-conversion"];

const PREFIX: &str = "__ctk_part_";

/// A struct constant whose value has not been read yet.
#[derive(Clone)]
pub struct Initializer {
    pub ty: Type,
    /// The type's name in C.
    pub c_type: String,
    /// The initializer's source, with every macro expanded.
    pub text: String,
    /// Whether the type was inferred from a `sizeof` in the list. The list must then match the type
    /// more strictly.
    pub is_inferred: bool,
}

/// The members of a type, with a probe at each scalar.
enum ProbeTree {
    /// A scalar, with the index of its probe.
    Number(usize, Number),
    All(Vec<(Step, ProbeTree)>),
    /// A union. clang can evaluate only the member that was initialized.
    OneOf(Vec<(Step, ProbeTree)>),
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Float,
    Signed,
    /// An unsigned integer or a pointer, with its size in bytes.
    Unsigned(u64),
    Callback,
}

/// Stores the value of each of the `initializers` in `api`, or marks the constant as skipped.
pub fn fill(
    index: &Index,
    job: &Job,
    initializers: &BTreeMap<String, Initializer>,
    api: &mut Api,
) -> Result<()> {
    if initializers.is_empty() {
        return Ok(());
    }
    let scope = Scope { apis: &[], api, target: job.target };
    let (mut source, mut plans) = (unit::includes(job)?, Vec::new());
    for (at, initializer) in initializers.values().enumerate() {
        let mut numbers = Vec::new();
        let limit = MAX_NUMBERS.min(MAX_TEXT / initializer.text.len().max(1));
        plans.push(tree(scope.of(&initializer.ty), "", limit, &mut numbers).inspect(|_| {
            source += &probes(at, initializer, &numbers);
        }));
    }

    let unit = unit::parse(index, job, &source, unit::ParsePurpose::StructValues)?;
    let errors = unit.get_diagnostics().into_iter();
    let errors = errors.filter(|diagnostic| diagnostic.get_severity() >= Severity::Error);
    let failed: BTreeSet<u32> = (errors.map(|error| error.get_location().get_expansion_location()))
        .filter(|at| at.file.is_some_and(|file| file.get_path().ends_with(unit::MAIN_FILE)))
        .map(|at| at.line)
        .collect();
    let compiled = unit.get_entity().get_children().into_iter().filter(|probe| {
        let line = probe.get_location().map(|at| at.get_expansion_location().line);
        unit::is_probe(*probe) && line.is_some_and(|line| !failed.contains(&line))
    });
    let compiled: HashMap<_, _> =
        compiled.filter_map(|probe| Some((probe.get_name()?, probe))).collect();

    for (at, ((name, initializer), plan)) in initializers.iter().zip(plans).enumerate() {
        let item = plan.and_then(|tree| {
            if !compiled.contains_key(&format!("{PREFIX}{at}")) {
                let advice = "; name its type under `constant_types`";
                let advice = if initializer.is_inferred { advice } else { "" };
                return skip(format!("no constant that fits `{}`{advice}", initializer.ty));
            }
            let evaluate = |probe| compiled.get(&format!("{PREFIX}{at}_{probe}"))?.evaluate();
            let Some(parts) = read(&tree, &evaluate) else {
                return skip("a part of it is an address, or no number that Rust can write");
            };
            let (ty, value) = (Some(initializer.ty.clone()), Value::Parts(parts));
            Ok(Item::Constant(Constant { ty, value }))
        });
        let item = item.unwrap_or_else(|SkipReason(reason)| Item::Skipped { reason });
        api.items.variants_mut(name.clone()).insert(job.target.into(), item);
    }
    Ok(())
}

/// Adds each scalar in the type to `numbers`, with its C member path, such as `.a[2].b`.
fn tree(
    ty: ScopedType,
    path: &str,
    limit: usize,
    numbers: &mut Vec<(String, Number)>,
) -> OrSkip<ProbeTree> {
    let too_large = || skip("it holds too many numbers to read one by one");
    let ty = ty.resolve();
    let number = match (ty.ty, ty.item()) {
        (_, Some(Item::Record(record))) => {
            let mut members = Vec::new();
            for field in &record.fields {
                let path =
                    if field.anonymous { path.into() } else { format!("{path}.{}", field.name) };
                let before = numbers.len();
                let member = tree(ty.beside(&field.ty), &path, limit, numbers)?;
                if numbers.len() > before {
                    members.push((Step::Field(field.name.clone()), member));
                }
            }
            let is_union = record.kind == RecordKind::Union;
            return Ok(if is_union { ProbeTree::OneOf(members) } else { ProbeTree::All(members) });
        }
        (Type::Array(_, length), _) if *length > limit as u64 => return too_large(),
        (Type::Array(..), _) if ty.extent().is_some_and(|extent| extent.size == 0) => {
            return Ok(ProbeTree::All(Vec::new()));
        }
        (Type::Array(element, length), _) => {
            let each = (0..*length).map(|at| {
                let path = format!("{path}[{at}]");
                Ok((Step::Index(at), tree(ty.beside(element), &path, limit, numbers)?))
            });
            return each.collect::<OrSkip<_>>().map(ProbeTree::All);
        }
        (Type::Scalar(Scalar::Float | Scalar::Double), _) => Number::Float,
        (Type::Scalar(scalar), _) if scalar.is_signed_integer() || *scalar == Scalar::Char => {
            Number::Signed
        }
        (_, Some(Item::Enum(enumeration)))
            if enumeration.enumerators.iter().any(|value| value.value < 0) =>
        {
            Number::Signed
        }
        (Type::Callback(_), _) => Number::Callback,
        _ => match ty.extent() {
            Some(extent) => Number::Unsigned(extent.size),
            None => return skip(format!("needs `{}`, which is skipped", ty.ty)),
        },
    };
    if numbers.len() == limit {
        return too_large();
    }
    numbers.push((path.to_owned(), number));
    Ok(ProbeTree::Number(numbers.len() - 1, number))
}

fn probes(at: usize, initializer: &Initializer, numbers: &[(String, Number)]) -> String {
    let Initializer { c_type, text, is_inferred, .. } = initializer;
    // The initializer is already macro-expanded, and a macro that is defined later may have the
    // name of a field, so every identifier in the initializer gets an `#undef` first.
    let all = [c_type, text].into_iter().chain(numbers.iter().map(|(path, _)| path));
    let used: BTreeSet<&str> = all.flat_map(|code| words(code)).collect();
    let mut source: String = used.iter().map(|word| format!("#undef {word}\n")).collect();

    source += "#pragma clang diagnostic push\n";
    for warning in
        WRONG_TYPE_WARNINGS.iter().chain(INEXACT_TYPE_WARNINGS.iter().filter(|_| *is_inferred))
    {
        let _ = writeln!(source, "#pragma clang diagnostic error \"-W{warning}\"");
    }
    let _ = writeln!(source, "static {c_type} {PREFIX}{at} = {text};");
    source += "#pragma clang diagnostic pop\n";

    let cast = if text.starts_with('{') { format!("({c_type})") } else { String::new() };
    for (probe, (path, number)) in numbers.iter().enumerate() {
        let ty = if *number == Number::Float { "double" } else { "long long" };
        let _ = writeln!(source, "static {ty} {PREFIX}{at}_{probe} = ({ty})({cast}{text}){path};");
    }
    source
}

/// The struct constant's nonzero members. `None` if the value of some member cannot be represented
/// exactly.
fn read(
    tree: &ProbeTree,
    evaluate: &impl Fn(usize) -> Option<EvaluationResult>,
) -> Option<Vec<Part>> {
    let member = |(step, tree): &(Step, ProbeTree)| {
        let mut parts = read(tree, evaluate)?;
        parts.iter_mut().for_each(|part| part.path.insert(0, step.clone()));
        Some(parts)
    };
    let value = match tree {
        ProbeTree::All(members) => {
            return Some(members.iter().map(member).collect::<Option<Vec<_>>>()?.concat());
        }
        ProbeTree::OneOf(members) if members.is_empty() => return Some(Vec::new()),
        ProbeTree::OneOf(members) => return members.iter().find_map(member),
        ProbeTree::Number(probe, number) => match (evaluate(*probe)?, *number) {
            (EvaluationResult::SignedInteger(0), _) => return Some(Vec::new()),
            (EvaluationResult::SignedInteger(value), Number::Signed) => Value::Int(value.into()),
            (EvaluationResult::SignedInteger(value), Number::Unsigned(size)) => {
                Value::Int(i128::from(value) & ((1 << (8 * size.min(8))) - 1))
            }
            (EvaluationResult::Float(value), _) if value.to_bits() == 0 => return Some(Vec::new()),
            // The model can store only the standard NaN, and none with another payload.
            (EvaluationResult::Float(value), _)
                if !value.is_nan() || value.to_bits() == f64::NAN.to_bits() =>
            {
                Value::Float(value)
            }
            _ => return None,
        },
    };
    Some(vec![Part { path: Vec::new(), value }])
}
