//! Merges the declarations that were parsed for different GPU architectures. A declaration that
//! cannot be bound exactly is skipped with a warning.

use std::collections::HashMap;

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use crate::kernels::model::{
    DefinedBy, Definition, Kernel, NamedConstant, Program, Variant, describe,
};
use crate::model::{Api, Constant, Item, Param, Release, Scope, Target, Type};
use crate::rust::layout::Layout;
use crate::rust::names;

/// The method names that the generated `Kernels` struct already uses, so no launcher may.
const METHODS: [&str; 3] = ["from_module", "load", "module"];

/// Struct layouts are computed as for device code on a Linux x86-64 host.
const TARGET: Target = Target::LinuxX64;

const DIFFERS: &str = "it differs between architectures; choose among them with --arch";

pub struct Merged<'a> {
    pub kernels: Vec<BoundKernel<'a>>,
    pub constants: Vec<(&'a NamedConstant, &'a Constant)>,
    /// The types that the kernels use, directly or not, followed by the types of the constants.
    pub types: IndexMap<&'a str, &'a Definition>,
    pub warnings: Vec<String>,
    api: Api,
}

pub struct BoundKernel<'a> {
    pub kernel: &'a Kernel,
    pub params: &'a [Param],
    /// The architectures that have the kernel, in words. `None` if all of them do.
    pub only: Option<String>,
}

impl<'a> Merged<'a> {
    pub fn new(program: &'a Program, release: Release) -> Result<Self> {
        let variants = &program.variants;
        variants.iter().try_for_each(refuse_clashes)?;
        let (all, api) = all_types(variants, release);
        let ((kernels, constants, types), warnings) =
            (Default::default(), program.warnings.clone());
        let mut merged = Self { kernels, constants, types, warnings, api };

        for versions in by_name(variants, |it| &it.kernels, |it| &it.name) {
            let is_bindable = |it: &&(_, &Kernel)| it.1.params.is_ok();
            let kernel = versions.iter().find(is_bindable).unwrap_or(&versions[0]).1;
            let types = |it: &'a Kernel| {
                Some(Vec::from_iter(it.params.as_ref().ok()?.iter().map(|it| &it.ty)))
            };
            let outcome = match &kernel.params {
                Err(reason) => Err(reason.clone()),
                Ok(_) if versions.iter().any(|it| types(it.1) != types(kernel)) => {
                    Err(DIFFERS.into())
                }
                Ok(params) => {
                    merged.add_types_of(params.iter().map(|it| &it.ty), &all).map(|()| params)
                }
            };
            match outcome {
                Ok(params) => {
                    let runs = runs(versions.iter().map(|it| it.0));
                    let only = Vec::from_iter(runs.iter().map(describe)).join(", and ");
                    let only = (versions.len() < variants.len()).then_some(only);
                    merged.kernels.push(BoundKernel { kernel, params, only });
                }
                Err(reason) => merged.warnings.push(format!(
                    "{}: skipped the kernel `{}`: {reason}",
                    kernel.place, kernel.expression
                )),
            }
        }
        for versions in by_name(variants, |it| &it.constants, |it| &it.expression) {
            let named = versions[0].1;
            let outcome = match &named.constant {
                Err(reason) => Err(reason.clone()),
                Ok(_) if versions.iter().any(|it| it.1.constant != named.constant) => {
                    Err(DIFFERS.into())
                }
                Ok(constant) => merged.add_types_of(&constant.ty, &all).map(|()| constant),
            };
            match outcome {
                Ok(constant) => merged.constants.push((named, constant)),
                Err(why) => merged
                    .warnings
                    .push(format!("skipped the constant `{}`: {why}", named.expression)),
            }
        }
        for name in variants.last().iter().flat_map(|it| &it.templates) {
            merged.warnings.push(format!(
                "skipped the template `{name}`: it has no instance; name one with \
                 --instantiate 'NAME={name}<ARGUMENTS>'"
            ));
        }
        Ok(merged)
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { apis: &[], api: &self.api, target: TARGET }
    }

    /// Adds every type that the roots contain or point to. Fails if any of them cannot be bound.
    fn add_types_of(
        &mut self,
        roots: impl IntoIterator<Item = &'a Type>,
        all: &HashMap<&'a str, &'a Definition>,
    ) -> Result<(), String> {
        let mut names = Vec::new();
        roots.into_iter().for_each(|ty| ty.collect_names(&mut names));
        let (mut reached, mut next) = (IndexSet::<&str>::from_iter(names), 0);
        while let Some(&key) = reached.get_index(next) {
            next += 1;
            match self.scope().item(key) {
                _ if self.types.contains_key(key) => {}
                Some(Item::Skipped { reason }) => return Err(format!("`{key}`: {reason}")),
                _ if matches!(all[key].origin, DefinedBy::Rust(_)) => {}
                _ => reached.extend(all[key].item.references()),
            }
        }
        self.types.extend(reached.into_iter().map(|key| (key, all[key])));
        Ok(())
    }
}

