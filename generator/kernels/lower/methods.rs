//! Gives each kernel and variable of all the sources its own method name.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::merge::{Bound, Merged};
use crate::kernels::model::Kind;
use crate::rust::names;

/// The methods that the generated `Kernels` struct has itself: for one source, and for several.
const OWN: [&str; 5] = ["from_module", "load", "module", "from_modules", "modules"];

pub struct Method<'a> {
    pub name: String,
    /// The index of its source.
    pub source: usize,
    /// The start of its name, if that is its source's name.
    pub prefix: String,
    pub bound: &'a Bound<'a>,
}

/// A name that several sources have starts with each one's file name.
pub fn all<'a>(merged: &'a [Merged<'a>]) -> Result<Vec<Method<'a>>> {
    let mut methods = Vec::new();
    let mut by_name: HashMap<&str, Vec<(usize, &Bound)>> = HashMap::new();
    for (source, own) in merged.iter().enumerate() {
        for bound in &own.declarations {
            let namesakes = by_name.entry(&bound.declaration.name).or_default();
            let is_same = |(other, it): &(usize, &Bound)| {
                *other != source
                    && is_same_instance(it, bound)
                    && !share_a_variable(&merged[*other], own)
            };
            if !namesakes.iter().any(is_same) {
                namesakes.push((source, bound));
                methods.push(Method {
                    name: bound.declaration.name.clone(),
                    source,
                    prefix: String::new(),
                    bound,
                });
            }
        }
    }
    for Method { name, source, prefix, .. } in &mut methods {
        if by_name[name.as_str()].iter().any(|(other, _)| other != source) {
            *prefix = prefixed(merged, *source, "");
        }
        *name = names::identifier(&format!("{prefix}{name}")).into_owned();
    }

    let (kernels, variables): (Vec<_>, Vec<_>) =
        methods.iter_mut().partition(|it| it.bound.declaration.kind == Kind::Kernel);
    let own = own_names(merged.len());
    refuse_clashes(&kernels, own)?;
    let mut taken = HashSet::<String>::from_iter(kernels.iter().map(|it| it.name.clone()));
    for variable in variables {
        variable.name = names::unique(&variable.name, |it| own.contains(&it) || taken.contains(it));
        taken.insert(variable.name.clone());
    }
    Ok(methods)
}

pub fn own_names(sources: usize) -> &'static [&'static str] {
    if sources == 1 { &OWN[..3] } else { &OWN }
}

/// The name with its source's file name before it. If two sources have that file name, the folder's
/// name is added too.
pub fn prefixed(merged: &[Merged], source: usize, name: &str) -> String {
    let stem = |path: &Path| {
        path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '.', ' '], "_")
    };
    let path = &merged[source].program.files[0].path;
    let namesakes = merged.iter().filter(|it| stem(&it.program.files[0].path) == stem(path));
    match path.parent().filter(|_| namesakes.count() > 1) {
        Some(folder) => format!("{}_{}_{name}", stem(folder), stem(path)),
        None => format!("{}_{name}", stem(path)),
    }
}

/// Whether each symbol would still name one thing if all the sources were linked into one module.
pub fn have_distinct_symbols(methods: &[Method]) -> bool {
    let mut sources = HashMap::new();
    methods.iter().all(|method| {
        let mut symbols = method.bound.declaration.symbols.iter();
        symbols.all(|symbol| *sources.entry(symbol).or_insert(method.source) == method.source)
    })
}

/// C++ lets several sources instantiate a header's template, and requires the instances to be alike.
fn is_same_instance(a: &Bound, b: &Bound) -> bool {
    let (a, b) = (a.declaration, b.declaration);
    a.template.is_some() && !a.is_internal && (&a.overload, &a.place) == (&b.overload, &b.place)
}

/// Each module has its own copy of a header's variable, so the header's kernels may differ too.
fn share_a_variable(a: &Merged, b: &Merged) -> bool {
    fn variables<'a>(merged: &'a Merged) -> impl Iterator<Item = &'a String> {
        let all = merged.program.variants.iter().flat_map(|it| &it.declarations);
        all.filter(|it| it.kind == Kind::Variable).map(|it| &it.path)
    }
    variables(a).any(|own| variables(b).any(|other| own == other))
}

fn refuse_clashes(kernels: &[&mut Method], own: &[&str]) -> Result<()> {
    let mut by_name: IndexMap<&str, Vec<&Bound>> = IndexMap::new();
    kernels.iter().for_each(|it| by_name.entry(&it.name).or_default().push(it.bound));
    for (name, kernels) in by_name {
        let problem = match kernels.len() {
            1 if own.contains(&name) => {
                format!("the generated `Kernels` struct already has a method `{name}`")
            }
            1 => continue,
            count => format!("{count} kernels would be called `{name}`"),
        };
        let options = kernels.iter().map(|it| it.declaration).enumerate().map(|(index, it)| {
            format!("\n    --instantiate '{name}_{}={}'    ({})", index + 1, it.shown(), it.place)
        });
        bail!("{problem}; choose another name with these options:{}", String::from_iter(options));
    }
    Ok(())
}
