//! The cases of `ctk-core`. `tests/core/fake` has those that need no GPU.

mod captures;
mod copies;
mod graphs;
mod hangs;
mod kernels;
mod memory;
mod ordering;
mod products;
mod torch;
mod waits;

use std::sync::{LazyLock, MutexGuard};

use ctk_core::{Arguments, Compiler, Device, Image, LaunchConfig, Module, Result, Stream};

use crate::common::take_turn;

/// The elements of most buffers.
const N: usize = 1000;

struct Gpu {
    device: Device,
    module: Module,
    _turn: Turn,
}

/// A case's turn with the GPU. It ends by freeing what the case dropped, which would count as leaked.
struct Turn {
    _others_wait: MutexGuard<'static, ()>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = Device::new(0).and_then(|device| device.trim_pool());
    }
}

impl Gpu {
    fn open() -> Result<Self> {
        static IMAGE: LazyLock<Result<Image>> = LazyLock::new(|| {
            let compiler = Compiler::new("kernels.cu", include_str!("kernels.cu")).cache(None);
            let compiler = compiler.name_expression("sum<100>").name_expression("&tables::weights");
            compiler.compile(&Device::new(0)?)
        });
        let (_turn, device) = (Turn { _others_wait: take_turn() }, Device::new(0)?);
        Ok(Self { module: IMAGE.clone()?.load(&device)?, device, _turn })
    }

    /// Launches a kernel on [`N`] elements.
    fn run(&self, name: &str, stream: &Stream, arguments: impl Arguments) -> Result<()> {
        let config = LaunchConfig::for_elements(N);
        unsafe { self.module.kernel(name)?.launch(stream, config, (arguments, N as i32)) }
    }
}
