//! Starts a kernel.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use super::collector::Collector;
use crate::memory::Use;
use crate::order::Access;
use crate::sys::driver::checked::{cuLaunchKernel, cuLaunchKernelEx};
use crate::sys::driver::{
    CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue_clusterDim, CUlaunchConfig,
};
use crate::{Arguments, Dim, Kernel, LaunchConfig, Result, Stream};

impl Kernel {
    /// Queues the kernel on `stream`, after the work that its buffers must wait for.
    ///
    /// From driver 12.4, a wrong number or size of arguments is an error. On one stream, a launch
    /// allocates nothing and records no event.
    ///
    /// # Safety
    ///
    /// The arguments must have the types of the kernel's parameters. With them and this `config`, the
    /// kernel must stay within the memory that it is given, write only what it is given to write, and
    /// not race on its module's globals. Memory behind a [`DevicePtr`](crate::DevicePtr) must stay
    /// valid, and free of conflicting work, until the kernel ends.
    #[doc(alias("cuLaunchKernel", "cudaLaunchKernel", "cuLaunchKernelEx", "cudaLaunchKernelEx"))]
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        config: LaunchConfig,
        arguments: impl Arguments,
    ) -> Result<()> {
        let (mut all, resource) = (Collector::new(), &self.0.module.resource);
        all.add_use(Use { resource, access: Access::Read, is_part: false });
        arguments.collect(&mut all);
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.launch_all(stream, &config, &all) }
    }

    /// The part of a launch that is the same for all types of arguments.
    unsafe fn launch_all(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        all: &Collector,
    ) -> Result<()> {
        let (addresses, sizes, uses) = all.parts()?;
        self.check_parameters(sizes)?;
        let (grid, block) = config.shape(self.0.block, self.0.cluster.load(Relaxed))?;
        let (work, arguments) = (stream.work_to_queue()?, addresses.as_ptr().cast_mut());
        self.allow_shared(config.shared_memory)?;
        work.run(uses.iter().copied(), || match grid.0.contains(&0) {
            true => Ok(()),
            // SAFETY: there is an address for each argument, and `run` orders the work.
            false => Ok(unsafe { self.start(stream, config, grid, block, arguments) }?),
        })
    }

    /// The driver only reads the arguments, and copies them before it returns.
    unsafe fn start(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        Dim([gx, gy, gz]): Dim,
        Dim([bx, by, bz]): Dim,
        arguments: *mut *mut c_void,
    ) -> Result<(), ctk_bindings::Error> {
        let (raw, shared, stream) = (self.raw(), config.shared_memory, stream.raw());
        if config.cluster.is_none() && !config.cooperative && !config.programmatic {
            // SAFETY: the caller vouches for all of it.
            return unsafe {
                cuLaunchKernel(raw, gx, gy, gz, bx, by, bz, shared, stream, arguments, null_mut())
            };
        }
        // An attribute that stays zero is ignored.
        let mut attributes = [CUlaunchAttribute::default(); 3];
        if let Some(Dim([x, y, z])) = config.cluster {
            attributes[0].id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            attributes[0].value.clusterDim = CUlaunchAttributeValue_clusterDim { x, y, z };
        }
        if config.cooperative {
            attributes[1].id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
            attributes[1].value.cooperative = 1;
        }
        if config.programmatic {
            attributes[2].id =
                CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            attributes[2].value.programmaticStreamSerializationAllowed = 1;
        }
        let mut all = CUlaunchConfig::default();
        (all.gridDimX, all.gridDimY, all.gridDimZ) = (gx, gy, gz);
        (all.blockDimX, all.blockDimY, all.blockDimZ) = (bx, by, bz);
        (all.sharedMemBytes, all.hStream) = (shared, stream);
        (all.attrs, all.numAttrs) = (attributes.as_mut_ptr(), 3);
        // SAFETY: as above, and the attributes outlive the call.
        unsafe { cuLaunchKernelEx(&all, raw, arguments, null_mut()) }
    }
}
