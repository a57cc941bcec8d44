//! Tests other platforms from a Linux x86-64 host: aarch64 under qemu-user, and Windows under Wine.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use ctk_testkit::{assert_has, cargo, root, scratch, wheels, write};

use crate::world::{World, output};

/// The standard library is built from its source, since a host may have no way to add a target.
fn build_for(target: &str) -> PathBuf {
    let manifest = format!(
        r#"package = {{ name = "program", edition = "2024" }}
        bin = [
            {{ name = "program", path = '{root}/tests/bindings/loader/program.rs' }},
            {{ name = "doctor", path = '{root}/examples/doctor.rs' }},
        ]
        workspace = {{}}
        profile.dev = {{ panic = "abort", debug = false }}
        [dependencies]
        libloading = "0.9"
        [dependencies.ctk-bindings]
        path = '{root}/generated/ctk-bindings'
        features = ["v12_9", "v13_5", "nvjitlink", "nvfatbin", "nvvm", "nvml", "cufile"]"#,
        root = root().display()
    );
    let (folder, built) = (tempfile::tempdir().unwrap(), scratch("loader/target"));
    write(&folder.path().join("Cargo.toml"), manifest);
    fs::copy(root().join("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
    let mut cargo = cargo(folder.path(), &built);
    cargo.args(["build", "--quiet", "-Zbuild-std=std,panic_abort", "--target", target]);
    cargo.env("RUSTC_BOOTSTRAP", "1");
    output(cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc"));
    built.join(target).join("debug")
}

#[test]
#[ignore = "slow: needs qemu-user and a cross compiler: run scripts/cross-test"]
fn aarch64_compiles_a_kernel_with_the_real_nvrtc() {
    let program = build_for("aarch64-unknown-linux-gnu").join("program");
    let site = wheels::toolkit("nvrtc", "13.3.0", &["--platform=manylinux2014_aarch64"]);
    // A library for the host's processor comes first, and must be passed over.
    let mut world = World::new();
    world.fake("host/nvidia/cu13/lib/libnvrtc.so.13", "13.3");
    world.set("PYTHONPATH", format!("{}:{}", world.path("host"), site.display()));
    let mut qemu = world.command("qemu-aarch64");
    qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(program);
    let outcome = output(qemu.args(["nvrtc", "compile"]));
    assert_has(&outcome, &[site.to_str().unwrap(), "release 13.3", ".entry wave"]);
}

const MINGW: &str = "x86_64-w64-mingw32-gcc";

/// Rust's standard library imports this function, which Wine 8 lacks.
const PROCESS_PRNG: &str = "
unsigned char SystemFunction036(void *, unsigned long);
int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }";

static WINDOWS_PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = build_for("x86_64-pc-windows-gnu");
    fs::write(folder.join("prng.c"), PROCESS_PRNG).unwrap();
    let options = ["-shared", "prng.c", "-o", "bcryptprimitives.dll", "-ladvapi32"];
    output(Command::new(MINGW).current_dir(&folder).args(options));
    folder.join("program.exe")
});

/// A world with a Wine prefix of its own, so that a test may put files into System32.
struct Windows(World);

impl Windows {
    fn new() -> Self {
        let mut world = World::new();
        world.compiler = MINGW;
        world.point("WINEPREFIX", "wine").point("HOME", "").set("WINEDEBUG", "-all");
        world.set("LANG", "C.UTF-8").set("PATH", std::env::var_os("PATH").unwrap());
        // Without these, a new prefix offers to download .NET and a browser.
        world.set("WINEDLLOVERRIDES", "mscoree,mshtml=");
        fs::create_dir(world.path("wine")).unwrap();
        // A persistent server saves seconds on each run. It must not keep a test's pipes open.
        for [program, option] in [["wineserver", "--persistent=60"], ["wineboot", "--init"]] {
            let mut command = world.command(program);
            let quiet = command.arg(option).stdout(Stdio::null()).stderr(Stdio::null());
            assert!(quiet.status().unwrap().success(), "{program} failed");
        }
        Self(world)
    }

    fn point(&mut self, name: &str, relative: &str) {
        self.0.set(name, dos(&self.0.path(relative)));
    }

    fn run(&self, arguments: &[&str]) -> String {
        output(self.0.command("wine").arg(&*WINDOWS_PROGRAM).args(arguments))
    }
}

impl Drop for Windows {
    fn drop(&mut self) {
        // This stops the server of this prefix alone.
        let _ = self.0.command("wineserver").arg("--kill").status();
    }
}

fn dos(path: &str) -> String {
    format!("Z:{}", path.replace('/', "\\"))
}

