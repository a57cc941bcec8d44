//! Builds the program that runs the libraries on a GPU, and runs it where there is one.

use std::process::Command;

use ctk_testkit::package::Package;
use ctk_testkit::{committed_crate, output, release};

use super::calls::bare_wheels;

const USED: [&str; 9] =
    ["cublas", "cublaslt", "cufft", "curand", "cusparse", "cusolver", "cudnn", "nccl", "nvtx"];

fn program() -> Command {
    let features = [&USED[..], &["v13_3"]].concat();
    let package =
        Package::with("gpu-libraries", &committed_crate(), &format!("features = {features:?}"));
    Command::new(package.program("gpu", include_str!("programs/gpu.rs")).build("gpu"))
}

#[test]
#[ignore = "needs the network, for gigabytes of wheels: run scripts/library-test"]
fn the_gpu_program_builds() {
    program();
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_computes_what_the_cpu_does() {
    let libraries = [&USED[..], &["runtime", "nvjitlink", "nvrtc"]].concat();
    let path = bare_wheels(release("13.3.0"), &libraries);
    // One rank needs no network.
    print!("{}", output(program().env("PYTHONPATH", path).env("NCCL_SOCKET_IFNAME", "lo")));
}
