//! Libraries that have versions of their own, under a crate that was made for other versions than
//! the manifest's. Its headers are made up, and its `load` keys are the built-in ones.

use std::path::PathBuf;
use std::sync::LazyLock;

use ctk_testkit::package::Package;
use ctk_testkit::stages::{Inputs, PROJECT, made_up, snapshot_text, store};
use ctk_testkit::{assert_has, scratch, write};

use crate::world::{World, output};

const PROGRAM: &str = r#"
    use ctk_bindings::v13_0::{cudnn, cutensor, nccl, nvshmem};
    fn main() {
        let (library, fill) = match &*std::env::args().nth(1).unwrap() {
            "cudnn" => (&cudnn::LIBRARY, &cudnn::symbols::fill),
            "cutensor" => (&cutensor::LIBRARY, &cutensor::symbols::fill),
            "nccl" => (&nccl::LIBRARY, &nccl::symbols::fill),
            _ => (&nvshmem::LIBRARY, &nvshmem::symbols::fill),
        };
        let outcome = fill.load();
        let version = library.version().map_or("none".into(), |version| version.to_string());
        println!("{version} {outcome:?}");
    }"#;

const LIBRARIES: [(&str, &str); 4] = [
    ("cudnn", "libcudnn.so"),
    ("cutensor", "libcutensor.so"),
    ("nccl", "libnccl.so"),
    ("nvshmem", "libnvshmem_host.so"),
];

/// The headers of version `8.minor.0`, in which `fill` takes a struct of this size.
fn facts(library: &str, minor: u16, size: u16) -> String {
    let [a, b, c] = PROJECT.manifest.libraries[library].load.version_macros.as_ref().unwrap();
    format!(
        "constant {a} = 8\nconstant {b} = {minor}\nconstant {c} = 0\n\
         function fill(data: *mut Data)\nfunction fill symbol=fill\n\
         struct Data size={size} align=1\nstruct Data.bytes: [u8; {size}] offset=0\n"
    )
}

/// Each library is of version 8.4.0. NCCL is also known in 8.2.0 and 8.6.0, with another struct.
fn run(world: &World, library: &str) -> String {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        let host = ctk_testkit::host().short_name();
        let each = LIBRARIES.map(|(name, _)| made_up(name, "13.0.0", host, &facts(name, 4, 8)));
        let mut toolkit = each[0].clone();
        toolkit.apis = each.into_iter().flat_map(|toolkit| toolkit.apis).collect();
        let others = [("12.9.0", 6), ("13.1.0", 2)].map(|(release, minor)| {
            (release, snapshot_text("nccl", release, host, &facts("nccl", minor, 16)))
        });
        let inputs = Inputs { history: store("nccl", others), ..Inputs::new(Default::default()) };
        let folder = scratch("own-versions");
        for (path, text) in inputs.render(&[toolkit]).unwrap().bindings {
            write(&folder.join(path), text);
        }
        Package::new("own-versions", &folder).program("main", PROGRAM).build("main")
    });
    output(world.command(&*BUILT).arg(library))
}

/// A library of version `major.minor.7`, which reports no CUDA release.
fn fake(world: &World, relative: &str, major: u16, minor: u16) -> String {
    let options = [format!("-DOWN_MAJOR={major}"), format!("-DOWN_MINOR={minor}")];
    world.fake_with(relative, "0.0", &options.each_ref().map(String::as_str))
}

#[test]
fn the_file_of_the_crates_own_major_version_is_found_and_reports_its_version() {
    for (library, file) in LIBRARIES {
        let mut world = World::new();
        fake(&world, &format!("lib/{file}.8"), 8, 5);
        assert_eq!(run(world.point("LD_LIBRARY_PATH", "lib"), library), "8.5.7 Ok(())");
    }
}

#[test]
fn another_major_version_is_refused_under_any_name() {
    for (library, file) in LIBRARIES {
        let mut world = World::new();
        let title = &PROJECT.manifest.libraries[library].title;
        let reason = format!("is {title} 9, and this crate was generated for {title} 8");
        // A library whose file name shows its version is never called, so it need not answer.
        let named = world.fake(&format!("{file}.9"), "0.0");
        let link = world.path(&format!("{file}.8"));
        std::os::unix::fs::symlink(&named, &link).unwrap();
        for path in [named, link, fake(&world, "renamed.so", 9, 1)] {
            world.set(&format!("CTK_{}_PATH", library.to_uppercase()), &path);
            let wanted = format!("cannot load {title} 8 for CUDA 13 ({file}.8)");
            assert_has(&run(&world, library), &[&wanted, &path, &reason, "==8.*"]);
        }
    }
}

#[test]
fn only_versions_known_to_have_another_struct_are_refused() {
    let mut world = World::new();
    world.point("CTK_NCCL_PATH", "fake.so");
    for minor in [2, 4, 5] {
        fake(&world, "fake.so", 8, minor);
        assert_eq!(run(&world, "nccl"), format!("8.{minor}.7 Ok(())"));
    }
    for (minor, versions) in [(1, "before 8.2.1"), (6, "from 8.6.0")] {
        fake(&world, "fake.so", 8, minor);
        let found = format!("is version 8.{minor}.7");
        let parts = ["LAYOUT_MISMATCH", &found, "other sizes in its CUDA 13 versions", versions];
        assert_has(&run(&world, "nccl"), &parts);
    }
}

#[test]
fn a_library_that_reports_no_version_is_called() {
    let mut world = World::new();
    world.point("CTK_NCCL_PATH", "fake.so").fake("fake.so", "0.0");
    assert_eq!(run(&world, "nccl"), "none Ok(())");
}
