//! Checks what `typed` and `Owned` let a program do, and which calls they make.

use std::collections::BTreeSet;
use std::process::Command;

use ctk_codegen::model::Item;
use ctk_testkit::package::{Package, all_features};
use ctk_testkit::stages::{PROJECT, annotations_of, committed};
use ctk_testkit::{assert_has, c, committed_crate, host, output, release, scratch};

use crate::assert_diagnostics;

#[test]
fn a_wrong_type_a_foreign_key_and_setting_what_is_read_only_do_not_compile() {
    let program = "#![allow(unused)]
        use ctk_bindings::{Owned, v13_3::driver::{typed::*, CUcontext, CUdeviceptr, CUmemoryPool}};
        unsafe fn each(pool: CUmemoryPool, address: CUdeviceptr) { unsafe {
            cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 1 << 40);
            cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 1u32); // E0308
            cuMemPoolSetAttribute(pool, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, 0); // E0308
            let _: Result<u32, _> = cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH); // E0308
            cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, 0); // E0277
            let _: Result<Vec<i32>, _> = cuMemRangeGetAttribute(CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY.with_length(2), address, 1);
            cuCoredumpSetAttribute(CU_COREDUMP_FILE, c\"core\");
        } }
        fn context(_: Owned<CUcontext>) {} // E0277
        fn main() {}";
    assert_diagnostics("typed", host().triple(), program);
}

#[test]
fn values_arrays_and_texts_reach_the_library_with_their_sizes() {
    let library = r#"
        #include <stdio.h>
        #include <string.h>
        int cuMemPoolSetAttribute(void *pool, int key, unsigned long long *value) { return !printf("%d %llu\n", key, *value); }
        int cuMemPoolGetAttribute(void *pool, int key, long long *value) { *value = -7; return key == 2; }
        int cuMemRangeGetAttribute(int *to, size_t size, int key, long long address, size_t count) {
            for (size_t i = 0; i < size / 4; i++) to[i] = 10 + i;
            return 0;
        }
        int cuCoredumpSetAttribute(int key, char *text, size_t *size) { return !printf("%s %zu\n", text, *size); }
        int cuCoredumpGetAttribute(int key, char *text, size_t *size) { strcpy(text, "a.core"); *size = 7; return 0; }"#;
    let program = r#"
        use ctk_bindings::v13_3::driver::typed::*;
        fn main() { unsafe {
            let (pool, address) = Default::default();
            cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 1 << 40).unwrap();
            // This fake writes eight bytes for an `int`.
            println!("{:?}", cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES));
            println!("{}", cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC).unwrap_err());
            println!("{:?}", cuMemRangeGetAttribute(CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY.with_length(3), address, 1));
            println!("{:?}", cuMemRangeGetAttribute(CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, address, 1));
            cuCoredumpSetAttribute(CU_COREDUMP_FILE, c"name").unwrap();
            println!("{:?}", cuCoredumpGetAttribute(CU_COREDUMP_FILE));
        } }"#;
    let library = format!(
        "#define printf(...) dprintf(1, __VA_ARGS__)\n{}",
        library.replace("#include <stdio.h>", "int dprintf(int, const char *, ...);")
    );
    let library = c::library_of(&library, scratch("fakes").join("attributes.so"), &[]);
    let program =
        Package::new("typed-calls", &committed_crate()).program("main", program).build("main");
    let failure = "cuMemPoolGetAttribute: CUDA_ERROR_INVALID_VALUE";
    assert_has(
        &output(Command::new(program).env("CTK_DRIVER_PATH", library)),
        &[
            "4 1099511627776\nOk(-7)\n",
            failure,
            "Ok([10, 11, 12])\n",
            "with_length",
            "name 5\nOk(\"a.core\")",
        ],
    );
}

/// Drops, closes and releases an `Owned` of each handle. Returns how many Rust types those are.
fn assert_each_is_destroyed_once(name: &str, releases: &[&str], libraries: &[&str]) -> usize {
    let (mut calls, mut expected, mut symbols) = (String::new(), String::new(), BTreeSet::new());
    for &version in releases {
        let (toolkit, module) =
            (committed(release(version), libraries), release(version).minor_release().module());
        let tag = |library: &str, handle: &str| {
            let (api, ty) = (toolkit.api(library)?, ctk_codegen::model::Type::named(handle));
            toolkit.scope(api, host()).of(&ty).resolve().item()?.tag().map(str::to_owned)
        };
        let of_driver = annotations_of("driver").destructors;
        for api in &toolkit.apis {
            for (handle, function) in &annotations_of(&api.library).destructors {
                let own_tag = tag(&api.library, handle);
                let shared = of_driver
                    .iter()
                    .find(|(other, _)| own_tag.is_some() && tag("driver", other) == own_tag);
                let (owner, function) =
                    shared.map_or((api, function), |(_, function)| (&toolkit.apis[0], function));
                let Some(Item::Function(declared)) = owner.get(function, host()) else { continue };
                calls += &format!(
                    "each::<ctk_bindings::{module}::{}::{handle}>(&mut types);\n",
                    api.library
                );
                expected += &format!("{0}\n{0}\nkept\n", declared.symbol);
                symbols.insert(declared.symbol.clone());
            }
        }
    }
    let program = format!(
        "use ctk_bindings::{{Destroy, Owned}};
        fn each<T: Destroy + 'static>(types: &mut std::collections::HashSet<std::any::TypeId>) {{
            let new = || unsafe {{ Owned::new(std::mem::zeroed::<T>()) }};
            drop(new());
            // The fake fails each call, which a function without a status cannot report.
            new().close().err().inspect(|error| assert!(error.function().is_some() && error.code() == Some(1)));
            let _: T = new().into_raw();
            println!(\"kept\");
            types.insert(std::any::TypeId::of::<T>());
        }}
        fn main() {{ let mut types = Default::default(); {calls} print!(\"{{}}\", types.len()); }}"
    );
    let functions = symbols.iter().map(|symbol| {
        format!("long {symbol}(void) {{ dprintf(1, \"{symbol}\\n\"); return 1; }}\n")
    });
    let fake = "#include <stdio.h>\n".to_owned() + &String::from_iter(functions);
    let fake = c::library_of(&fake, scratch("fakes").join(format!("{name}.so")), &[]);
    let program = Package::with_extras(name, &committed_crate(), libraries)
        .program("main", &program)
        .build("main");
    let variables =
        libraries.iter().map(|library| (format!("CTK_{}_PATH", library.to_uppercase()), &fake));
    let printed = output(Command::new(program).env_clear().envs(variables));
    let (made, count) = printed.split_at(printed.rfind('\n').unwrap() + 1);
    assert_eq!(made, expected);
    count.parse().unwrap()
}

#[test]
fn an_owned_handle_is_destroyed_once_and_a_shared_one_by_the_driver() {
    let libraries = Vec::from_iter(PROJECT.manifest.default_libraries.iter().map(String::as_str));
    assert!(assert_each_is_destroyed_once("owned", &["12.9.1", "13.3.0"], &libraries) > 50);
}

#[test]
#[ignore = "slow: every library"]
fn every_handle_of_every_library_is_destroyed_by_its_own_symbol() {
    let features = all_features(&committed_crate());
    let libraries = PROJECT.manifest.libraries.keys().filter(|name| features.contains(name));
    let libraries = Vec::from_iter(libraries.map(String::as_str));
    let count = assert_each_is_destroyed_once("all-owned", &["13.5.1"], &libraries);
    println!("{count} types");
    assert!(count > 100);
}
