//! Moves each type that several libraries declare into the module `shared`, from which those
//! libraries re-export it. No library then needs another library's Cargo feature to use the type.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::{Discriminant, discriminant};

use super::{Definition, Module, ReleaseModule, SHARED, Shape, features};
use crate::project::manifest::Manifest;

/// Two libraries declare the same type if the kind of type and the tag match. The name is used
/// where there is no tag.
type TypeKey = (Discriminant<Shape>, String);

fn type_key(name: &str, definition: &Definition) -> Option<TypeKey> {
    match definition.shapes.first()? {
        Shape::Constant { .. } | Shape::Function(_) | Shape::Reexport { .. } => None,
        shape => Some((
            discriminant(shape),
            definition.declaration.tag.as_deref().unwrap_or(name).to_owned(),
        )),
    }
}

/// `releases` share one major version. A type that is shared in any of them is moved in all of
/// them, and keeps its first name, so that it stays the same Rust type from release to release.
pub fn extract(manifest: &Manifest, releases: &mut [ReleaseModule]) {
    let mut users: HashMap<TypeKey, (&str, HashSet<&str>)> = HashMap::new();
    for module in releases.iter().flat_map(|release| &release.modules) {
        for (name, definition) in &module.definitions {
            if let Some(key) = type_key(name, definition) {
                let (_, libraries) = users.entry(key).or_insert_with(|| (name, HashSet::new()));
                libraries.insert(&module.library);
            }
        }
    }
    users.retain(|_, (_, libraries)| libraries.len() > 1);
    let mut uses: HashMap<&str, usize> = HashMap::new();
    users.values().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    let unambiguous = users.into_iter().filter(|(_, (name, _))| uses[name] == 1);
    let names = HashMap::from_iter(unambiguous.map(|(key, (name, _))| (key, name.to_owned())));
    if !names.is_empty() {
        releases.iter_mut().for_each(|release| move_out(release, &names));
        set_feature_cfgs(manifest, releases);
    }
}

/// Limits each type in `shared` to the Cargo features of the libraries that re-export it. The
/// libraries of all releases count, since later releases re-export the type from earlier ones.
fn set_feature_cfgs(manifest: &Manifest, releases: &mut [ReleaseModule]) {
    let mut users: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
    for module in releases.iter().flat_map(|release| &release.modules) {
        for shape in module.definitions.values().flat_map(|definition| definition.shapes.values()) {
            if let Shape::Reexport { module: Some(from), name, .. } = shape
                && from == SHARED
            {
                users.entry(name).or_default().push(&module.library);
            }
        }
    }
    let feature_cfgs =
        users.into_iter().map(|(name, by)| (name.clone(), features::any_of(manifest, by)));
    let feature_cfgs: BTreeMap<_, _> = feature_cfgs.collect();
    releases.iter_mut().for_each(|release| release.modules[0].feature_cfgs = feature_cfgs.clone());
}

fn move_out(release: &mut ReleaseModule, names: &HashMap<TypeKey, String>) {
    let mut shared: BTreeMap<String, Definition> = BTreeMap::new();
    for module in &mut release.modules {
        let mut waiting =
            Vec::from_iter(module.definitions.iter().filter_map(|(name, item)| {
                Some((name.clone(), names.get(&type_key(name, item)?)?))
            }));
        // A type can move only after every type that it refers to has moved and kept its name.
        let mut moved: HashSet<String> = HashSet::new();
        let mut progress = true;
        while std::mem::take(&mut progress) {
            waiting.retain(|(name, shared_name)| {
                let Some(definition) = module.definitions.get_mut(name) else { return false };
                let used = Vec::from_iter(definition.shapes.values().flat_map(Shape::references));
                let is_ready = used.iter().all(|used| moved.contains(*used));
                if !is_ready || !join(&mut shared, shared_name, definition) {
                    return true;
                }
                if name == *shared_name {
                    moved.insert(name.clone());
                }
                progress = true;
                false
            });
        }
    }
    let module = Module {
        library: SHARED.to_owned(),
        release: release.version,
        targets: release.modules.iter().flat_map(|module| module.targets).collect(),
        definitions: shared,
        ..Module::default()
    };
    release.modules.insert(0, module);
}

/// Adds the type to `shared` and turns `definition` into a re-export. Returns `false` and leaves
/// `definition` unchanged if the libraries define the type differently.
fn join(
    shared: &mut BTreeMap<String, Definition>,
    name: &str,
    definition: &mut Definition,
) -> bool {
    // A status type cannot be shared, because its table of explanations refers to one library.
    if definition.status_table().is_some() {
        return false;
    }
    let known = shared.entry(name.to_owned()).or_insert_with(|| definition.clone());
    let overlap = known.shapes.targets() & definition.shapes.targets();
    if overlap.into_iter().any(|target| known.shapes.get(target) != definition.shapes.get(target)) {
        return false;
    }
    for (targets, shape) in definition.shapes.variants() {
        known.shapes.insert(targets, shape.clone());
    }
    let reexport = |shape: &Shape| Shape::Reexport {
        module: Some(SHARED.to_owned()),
        name: name.to_owned(),
        is_newtype: shape.is_newtype(),
    };
    definition.shapes =
        definition.shapes.variants().map(|(targets, shape)| (targets, reexport(shape))).collect();
    true
}
