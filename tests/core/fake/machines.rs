//! Machines without a driver, without a GPU, and with the oldest driver.

use std::time::Duration;

use ctk_core::{Compiler, Device, ErrorKind, Result};
use ctk_testkit::package::Package;
use ctk_testkit::{assert_has, root};

use crate::fake::{fake, in_process, launch, load_fake};

#[test]
fn no_driver_is_an_error() {
    if in_process("", |it| _ = it.env("CTK_DRIVER_PATH", "/nowhere/libcuda.so.1")) {
        assert_eq!(Device::count().unwrap_err().kind(), ErrorKind::Unavailable);
        let error = Device::new(0).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_has(&format!("{error:?}"), &["cannot load", "/nowhere/libcuda.so.1", "hint: "]);
    }
}

#[test]
fn no_gpu_is_an_error() {
    if in_process("DEVICES=0", |_| ()) {
        assert!(fake().gpus.is_empty());
        let error = Device::new(0).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_has(&error.to_string(), &["no GPU 0: the driver offers 0"]);
    }
}

#[test]
fn a_gpu_without_unified_addressing_is_an_error() {
    if in_process("UNIFIED=0", |_| ()) {
        load_fake();
        let error = Device::new(0).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_has(&error.to_string(), &["GPU 0 lacks unified addressing"]);
    }
}

#[test]
fn the_hint_in_a_forked_child_says_so() {
    unsafe extern "C" {
        fn fork() -> i32;
        fn wait(status: &mut i32) -> i32;
        fn _exit(code: i32) -> !;
    }
    if in_process("", |_| ()) {
        let (_fake, mut status) = (fake(), -1);
        if unsafe { fork() } == 0 {
            let says_so =
                Device::new(0).is_err_and(|error| format!("{error:?}").contains("forked"));
            unsafe { _exit(i32::from(!says_so)) }
        }
        unsafe { wait(&mut status) };
        assert_eq!(status, 0);
    }
}

#[test]
fn no_compiler_is_an_error_only_when_something_is_compiled() {
    if in_process("", |it| _ = it.env("CTK_NVRTC_PATH", "/nowhere")) {
        let error = Compiler::new("a.cu", "").load(&fake().gpus[0]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_has(
            &error.to_string(),
            &["no NVRTC", "NVRTC 13", "pip install", "NVRTC 12", "pip install"],
        );
    }
}

#[test]
fn a_driver_of_12_0_does_all_but_check_arguments() -> Result<()> {
    if in_process("VERSION=12000", |_| ()) {
        let fake = fake();
        let ([stream], kernel) = (fake.streams(), fake.kernel("iw"));
        let (start, mut x) = (stream.record()?, stream.upload(&[1u8])?);
        let mut graph = fake.gpus[0].capture(|stream| launch(&kernel, stream, (1, &mut x)))?;
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.record()?.duration_since(&start)?, Duration::from_micros(1500));
        kernel.check_parameters(&[1, 2, 3])?;
        assert_eq!(stream.zeros::<u8>(2 << 30).unwrap_err().log(), None);
    }
    Ok(())
}

#[test]
#[ignore = "slow: other targets, through scripts/with-cross-tools"]
fn the_crate_and_a_launcher_compile_on_every_platform() {
    let (core, example) = (root().join("core"), root().join("examples/kernels/saxpy.rs"));
    let package = Package::depending_on("core-platforms", &format!("ctk-core.path = {core:?}"));
    package.program("main", &format!("#[path = {example:?}] mod saxpy; fn main() {{}}"));
    for system in ["unknown-linux-gnu", "pc-windows-msvc", "apple-darwin"] {
        let diagnostics = package.check(&format!("aarch64-{system}"));
        assert!(diagnostics.is_empty(), "{system}: {diagnostics:#?}");
    }
}
