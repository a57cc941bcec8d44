//! Checks which checked functions need `unsafe`, where their arguments do not show why.

use ctk_testkit::host;

use crate::assert_diagnostics;

#[test]
fn waiting_for_a_whole_device_is_unsafe_since_another_thread_may_be_capturing() {
    let program = "#![allow(deprecated)]
        use ctk_bindings::{v12_9, v13_3};
        fn main() {
            let _ = v13_3::driver::checked::cuMemGetInfo();
            let _ = v12_9::driver::checked::cuCtxSynchronize(); // E0133
            let _ = v13_3::driver::checked::per_thread::cuCtxSynchronize(); // E0133
            let _ = v13_3::runtime::checked::cudaDeviceSynchronize(); // E0133
            let _ = v12_9::runtime::checked::cudaThreadSynchronize(); // E0133
        }";
    assert_diagnostics("device-waits", host().triple(), program);
}
