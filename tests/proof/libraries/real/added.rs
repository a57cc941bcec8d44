//! Proves `codegen add-library` on five of NVIDIA's libraries that are not built in. Nothing edits
//! what it writes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_codegen::model::{Api, Item, Target};
use ctk_codegen::project::Project;
use ctk_testkit::oracle::Subject;
use ctk_testkit::oracle::exports::exported;
use ctk_testkit::package::Package;
use ctk_testkit::{codegen_in, files, output, release, scratch, wheels};

use super::calls::bare_wheels;

/// Each library, its wheel, the version that pip knows it by, and its status type.
const LIBRARIES: [(&str, &str, &str, &str); 5] = [
    ("cusparselt", "nvidia-cusparselt-cu13", "0.10.0", "cusparseStatus_t"),
    ("nvcomp", "nvidia-libnvcomp-cu13", "6.0.0.12", "nvcompStatus_t"),
    ("custatevec", "custatevec-cu13", "1.16.0", "custatevecStatus_t"),
    ("nvimgcodec", "nvidia-nvimgcodec-cu13", "0.9.0.20", "nvimgcodecStatus_t"),
    ("npp", "nvidia-npp", "13.1.2.48", "NppStatus"),
];

/// Three calls outside NPP's main file that end before they need a GPU: a success, a warning and an error.
const STATUSES: &str = r#"
use ctk_bindings::v13_3::npp::*;
fn main() {
    let (all, size) = (NppiRect { x: 0, y: 0, width: 16, height: 16 }, NppiSize { width: 16, height: 16 });
    let (quad, mut matrix) = ([[5.0, 5.0], [37.0, 5.0], [37.0, 37.0], [5.0, 37.0]], [[0.0; 3]; 2]);
    let (from, mut to) = ([0; 256], [0; 256]);
    let statuses = unsafe {[
        nppiGetAffineTransform(all, quad.as_ptr(), matrix.as_mut_ptr()),
        // The shift moves the whole image out of sight.
        nppiRotate_8u_C1R_Ctx(from.as_ptr(), size, 16, all, to.as_mut_ptr(), 16, all, 0.0, 1e3, 1e3, 1, Default::default()),
        nppiGetAffineTransform(NppiRect::default(), quad.as_ptr(), matrix.as_mut_ptr()),
    ]};
    for status in statuses {
        println!("{status:?} {} {}", status.result().is_ok(), status.is_warning());
    }
}
"#;

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn five_libraries_are_added_agree_with_gcc_and_load_from_their_wheels() {
    let root = scratch("added-libraries");
    fs::remove_dir_all(&root).unwrap();
    fs::create_dir(&root).unwrap();
    output(&mut codegen_in(&root, "init --ctk 13.3.0 --lib runtime"));
    for (name, wheel, version, _) in LIBRARIES {
        // The toolkit versions NPP.
        let version = if name == "npp" { String::new() } else { format!("=={version}") };
        let arguments = format!("add-library {name} --wheel {wheel}{version}");
        println!("{}", output(&mut codegen_in(&root, &arguments)));
    }
    output(&mut codegen_in(&root, "--all"));
    output(&mut codegen_in(&root, "--check"));

    let project = Project::find(Some(&root)).unwrap();
    let names = LIBRARIES.map(|it| it.0);
    let toolkit = project.snapshots().unwrap().toolkit(release("13.3.0"), &names).unwrap();
    let package = Package::new("added-libraries", &root.join("generated/ctk-bindings"));
    for (name, wheel, version, status) in LIBRARIES {
        let subject = Subject::of_project(&format!("added-{name}"), &root, name, Target::LinuxX64);
        let verdict = subject.judge(Target::LinuxX64);
        verdict.assert_sound();
        let annotations = &project.annotations(&[name]).unwrap()[name];
        let found = annotations.status.as_ref().unwrap();
        assert_eq!((&*found.ty, found.positive_warnings), (status, name == "npp"));

        let (api, requirement) = (toolkit.api(name).unwrap(), format!("{wheel}=={version}"));
        let site = wheels::pip_install(&requirement, &["--no-deps"]);
        let mut program = Command::new(package.program(name, &program(api)).build(name));
        let cublas = bare_wheels(api.release, &["cublas"]);
        let sites = [site.clone()].into_iter().chain(std::env::split_paths(&cublas));
        let said =
            output(program.env_clear().env("PYTHONPATH", std::env::join_paths(sites).unwrap()));
        let [file, told, resolved] = Vec::from_iter(said.lines())[..] else { panic!("{said}") };
        assert!(Path::new(file).starts_with(&site), "{name} came from {file}");
        assert_eq!(told, Vec::from_iter(version.split('.').take(3)).join("."));
        let present = count_exported(api, Target::LinuxX64, files(&site));
        assert_eq!(resolved, present.to_string(), "{name}: resolved, and exported by any file");

        let load = &project.manifest.libraries[name].load;
        if let Some(dlls) = load.windows.get(&13) {
            let site = wheels::pip_install(&requirement, &["--no-deps", "--platform=win_amd64"]);
            let listed = Vec::from_iter(dlls.iter().chain(load.pieces.values().flatten()));
            let mut named = files(&site.join("nvidia").join(&load.wheel_folder[&13]));
            named.retain(|file| listed.iter().any(|it| file.ends_with(it)));
            let counts =
                [named, files(&site)].map(|it| count_exported(api, Target::WindowsX64, it));
            assert!(counts[0] == counts[1] && counts[0] > 0, "{name} on Windows: {counts:?}");
        }
        let (bound, facts) = (api.function_count(), verdict.total());
        println!("{name} {told}: {bound} functions, {resolved} resolved, {facts} facts");
        if name == "npp" {
            let mut calls = Command::new(package.program("statuses", STATUSES).build("statuses"));
            let expected = "NPP_NO_ERROR true false\n\
                            NPP_WRONG_INTERSECTION_QUAD_WARNING true true\n\
                            NPP_RECTANGLE_ERROR false false\n";
            assert_eq!(output(calls.env_clear().env("PYTHONPATH", &site)), expected);
        }
    }
}

fn functions(api: &Api, target: Target) -> impl Iterator<Item = (&str, &str)> {
    api.on(target).filter_map(|(name, item)| match item {
        Item::Function(function) => Some((name, &*function.symbol)),
        _ => None,
    })
}

fn count_exported(api: &Api, target: Target, mut files: Vec<PathBuf>) -> usize {
    // nvImageCodec's header declares the entry point that each of its plugins has.
    files.retain(|it| !it.parent().unwrap().ends_with("extensions"));
    files.retain(|it| [".so.", ".dll"].iter().any(|part| it.to_str().unwrap().contains(part)));
    let exports = BTreeSet::from_iter(files.iter().flat_map(|file| exported(file)));
    functions(api, target).filter(|(_, symbol)| exports.contains(*symbol)).count()
}

/// It prints the library's file, its version, and how many of its functions a call would reach.
fn program(api: &Api) -> String {
    let symbols = functions(api, Target::LinuxX64).map(|(name, _)| format!("&symbols::{name},\n"));
    format!(
        "use ctk_bindings::v13_3::{}::{{LIBRARY, symbols}};
        static ALL: &[&ctk_bindings::Symbol] = &[{}];
        fn main() {{
            println!(\"{{}}\", LIBRARY.load().unwrap().display());
            println!(\"{{}}\", LIBRARY.version().unwrap());
            println!(\"{{}}\", ALL.iter().filter(|it| it.is_available()).count());
        }}",
        api.library,
        symbols.collect::<String>()
    )
}
