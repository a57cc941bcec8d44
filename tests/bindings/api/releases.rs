//! Checks what several releases in one program share, and what they keep apart.

use std::collections::{BTreeMap, BTreeSet};

use ctk_bindings::{v12_9, v13_0, v13_1, v13_2, v13_3, v13_4, v13_5};
use ctk_codegen::model::{Api, Item, Target};
use ctk_testkit::package::Package;
use ctk_testkit::stages::{PROJECT, committed_api};
use ctk_testkit::{c, committed_crate, host, output, scratch};

use crate::{assert_diagnostics, same};

const THREE_RELEASES: &str = r#"
use ctk_bindings::{v12_9, v13_0, v13_5};

fn main() {
    let (mut old, mut stream) = Default::default();
    unsafe {
        v12_9::driver::cuStreamCreate(&mut old, 12).result().unwrap();
        v13_0::driver::cuStreamCreate(&mut stream, 13).result().unwrap();
        let status: v13_0::driver::CUresult = v13_5::driver::cuStreamQuery(stream);
        println!("{} {}", v12_9::driver::cuStreamQuery(old).0, status.0);
    }
}
"#;

const FAKE_DRIVER: &str = "
int cuStreamCreate(long *stream, unsigned flags) { *stream = flags; return 0; }
int cuStreamQuery(long stream) { return stream; }
";

#[test]
fn one_program_uses_three_releases_and_passes_a_stream_between_two() {
    let library = c::library_of(FAKE_DRIVER, scratch("three-releases").join("fake.so"), &[]);
    let package = Package::new("three-releases", &committed_crate());
    let mut program =
        std::process::Command::new(package.program("main", THREE_RELEASES).build("main"));
    program.env_clear().env("CTK_DRIVER_PATH", library);
    assert_eq!(output(&mut program), "12 13\n");
}

#[test]
fn a_location_takes_its_id_in_every_release() {
    macro_rules! check {
        ($($release:ident),*) => {$(
            let mut location = $release::driver::CUmemLocation::default();
            location.id = 1;
            // SAFETY: it is two integers, in every release.
            assert_eq!(unsafe { *(&raw const location).cast::<[i32; 2]>() }, [0, 1]);
        )*};
    }
    check!(v12_9, v13_0, v13_1, v13_2, v13_3, v13_4, v13_5);
}

#[test]
fn a_major_shares_what_did_not_change() {
    assert!(same::<v13_0::driver::CUstream, v13_5::runtime::cudaStream_t>());
    assert!(same::<v13_0::runtime::dim3, v13_5::runtime::dim3>());
    assert!(!same::<v13_1::driver::CUmemLocation, v13_2::driver::CUmemLocation>());
    // This one changed only through the struct that it holds.
    assert!(!same::<v13_1::driver::CUmemAccessDesc, v13_2::driver::CUmemAccessDesc>());
    assert!(!same::<v13_3::cufile::CUfileStatsLevel1_t, v13_4::cufile::CUfileStatsLevel1_t>());
}

#[test]
fn an_enum_that_only_grew_is_one_type_with_every_value() {
    assert!(same::<v13_0::driver::CUresult, v13_5::driver::CUresult>());
    assert_eq!(v13_0::driver::CUresult(47).name(), Some("CUDA_ERROR_MULTICAST_RESOURCE_FULL"));
    assert_eq!(v12_9::driver::CUresult(47).name(), None);

    // A counter belongs to the module, and does not fork its enum.
    let counters = [v13_2::driver::CU_DEVICE_ATTRIBUTE_MAX, v13_3::driver::CU_DEVICE_ATTRIBUTE_MAX];
    assert_eq!(counters.map(|it| it.0), [149, 157]);
}

