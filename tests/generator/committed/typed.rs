//! Checks that the annotations leave out no attribute function and no handle with a destructor.

use ctk_codegen::model::{Item, Target, Type};
use ctk_testkit::stages::{COMMITTED, annotations_of};
use wildmatch::WildMatch;

/// The first three take several attributes at once. The others are deprecated, and some of their
/// `void *` are the value itself.
const UNTYPED: [&str; 4] = [
    "cuPointerGetAttributes",
    "cuMemRangeGetAttributes",
    "cudaMemRangeGetAttributes",
    "cudnn?etFusedOps*",
];

#[test]
fn every_attribute_function_is_typed_and_every_destructor_is_listed() {
    let toolkit = COMMITTED.last().unwrap();
    let (mut functions, mut keys, mut unconfirmed) = (0, 0, 0);
    for api in &toolkit.apis {
        let (notes, scope) = (annotations_of(&api.library), toolkit.scope(api, Target::LinuxX64));
        for (name, item) in api.on(Target::LinuxX64) {
            let Item::Function(function) = item else { continue };
            let matches = |pattern: &str| WildMatch::new(pattern).matches(name);
            let types = Vec::from_iter(function.signature.params.iter().map(|param| &param.ty));
            let is_key =
                |ty: &&Type| matches!(scope.of(ty.pointee()).resolve().item(), Some(Item::Enum(_)));
            let is_value = |ty: &&Type| {
                ty.to_string().ends_with("*mut c_void") || ty.to_string() == "*const c_void"
            };
            let is_typed = notes.attribute_functions.keys().any(|pattern| matches(pattern));
            functions += usize::from(is_typed);
            // The `void *` of this one is a kernel.
            if name.contains("Attribute")
                && name != "cudaFuncSetAttribute"
                && types.iter().any(is_key)
                && types.iter().any(is_value)
            {
                assert_ne!(is_typed, UNTYPED.into_iter().any(matches), "{name}");
            }

            let ends = ["*Destroy*", "*destroy*", "*Free*", "*Unload*", "*register*", "*Release*"];
            if let ([ty], true) = (&types[..], ends.into_iter().any(matches)) {
                let mut chain = scope.of(ty.pointee()).chain();
                let resolved = scope.of(ty.pointee()).resolve();
                let is_handle = matches!(resolved.item(), Some(Item::Handle { .. }))
                    || chain.any(|step| {
                        step.name().is_some_and(|name| notes.handles.contains_key(name))
                    });
                let is_listed =
                    notes.destructors.keys().chain(notes.unowned.keys()).any(|handle| {
                        let handle = Type::named(handle);
                        scope.of(&handle).resolve().ty == resolved.ty
                    });
                assert!(
                    is_listed || !is_handle,
                    "{name}: list its handle under [destructors] or [unowned]"
                );
            }
        }
        let enumerators = api.items.keys().flat_map(|name| api.enum_values(name).into_keys());
        for name in enumerators.filter(|name| notes.attributes.contains_key(*name)) {
            let ty = notes.attributes[name].type_in(api.release.minor_release());
            let is_key = format!("{ty:?}") != "None";
            keys += usize::from(is_key);
            unconfirmed += usize::from(is_key && notes.confirmed_attributes.of(name).is_none());
        }
    }
    println!("{functions} functions and {keys} keys, of which {unconfirmed} are unconfirmed");
    assert!(functions >= 50 && keys > 2 * unconfirmed);
}
