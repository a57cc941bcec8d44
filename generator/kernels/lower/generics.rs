//! Builds one generic method for each set of kernels that differ only in an element type.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use wildmatch::WildMatch;

use super::ir::{ElementTrait, Generic, Launcher, Parameter, Passing};
use super::methods::{self, Method};
use super::spelling::Names;
use crate::common::progress;
use crate::kernels::model::{Declaration, Family, Kind};
use crate::kernels::parse::flattened;
use crate::rust::names;

/// Kernels with one signature, in which an element type is replaced by a type parameter.
struct Unified<'a> {
    params: Vec<Parameter>,
    /// Each element type, with its kernel.
    instances: IndexMap<&'a str, &'a Launcher>,
    /// Why a kernel was left out, if one was: Rust has no type of its own for its element.
    omission: Option<String>,
}

/// `kernels` has the launcher of each kernel in `methods`, in the same order.
pub fn all(
    methods: &[Method],
    kernels: &[Launcher],
    families: &[Family],
    names: &mut Names,
) -> Result<(Vec<Generic>, Option<ElementTrait>)> {
    let own = methods::own_names(names.sources()).iter().map(|it| (*it).to_owned());
    let mut taken =
        HashSet::<String>::from_iter(own.chain(methods.iter().map(|it| it.name.clone())));
    let parameter = names::unique("T", |it| names.is_type(it));
    let mut found = Vec::new();
    for family in families {
        let (pattern, name) =
            (WildMatch::new(&family.pattern), names::identifier(&family.name).into_owned());
        let members = Vec::from_iter(kernels.iter().filter(|it| pattern.matches(&it.name)));
        let unified = unify(&members, &parameter)
            .map_err(|cause| anyhow!("--generic '{family}': {cause}"))?;
        if let Some(cause) = &unified.omission {
            bail!("--generic '{family}': {cause}; use a narrower pattern");
        }
        ensure!(
            taken.insert(name.clone()),
            "--generic '{family}': there is a method `{name}` already; choose another name"
        );
        found.push((name, unified));
    }
    for ((prefix, template, _), instances) in by_template(methods, kernels) {
        for (others, unified) in groups(&instances, &parameter) {
            let name = flattened(&format!("{prefix}{template} {others}"));
            let name = names::identifier(&name).into_owned();
            found.extend(taken.insert(name.clone()).then_some((name, unified)));
        }
    }
    let generics =
        Vec::from_iter(found.into_iter().map(|(name, it)| generic(name, it, &parameter, names)));
    let element = element_trait(&generics, names);
    Ok((generics, element))
}

/// An instance's template arguments, and its launcher.
type Instance<'a> = (&'a [String], &'a Launcher);

/// The instances of each template, by a prefix for its generic methods, its name and its place. Where
/// several sources have their own copies of a template's instance, each source has its own prefix.
fn by_template<'a>(
    methods: &'a [Method],
    kernels: &'a [Launcher],
) -> IndexMap<(&'a str, &'a str, &'a str), Vec<Instance<'a>>> {
    let mut found: IndexMap<_, Vec<_>> = IndexMap::new();
    let methods = methods.iter().filter(|it| it.bound.declaration.kind == Kind::Kernel);
    let prefixed = Vec::from_iter(methods.clone().filter(|it| !it.prefix.is_empty()));
    for (method, launcher) in methods.zip(kernels) {
        let Declaration { template: Some((name, arguments)), place, .. } = method.bound.declaration
        else {
            continue;
        };
        let sibling = prefixed
            .iter()
            .find(|it| it.source == method.source && it.bound.declaration.place == *place);
        let prefix = sibling.map_or("", |it| &it.prefix);
        found.entry((prefix, &**name, &**place)).or_default().push((&arguments[..], launcher));
    }
    found
}

/// Groups a template's instances by all their arguments but one. That one is chosen so that the
/// generic methods cover the most instances. Each group comes with the arguments that it shares,
/// unless all the instances share them.
fn groups<'a>(instances: &[Instance<'a>], parameter: &str) -> Vec<(String, Unified<'a>)> {
    let without = |position: usize| {
        let mut groups: IndexMap<String, Vec<&Launcher>> = IndexMap::new();
        for (arguments, launcher) in instances {
            let others = arguments.iter().enumerate().filter(|it| it.0 != position).map(|it| it.1);
            groups.entry(progress::list(others)).or_default().push(launcher);
        }
        let is_alone = groups.len() == 1;
        let unified = groups.into_iter().filter_map(|(others, kernels)| {
            let unified = unify(&kernels, parameter).ok().filter(|it| it.instances.len() > 1)?;
            Some((if is_alone { String::new() } else { others }, unified))
        });
        Vec::from_iter(unified)
    };
    let choices = (0..instances[0].0.len()).rev().map(without);
    choices
        .max_by_key(|groups| groups.iter().map(|it| it.1.instances.len()).sum::<usize>())
        .unwrap_or_default()
}

