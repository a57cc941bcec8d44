//! Launches a kernel of our own through its typed launcher.

use ctk_core::{Device, LaunchConfig};

mod saxpy; // codegen kernels saxpy.cu --out saxpy.rs

fn main() -> ctk_core::Result<()> {
    let gpu = Device::new(0)?;
    let stream = gpu.stream()?;
    let kernels = saxpy::Kernels::load(&gpu)?;

    let x = stream.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let mut y = stream.upload(&[10.0f32, 20.0, 30.0, 40.0])?;
    // SAFETY: the kernel touches only the first `n` elements, and both buffers have four.
    unsafe { kernels.saxpy(&stream, LaunchConfig::for_elements(4), 2.0, &x, &mut y, 4) }?;

    assert_eq!(stream.download(&y)?, [12.0, 24.0, 36.0, 48.0]);
    println!("saxpy ran on {}", gpu.name()?);
    Ok(())
}
