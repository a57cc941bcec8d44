//! Loads NVIDIA's own libraries from wheels, and compares our choice of file with cuda-
//! pathfinder's.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use ctk_testkit::assert_has;
use ctk_testkit::wheels::{pip_install, toolkit};

use crate::world::{World, output};

pub const TWELVE: &str = "cudart,nvrtc,nvjitlink,nvfatbin,nvcc,cufile";
pub const THIRTEEN: &str = "cudart,nvrtc,nvjitlink,nvfatbin,nvvm,cufile";
const LIBRARIES: [&str; 6] = ["runtime", "nvrtc", "nvjitlink", "nvfatbin", "nvvm", "cufile"];

#[test]
#[ignore = "needs the network: downloads wheels"]
fn nvrtc_finds_its_builtins_in_a_bare_wheel() {
    for (parts, release, command) in [
        (TWELVE, "12.9.1", "compile12"),
        ("nvrtc", "13.0.2", "compile"),
        (THIRTEEN, "13.3.0", "compile"),
    ] {
        let ptx = World::new().set("PYTHONPATH", toolkit(parts, release, &[])).run(&[command]);
        assert_has(&ptx, &[&format!("release {}", &release[..4]), ".entry wave"]);
    }
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn both_majors_load_side_by_side_and_report_their_releases() {
    let sites = [toolkit(TWELVE, "12.9.1", &[]), toolkit(THIRTEEN, "13.3.0", &[])];
    let mut world = World::new();
    world.set("PYTHONPATH", std::env::join_paths(&sites).unwrap());
    let [old, new] = sites.each_ref().map(|site| site.to_str().unwrap());
    for library in LIBRARIES {
        // The toolkit's wheel allows any later nvJitLink of its major.
        let release = if library == "nvjitlink" { "(13, " } else { "(13, 3)" };
        let twelve = format!("{library}12");
        let (twelve, thirteen) = ([&twelve, "release", &twelve], [library, "release", library]);
        assert_has(&world.run(&[twelve, thirteen].concat()), &[old, "(12, 9)", new, release]);
        assert_has(&world.run(&[thirteen, twelve].concat()), &[new, release, old, "(12, 9)"]);

        let file = world.run(&twelve[..1]);
        let outcome = world.run(&["set", library, &file, "release", library]);
        assert_eq!(outcome, "set\nSome((12, 9))");
    }
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_real_cufile_is_refused_across_its_change_of_size() {
    for (site, fits, refused) in [
        (toolkit(THIRTEEN, "13.3.0", &[]), "stats13.3", "stats13.4"),
        (toolkit("cufile", "13.4.1", &[]), "stats13.4", "stats13.3"),
    ] {
        let outcome = World::new().set("PYTHONPATH", site).run(&[fits, refused]);
        assert_has(&outcome, &["CU_FILE_", "\nfits\nLAYOUT_MISMATCH\nLayoutMismatch"]);
    }
}

#[test]
#[ignore = "needs the network: downloads wheels"]
fn the_real_libraries_may_be_asked_for_versions_while_the_program_exits() {
    let mut world = World::new();
    world.set("PYTHONPATH", toolkit(THIRTEEN, "13.3.0", &[]));
    for function in crate::calls::FRAGILE.repeat(30) {
        assert_eq!(world.run(&["ask", function]), "");
    }
}

const ASK_PATHFINDER: &str = "
import ctypes, sys
from cuda.pathfinder import load_nvidia_dynamic_lib
kept = [ctypes.CDLL(path) for path in sys.argv[2:]]
print(load_nvidia_dynamic_lib(sys.argv[1]).abs_path)";

#[test]
#[ignore = "needs the network: downloads wheels"]
fn cuda_pathfinder_picks_the_same_files() {
    let pathfinder = pip_install("cuda-pathfinder==1.10.2", &[]);
    let mut world = World::new();
    output(Command::new("python3").args(["-m", "venv", "--without-pip", &world.path("venv")]));
    let python = world.path("venv/bin/python");
    let site = "import site; print(site.getsitepackages()[0])";
    let nvidia = Path::new(&output(Command::new(&python).args(["-c", site]))).join("nvidia");
    world.set("PYTHONPATH", pathfinder).point("VIRTUAL_ENV", "venv");

    let agree = |world: &World, ours: &str, preload: &[&str]| {
        let name = ours.trim_end_matches("12").replace("runtime", "cudart");
        let name = name.replace("nvjitlink", "nvJitLink").replace("driver", "cuda");
        let theirs =
            output(world.command(&python).args(["-c", ASK_PATHFINDER, &name]).args(preload));
        let preload = preload.iter().flat_map(|path| ["preload", path]);
        let ours = world.run(&Vec::from_iter(preload.chain([ours])));
        assert_eq!(fs::canonicalize(&ours).ok(), Some(fs::canonicalize(theirs).unwrap()), "{ours}");
        ours
    };

    for (parts, release, suffix) in [(TWELVE, "12.9.1", "12"), (THIRTEEN, "13.3.0", "")] {
        symlink(toolkit(parts, release, &[]).join("nvidia"), &nvidia).unwrap();
        for library in LIBRARIES {
            agree(&world, &format!("{library}{suffix}"), &[]);
        }
        fs::remove_file(&nvidia).unwrap();
    }

    // Each place in turn is taken away, until none is left.
    world.point("CONDA_PREFIX", "conda").point("LD_LIBRARY_PATH", "system");
    world.point("CUDA_PATH", "path").point("CUDA_HOME", "home");
    let wheel = nvidia.join("cu13/lib").display().to_string();
    for (library, file, folders) in [
        ("nvrtc", "libnvrtc.so.13", [&wheel, "conda/lib", "system", "path/lib64"]),
        ("nvvm", "libnvvm.so.4", [&wheel, "conda/nvvm/lib64", "system", "path/nvvm/lib64"]),
    ] {
        let files = folders.map(|folder| world.fake(&format!("{folder}/{file}"), "13.3"));
        world.fake(&format!("{}/{file}", folders[3].replace("path", "home")), "13.3");
        let loaded = world.fake(&format!("loaded/{file}"), "13.3");
        assert_eq!(agree(&world, library, &[&loaded]), loaded);
        for file in files {
            assert_eq!(agree(&world, library, &[]), file);
            fs::remove_file(file).unwrap();
        }
    }
    assert_has(&agree(world.set("CUDA_PATH", ""), "nvrtc", &[]), &["home/lib64"]);
    world.fake("conda/lib/libcuda.so.1", "13.0");
    let driver = world.fake("system/libcuda.so.1", "13.0");
    assert_eq!(agree(&world, "driver", &[]), driver);
}
