//! What launcher files call at `load`, with NVIDIA's NVRTC and the fake driver.

use ctk_core::launchers::Source;
use ctk_core::{ErrorKind, Result};
use ctk_testkit::assert_has;

use crate::compiling::with_nvrtc;
use crate::fake::fake;

const CHECKS: &str = "CTK_KERNEL((k), (float *))";

fn tells_stale_launchers_from_other_failures() -> Result<()> {
    let fake = fake();
    let source = |text: &[u8]| {
        Source::new("k.cu", text, CHECKS).option("-default-device").toolkit_headers(&["cudnn.h"])
    };
    let failure = |text: &str| source(text.as_bytes()).load(&fake.gpus[0]).unwrap_err();

    let implied = b"// caf\xe9\r#include <limits>\r__global__ void k(float *x) {\r\
        uint i = threadIdx.x; x[i] = std::numeric_limits<float>::max() - M_PI + (__int128)i; }";
    let options = ["--pre-include=ctk_implied.h", "--device-int128"];
    options.into_iter().fold(source(implied), Source::option).load(&fake.gpus[0])?;

    for text in
        ["__global__ void k(int *x) {}", "#include \"new.h\"\n__global__ void k(float *x) {}"]
    {
        assert_eq!(failure(text).kind(), ErrorKind::Stale, "{text}");
        assert_has(&failure(text).to_string(), &["codegen kernels --out", file!()]);
    }
    assert_eq!(failure("__global__ void k(flaot *x) {}").kind(), ErrorKind::Compile);
    let missing = failure("#include <cudnn.h>\n__global__ void k(float *x) {}");
    assert_eq!(missing.kind(), ErrorKind::Compile);
    assert_has(&missing.to_string(), &["header cudnn.h was not found", "pip install"]);
    Ok(())
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn with_nvrtc_13() -> Result<()> {
    if with_nvrtc("", &["13.3.0"]) { tells_stale_launchers_from_other_failures() } else { Ok(()) }
}

#[test]
#[ignore = "needs the network: downloads NVRTC"]
fn with_nvrtc_12() -> Result<()> {
    match with_nvrtc("VERSION=12000", &["12.9.1"]) {
        true => tells_stale_launchers_from_other_failures(),
        false => Ok(()),
    }
}