#[test]
#[ignore = "slow: needs Wine and mingw: run scripts/cross-test"]
fn windows_compiles_a_kernel_with_the_real_nvrtc() {
    let mut windows = Windows::new();
    for (release, command) in [("13.3.0", "compile"), ("12.9.1", "compile12")] {
        let site = wheels::toolkit("nvrtc", release, &["--platform=win_amd64"]);
        windows.0.set("PYTHONPATH", dos(site.to_str().unwrap()));
        let ptx = windows.run(&[command]);
        assert_has(&ptx, &[&format!("release {}", &release[..4]), ".entry wave"]);
    }
}

#[test]
#[ignore = "slow: needs Wine and mingw: run scripts/cross-test"]
fn windows_finds_the_headers_of_the_real_nvrtc() {
    let mut windows = Windows::new();
    // NVRTC 13.3 unpacks its bundled headers.
    let sets =
        [(&["nvrtc"][..], "13.3.0", "halve"), (&["nvrtc", "cudart,cccl"], "12.9.1", "halve12")];
    for (parts, release, command) in sets {
        let sites =
            parts.iter().map(|part| wheels::toolkit(part, release, &["--platform=win_amd64"]));
        let sites = Vec::from_iter(sites.map(|site| dos(site.to_str().unwrap())));
        windows.0.set("PYTHONPATH", sites.join(";"));
        assert_has(&windows.run(&[command]), &[".entry halve", "mul.f16"]);
    }

    windows.point("PYTHONPATH", "nothing");
    windows.point("CONDA_PREFIX", "conda");
    windows.0.fake("conda/Library/bin/nvrtc64_130_0.dll", "13.0");
    windows.0.write("conda/Library/include/cuda_fp16.h", "");
    windows.0.write("conda/Library/include/targets/x64/cccl/cuda/std/cstdint", "");
    let include = dos(&windows.0.path("conda/Library/include"));
    assert_eq!(windows.run(&["includes"]), format!("{include}\n{include}\\targets\\x64\\cccl"));
}

#[test]
#[ignore = "slow: needs Wine and mingw: run scripts/cross-test"]
fn windows_searches_its_own_folders() {
    const NVRTC: &str = "nvrtc64_130_0.dll";
    let mut windows = Windows::new();
    let usual = "wine/drive_c/Program Files/NVIDIA GPU Computing Toolkit/CUDA";
    let variables = [
        ("VIRTUAL_ENV", "venv"),
        ("CONDA_PREFIX", "conda"),
        ("WINEPATH", "path"),
        ("CUDA_PATH", "cuda"),
    ];
    for (name, root) in variables {
        windows.point(name, root);
    }
    for decoy in ["current", "venv/Lib/site-packages/nvidia/cu13/bin/arm64", "cuda/bin/arm64"] {
        windows.0.fake(&format!("{decoy}/{NVRTC}"), "13.3");
    }
    let folders = [
        "venv/Lib/site-packages/nvidia/cu13/bin/x86_64",
        "conda/Library/bin",
        "path",
        "cuda/bin/x64",
        &format!("{usual}/v13.10/bin/x64"),
        &format!("{usual}/v13.9/bin"),
    ];
    let files = folders.map(|folder| windows.0.fake(&format!("{folder}/{NVRTC}"), "13.3"));
    let loaded = dos(&windows.0.fake(&format!("loaded/{NVRTC}"), "13.3"));
    assert_eq!(windows.run(&["preload", &loaded, "nvrtc"]), loaded);
    for file in files {
        assert_eq!(
            windows.run(&["nvrtc"]),
            dos(&file).replace(&dos(&windows.0.path("wine/drive_c")), "C:")
        );
        fs::remove_file(file).unwrap();
    }
    windows.0.write(&format!("cuda/bin/{NVRTC}"), "junk");
    assert_has(
        &windows.run(&["nvrtc"]),
        &["LibraryNotLoaded", "exists, but does not load", "os error"],
    );

    // The two majors of libNVVM share a file name.
    let old = dos(&windows.0.fake("conda/Library/nvvm/bin/nvvm64_40_0.dll", "12.9"));
    let new = dos(&windows.0.fake("cuda/nvvm/bin/x64/nvvm64_40_0.dll", "13.3"));
    assert_eq!(windows.run(&["nvvm12", "nvvm"]), format!("{old}\n{new}"));

    for decoy in ["current", "path", "cuda/bin", "conda/Library/bin"] {
        windows.0.fake(&format!("{decoy}/nvcuda.dll"), "13.0");
    }
    assert_has(&windows.run(&["driver"]), &["LibraryNotLoaded", "System32"]);
    windows.0.fake("wine/drive_c/windows/system32/nvcuda.dll", "13.0");
    assert_eq!(windows.run(&["driver"]).to_lowercase(), r"c:\windows\system32\nvcuda.dll");
}