fn unify<'a>(kernels: &[&'a Launcher], parameter: &str) -> Result<Unified<'a>, String> {
    let [first, _, ..] = kernels else {
        return Err(format!("it must match at least two launchers, and matches {}", kernels.len()));
    };
    let misfit = |other: &Launcher| {
        format!(
            "`{}` and `{}` differ in more than one element type; use a narrower pattern",
            first.name, other.name
        )
    };
    if let Some(other) = kernels.iter().find(|it| it.params.len() != first.params.len()) {
        return Err(misfit(other));
    }
    let varies =
        |index: &usize| kernels.iter().any(|it| it.params[*index].ty != first.params[*index].ty);
    let varying = Vec::from_iter((0..first.params.len()).filter(varies));
    let position = *varying
        .first()
        .ok_or("the launchers have the same parameters, so no type can choose one")?;

    let mut unified = Unified { params: Vec::new(), instances: IndexMap::new(), omission: None };
    for kernel in kernels {
        let Some(element) = kernel.params[position].element.as_deref() else {
            unified.omission =
                Some(format!("`{}` takes `bool` or `void` where the others differ", kernel.name));
            continue;
        };
        let mut params = kernel.params.clone();
        for &index in &varying {
            let param = &mut params[index];
            if param.element.as_deref() != Some(element) {
                return Err(misfit(kernel));
            }
            // The element is the last name in the type, as in `[DevicePtr<f32>; 4]`.
            let at = param.ty.rfind(['[', '<']).map_or(0, |at| at + 1);
            param.ty.replace_range(at..at + element.len(), parameter);
            param.passing =
                if param.passing == Passing::Scalar { Passing::Bytes } else { param.passing };
        }
        if unified.instances.is_empty() {
            unified.params = params;
        } else if unified
            .params
            .iter()
            .zip(&params)
            .any(|(a, b)| (&a.ty, a.passing) != (&b.ty, b.passing))
        {
            return Err(misfit(kernel));
        }
        let other = *unified.instances.entry(element).or_insert(kernel);
        if other.name != kernel.name {
            unified.omission =
                Some(format!("`{}` and `{}` are both for `{element}`", other.name, kernel.name));
        }
    }
    Ok(unified)
}

fn generic(
    name: String,
    Unified { params, instances, .. }: Unified,
    parameter: &str,
    names: &mut Names,
) -> Generic {
    let capitalized = name.split('_').flat_map(|word| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
    });
    let bound = names.fresh(&format!("{}Element", String::from_iter(capitalized)));
    let (first, launchers) = (
        instances[0],
        progress::list(instances.values().map(|it| format!("[`Self::{}`]", it.name))),
    );
    let own_doc = Some(&first.doc).filter(|doc| {
        !doc.starts_with("Launches `") && instances.values().all(|it| it.doc == **doc)
    });
    let doc = String::from_iter(own_doc.map(|doc| format!("{doc}\n\n")));
    Generic {
        doc: format!("{doc}Launches the kernel for `{parameter}`: one of {launchers}."),
        name,
        generics: [format!("{parameter}: {bound}")]
            .into_iter()
            .chain(first.generics.clone())
            .collect(),
        bound,
        parameter: parameter.to_owned(),
        params,
        instances: instances
            .iter()
            .map(|(element, it)| ((*element).to_owned(), it.name.clone()))
            .collect(),
    }
}

/// One trait for a program to be generic over. It has at least two types, chosen so that as many
/// methods as possible accept them all.
fn element_trait(generics: &[Generic], names: &mut Names) -> Option<ElementTrait> {
    let sets = generics.iter().map(|it| BTreeSet::from_iter(it.instances.iter().map(|it| &it.0)));
    let sets = Vec::from_iter(sets);
    let narrowed = BTreeSet::from_iter(&sets).into_iter().map(|start| {
        sets.iter().fold(start.clone(), |types, other| {
            Some(&types & other).filter(|common| common.len() >= 2).unwrap_or(types)
        })
    });
    let best = &narrowed.max_by_key(|own| {
        let accepting = sets.iter().filter(|it| it.is_superset(own)).count();
        // Beside floats, integers are usually indices.
        (own.iter().any(|it| *it == "f32"), accepting, own.len())
    })?;
    let accepting = generics.iter().zip(&sets).filter(|(_, set)| set.is_superset(best));
    Some(ElementTrait {
        name: names.fresh("Element"),
        bounds: accepting.map(|(generic, _)| generic.bound.clone()).collect(),
        types: best.iter().map(|it| (*it).clone()).collect(),
    })
}