#[test]
fn an_enum_forks_when_its_sign_or_a_value_changes() {
    let _: u32 = v13_2::driver::CUCoredumpGenerationFlags::CU_COREDUMP_SKIP_ABORT.0;
    let before: i32 = v13_4::driver::CUCoredumpGenerationFlags::CU_COREDUMP_LIGHTWEIGHT_FLAGS.0;
    let after: i32 = v13_5::driver::CUCoredumpGenerationFlags::CU_COREDUMP_LIGHTWEIGHT_FLAGS.0;
    assert_eq!((before, after), (47, 303));
}

#[test]
fn majors_share_nothing() {
    assert!(!same::<v12_9::driver::CUstream, v13_0::driver::CUstream>());
    assert!(!same::<v12_9::driver::CUresult, v13_0::driver::CUresult>());
    assert!(!same::<v12_9::runtime::dim3, v13_0::runtime::dim3>());
    let program = "use ctk_bindings::{v12_9, v13_0};
        fn main() {
            let stream = v12_9::driver::CU_STREAM_LEGACY;
            let _ = unsafe { v12_9::driver::cuStreamQuery(stream) };
            let _ = unsafe { v13_0::driver::cuStreamQuery(stream) }; // E0308
        }";
    assert_diagnostics("majors", host().triple(), program);
}

/// The paths, from its module, of all that a release binds.
fn paths(api: &Api, target: Target) -> BTreeSet<String> {
    let has_per_thread =
        PROJECT.manifest.libraries[&api.library].headers.per_thread_macro.is_some();
    let prefixes = |item: &Item| match item {
        Item::Skipped { .. } => &[][..],
        Item::Function(_) if has_per_thread => {
            &["", "prelude::", "symbols::", "per_thread::", "symbols::per_thread::"]
        }
        Item::Function(_) => &["", "prelude::", "symbols::"],
        _ => &["", "prelude::"],
    };
    let paths = |(name, item)| prefixes(item).iter().map(move |prefix| format!("{prefix}{name}"));
    api.on(target).flat_map(paths).collect()
}

#[test]
fn a_module_lacks_each_name_that_its_release_dropped() {
    let mut dropped = BTreeMap::<String, BTreeSet<String>>::new();
    for library in &PROJECT.manifest.default_libraries {
        let mut earlier = BTreeSet::new();
        for &release in &PROJECT.manifest.releases {
            let now = paths(&committed_api(release, library), host());
            let module = format!("ctk_bindings::{}::{library}", release.minor_release().module());
            for path in earlier.difference(&now).map(|path| format!("{module}::{path}")) {
                let (module, name) = path.rsplit_once("::").unwrap();
                dropped.entry(module.to_owned()).or_default().insert(name.to_owned());
            }
            earlier.extend(now);
        }
    }
    assert!(dropped["ctk_bindings::v13_5::driver"].contains("CUdevSmResourceSplit_flags"));

    // rustc is slow to report an import that fails. So each name is defined again, in the namespaces
    // of both types and values, and is ambiguous if the module has it too.
    let lacks = |number: usize, module: &str, names: &BTreeSet<String>| {
        let own = String::from_iter(names.iter().map(|name| format!("pub struct {name};")));
        let names = String::from_iter(names.iter().map(|name| format!("{name}, ")));
        format!(
            "mod m{number} {{ mod own {{ {own} }} use {{own::*, {module}::*}}; \
             mod both {{ use super::{{ {names} }}; }} }}"
        )
    };
    let mut program = "#![allow(unused, nonstandard_style)] fn main() {}\n".to_owned();
    for (number, name) in ["cuInit", "CUresult"].into_iter().enumerate() {
        let present = lacks(number, "ctk_bindings::v13_5::driver", &[name.to_owned()].into());
        program += &format!("{present} // E0659\n");
    }
    program
        .extend(dropped.iter().zip(2..).map(|((module, names), n)| lacks(n, module, names) + "\n"));
    assert_diagnostics("dropped", host().triple(), &program);
    println!("{} paths are absent", dropped.values().map(BTreeSet::len).sum::<usize>());
}
