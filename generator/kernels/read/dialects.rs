//! Compares a source for NVRTC with what nvcc would make of it, since `from_module` takes an image
//! from either compiler.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::common::progress;
use crate::kernels::model::{Architecture, Declaration, Kind, Program, Variant};
use crate::kernels::parse::{self, Dialect, Files, Input, Job, Setting, words};
use crate::model::Item;

/// Adds nvcc's symbols to the kernels, and warns of whatever depends on a compiler's own macros.
pub fn compare_with_nvcc(
    job: &Job,
    files: &Files,
    program: &mut Program,
    architecture: Architecture,
) -> Result<()> {
    let is_compiled = |it: &Variant| it.covers(architecture);
    let Some(index) = program.variants.iter().position(is_compiled) else { return Ok(()) };
    let own = &program.variants[index];
    let all_words = files.iter().flat_map(|file| words(&file.code)).map(|(_, word)| word);
    let macros = BTreeSet::from_iter(all_words.filter(|word| job.device.is_compiler_macro(word)));
    if macros.is_empty() && !own.declarations.iter().any(has_varying_symbol) {
        return Ok(());
    }
    let settings = [Dialect::NvccOnLinux, Dialect::NvccOnWindows].map(|dialect| Setting {
        architectures: 0..0,
        input: Input::Source(architecture, dialect),
    });
    // A header that only nvcc includes is not one of NVRTC's inputs.
    let others = parse::variants(job, &mut files.clone(), &settings).unwrap_or_default();

    let (mut absent, mut differing) = (BTreeSet::new(), BTreeSet::new());
    for other in others.iter().filter(|_| !macros.is_empty()) {
        differing.extend(differences(own, other));
        absent.extend(kernels_only_in(other, own));
        absent.extend(kernels_only_in(own, other).filter(|_| other.errors == own.errors));
    }
    let list = |names: &BTreeSet<&str>| progress::list(names.iter().map(|it| format!("`{it}`")));
    let cause = format!("as {} uses {}", job.shown_source(), list(&macros));
    let mut warnings = Vec::new();
    if !absent.is_empty() {
        warnings.push(format!(
            "only one of NVRTC and nvcc has {}, {cause}. These launchers follow NVRTC; to follow nvcc, \
             use --compiler nvcc",
            list(&absent)
        ));
    }
    if !differing.is_empty() {
        warnings.push(format!(
            "NVRTC and nvcc differ on {}, {cause}. These launchers follow NVRTC, so they have no \
             `from_module`; for an image that nvcc builds, use --compiler nvcc",
            list(&differing)
        ));
    }
    program.differs_under_nvcc = !differing.is_empty();
    program.warnings.extend(warnings);

    for declaration in program.variants.iter_mut().flat_map(|it| &mut it.declarations) {
        let same = Vec::from_iter(others.iter().filter_map(|it| counterpart(declaration, it)));
        declaration.symbols.extend(same.into_iter().flat_map(|it| it.symbols.clone()));
    }
    Ok(())
}

/// Whether its symbol may be mangled from a typedef such as `size_t`.
fn has_varying_symbol(declaration: &Declaration) -> bool {
    declaration.symbols.iter().any(|it| it.starts_with("_Z"))
        && declaration.overload.contains("long")
}

/// `int64_t` is `long` for one compiler and `long long` for another, which is no difference to Rust.
fn without_long_long(text: &str) -> String {
    text.replace("long long", "long")
}

fn counterpart<'a>(own: &Declaration, other: &'a Variant) -> Option<&'a Declaration> {
    let mut namesakes = other
        .declarations
        .iter()
        .filter(|it| without_long_long(&it.path) == without_long_long(&own.path));
    let same = namesakes
        .clone()
        .find(|it| without_long_long(&it.overload) == without_long_long(&own.overload));
    same.or(namesakes.next().filter(|_| namesakes.next().is_none()))
}

fn kernels_only_in<'a>(own: &'a Variant, other: &'a Variant) -> impl Iterator<Item = &'a str> {
    let kernels = own.declarations.iter().filter(|it| it.kind == Kind::Kernel);
    kernels.filter(|it| counterpart(it, other).is_none()).map(Declaration::shown)
}

/// The names of what both variants have, but with another layout, signature or value.
fn differences<'a>(own: &'a Variant, other: &Variant) -> Vec<&'a str> {
    fn differ(a: impl std::fmt::Debug, b: impl std::fmt::Debug) -> bool {
        without_long_long(&format!("{a:?}")) != without_long_long(&format!("{b:?}"))
    }
    let mut names = Vec::new();
    for declaration in &own.declarations {
        if let (Ok(a), Some(Ok(b))) =
            (&declaration.signature, counterpart(declaration, other).map(|it| &it.signature))
            && differ(Vec::from_iter(a.types()), Vec::from_iter(b.types()))
        {
            names.push(declaration.shown());
        }
    }
    let is_known = |item: &Item| matches!(item, Item::Record(_) | Item::Enum(_));
    for (key, a) in own.types.iter().filter(|(_, it)| is_known(&it.item)) {
        let mut same =
            other.types.iter().filter(|(other, b)| is_known(&b.item) && !differ(key, other));
        names.extend(same.any(|(_, b)| differ(&a.item, &b.item)).then_some(key.as_str()));
    }
    for a in &own.constants {
        let mut same = other.constants.iter().filter(|b| b.expression == a.expression);
        names.extend(same.any(|b| a.constant != b.constant).then_some(a.expression.as_str()));
    }
    names
}