/// Every type's definition, and the same types as an [`Api`] so that their layouts can be computed.
fn all_types(variants: &[Variant], release: Release) -> (HashMap<&str, &Definition>, Api) {
    let mut api =
        Api { library: String::new(), release, targets: TARGET.into(), items: Default::default() };
    let put = |api: &mut Api, key: &str, item| {
        api.items.variants_mut(key.to_owned()).insert(TARGET.into(), item);
    };
    let skipped = |reason: &str| Item::Skipped { reason: reason.to_owned() };
    let mut all = HashMap::new();
    for (key, definition) in variants.iter().flat_map(|it| &it.types) {
        match all.insert(key.as_str(), definition) {
            None => put(&mut api, key, definition.item.clone()),
            Some(it) if (&it.item, it.underlying) == (&definition.item, definition.underlying) => {}
            Some(_) => put(&mut api, key, skipped(DIFFERS)),
        }
    }
    let scope = Scope { apis: &[], api: &api, target: TARGET };
    let is_inexpressible = |key: &&&str| {
        let Some(Item::Record(record)) = scope.item(key) else { return false };
        // A record that contains a skipped type is reported with that type's reason instead.
        record.fields.iter().all(|it| scope.of(&it.ty).extent().is_some())
            && Layout::of(record, scope).is_none()
    };
    for key in Vec::from_iter(all.keys().filter(is_inexpressible)) {
        put(&mut api, key, skipped("Rust cannot express its layout"));
    }
    (all, api)
}

/// Groups the kernels or constants of all architecture ranges by name, in the order in which the
/// newest range declares them.
fn by_name<'a, T>(
    variants: &'a [Variant],
    list: impl Fn(&Variant) -> &Vec<T>,
    name: impl Fn(&T) -> &String,
) -> impl Iterator<Item = Vec<(&'a Variant, &'a T)>>
where
    T: 'a,
{
    let mut found: IndexMap<&String, Vec<_>> = IndexMap::new();
    for variant in variants.iter().rev() {
        list(variant).iter().for_each(|it| found.entry(name(it)).or_default().push((variant, it)));
    }
    found.into_values()
}

/// The architecture ranges that `variants` cover, oldest first, with adjacent ranges joined.
pub fn runs<'a>(variants: impl Iterator<Item = &'a Variant>) -> Vec<std::ops::Range<u32>> {
    let mut runs = Vec::from_iter(variants.map(|it| it.architectures.clone()));
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let touches = last.end >= next.start;
        last.end = if touches { next.end } else { last.end };
        touches
    });
    runs
}

fn refuse_clashes(variant: &Variant) -> Result<()> {
    let mut by_name: IndexMap<_, Vec<&Kernel>> = IndexMap::new();
    for kernel in &variant.kernels {
        by_name.entry(names::identifier(&kernel.name)).or_default().push(kernel);
    }
    for (name, kernels) in by_name {
        let problem = match kernels.len() {
            1 if METHODS.contains(&&*name) => {
                format!("the generated `Kernels` struct already has a method `{name}`")
            }
            1 => continue,
            count => format!("{count} kernels would be called `{name}`"),
        };
        let options = kernels.iter().enumerate().map(|(index, it)| {
            let is_cast = it.expression.starts_with("static_cast");
            let what = if is_cast { &it.overload } else { &it.expression };
            format!("\n    --instantiate '{name}_{}={what}'    ({})", index + 1, it.place)
        });
        bail!("{problem}; choose another name, as with{}", String::from_iter(options));
    }
    Ok(())
}
