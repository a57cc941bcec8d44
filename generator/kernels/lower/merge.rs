//! Merges the declarations that were parsed for different GPU architectures. A declaration that
//! cannot be bound exactly is skipped with a warning.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::registers;
use crate::kernels::model::{
    Declaration, DefinedBy, Definition, Kind, NamedConstant, Program, Signature, Variant, describe,
};
use crate::model::{Api, Constant, Item, Release, Scope, Target, Type};
use crate::rust::layout::Layout;

/// Struct layouts are computed as for device code on a Linux x86-64 host.
const TARGET: Target = Target::LinuxX64;

const DIFFERS: &str = "it differs between architectures; choose among them with --arch";

pub struct Merged<'a> {
    pub program: &'a Program,
    pub declarations: Vec<Bound<'a>>,
    pub constants: Vec<(&'a NamedConstant, &'a Constant)>,
    /// The types that the declarations use, directly or not, followed by the types of the constants.
    pub types: IndexMap<&'a str, &'a Definition>,
    pub warnings: Vec<String>,
    api: Api,
}

pub struct Bound<'a> {
    pub declaration: &'a Declaration,
    pub signature: &'a Signature,
    /// The declaration as each range of architectures that has it sees it.
    pub versions: Vec<(&'a Variant, &'a Declaration)>,
    /// Those architectures, in words. `None` if all of them have it.
    pub only: Option<String>,
}

impl<'a> Merged<'a> {
    pub fn new(program: &'a Program, release: Release) -> Self {
        let variants = &program.variants;
        let (all, api) = all_types(variants, release);
        let ((declarations, constants, types), warnings) =
            (Default::default(), program.warnings.clone());
        let mut merged = Self { program, declarations, constants, types, warnings, api };

        for versions in by_name(variants, |it| &it.declarations, |it| &it.name) {
            let declaration = versions[0].1;
            match merged.bind(&versions, &all) {
                Ok(signature) => {
                    let runs = runs(versions.iter().map(|it| it.0));
                    let only = Vec::from_iter(runs.iter().map(describe)).join(", and ");
                    let only = (versions.len() < variants.len()).then_some(only);
                    merged.declarations.push(Bound { declaration, signature, versions, only });
                }
                Err(reason) => merged.warnings.push(declaration.skipped(&reason)),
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
        for name in variants.last().iter().flat_map(|it| &it.idle_templates) {
            merged.warnings.push(format!(
                "skipped the template `{name}`: it has no instance; name one with \
                 --instantiate 'NAME={name}<ARGUMENTS>'"
            ));
        }
        merged
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { apis: &[], api: &self.api, target: TARGET }
    }

    /// The type, and each type that it holds by value.
    pub fn contents<'t>(&'t self, ty: &'t Type) -> Vec<&'t Type> {
        let inner = match ty {
            Type::Array(element, _) => vec![&**element],
            Type::Named(key) => match self.scope().item(key) {
                Some(Item::Record(record)) if self.is_defined_by_us(key) => {
                    record.fields.iter().map(|field| &field.ty).collect()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        inner.into_iter().flat_map(|it| self.contents(it)).chain([ty]).collect()
    }

    fn is_defined_by_us(&self, key: &str) -> bool {
        self.types.get(key).is_some_and(|it| !matches!(it.origin, DefinedBy::Rust(_)))
    }

    fn bind(
        &mut self,
        versions: &[(&'a Variant, &'a Declaration)],
        all: &HashMap<&'a str, &'a Definition>,
    ) -> Result<&'a Signature, String> {
        let signatures = versions.iter().map(|it| it.1.signature.as_ref().map_err(String::clone));
        let signatures: Vec<_> = signatures.collect::<Result<_, _>>()?;
        let signature = signatures[0];
        if signatures.iter().any(|other| other.types().ne(signature.types())) {
            return Err(DIFFERS.into());
        }
        let before = self.types.len();
        self.add_types_of(signature.types(), all)?;
        let is_for_host = versions[0].1.kind == Kind::HostFunction;
        let unmatched =
            signature.types().find(|ty| is_for_host && registers::may_differ(self.scope(), ty));
        if let Some(key) = unmatched.and_then(Type::name) {
            self.types.truncate(before);
            return Err(format!(
                "Rust would pass `{key}` in other registers than C++ does, as it has padding or a \
                 union beside floats; pass a pointer"
            ));
        }
        Ok(signature)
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
        // `marks.h` declares the half types even for an architecture that does not include them.
        if matches!(definition.origin, DefinedBy::Rust(_)) && all.contains_key(key.as_str()) {
            if matches!(definition.item, Item::Record(_)) {
                put(&mut api, key, definition.item.clone());
            }
            continue;
        }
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

/// Groups the declarations or constants of all architecture ranges by name, in the order in which
/// the newest range declares them. Overloads are told apart by their order.
fn by_name<'a, T>(
    variants: &'a [Variant],
    list: impl Fn(&Variant) -> &Vec<T>,
    name: impl Fn(&T) -> &String,
) -> impl Iterator<Item = Vec<(&'a Variant, &'a T)>>
where
    T: 'a,
{
    let mut found: IndexMap<(&String, usize), Vec<_>> = IndexMap::new();
    for variant in variants.iter().rev() {
        let mut counts: HashMap<&String, usize> = HashMap::new();
        for item in list(variant) {
            let count = counts.entry(name(item)).and_modify(|count| *count += 1).or_default();
            found.entry((name(item), *count)).or_default().push((variant, item));
        }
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
