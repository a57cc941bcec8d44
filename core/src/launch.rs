//! Starts a kernel.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use crate::sys::driver::checked::{cuLaunchKernel, cuLaunchKernelEx};
use crate::sys::driver::{
    CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue_clusterDim, CUlaunchConfig,
};
use crate::uses::Access;
use crate::work::Work;
use crate::{Arguments, Dim, Error, Kernel, LaunchConfig, Result, Stream};

/// Room for this many is made on the stack.
const MOST_ARGUMENTS: usize = 256;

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
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        config: LaunchConfig,
        arguments: impl Arguments,
    ) -> Result<()> {
        let function = &*self.0;
        let (grid, block) = config.shape(function.block, function.cluster)?;
        let mut work = Work::on(stream)?;
        work.uses(&function.module.resource, Access::Read)?;
        function.allow_shared(config.shared_memory)?;

        let mut addresses = [MaybeUninit::<*mut c_void>::uninit(); MOST_ARGUMENTS];
        let (sizes, mut count) = (function.parameters.as_deref(), 0);
        let (mut fits, mut failure) = (true, None);
        arguments.each(&mut |argument| {
            fits &= sizes.is_none_or(|sizes| sizes.get(count) == Some(&argument.bytes.len()));
            if let Some(address) = addresses.get_mut(count) {
                address.write(argument.bytes.as_ptr().cast_mut().cast());
            }
            if let Some((resource, access)) = argument.memory
                && let Err(error) = work.uses(resource, access)
            {
                failure = Some(error);
            }
            count += 1;
        });
        if !fits || count > MOST_ARGUMENTS || sizes.is_some_and(|sizes| sizes.len() != count) {
            return Err(self.refuse(&arguments));
        }
        failure.map_or(Ok(()), Err)?;

        if !grid.0.contains(&0) {
            // SAFETY: there is an address for each argument, and every use is noted. The caller
            // vouches for the kernel.
            unsafe { self.start(stream, &config, grid, block, addresses.as_mut_ptr().cast()) }?;
        }
        work.queued();
        Ok(())
    }

    #[cold]
    fn refuse(&self, arguments: &dyn Arguments) -> Error {
        let mut given = Vec::new();
        arguments.each(&mut |argument| given.push(argument.bytes.len()));
        match given.len() {
            ..=MOST_ARGUMENTS => self.0.mismatch(&given),
            count => Error::invalid(format!("{count} arguments are more than {MOST_ARGUMENTS}")),
        }
    }

    /// The driver copies the arguments before it returns.
    unsafe fn start(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        Dim([gx, gy, gz]): Dim,
        Dim([bx, by, bz]): Dim,
        arguments: *mut *mut c_void,
    ) -> Result<(), ctk_bindings::Error> {
        let (raw, shared, stream) = (self.raw(), config.shared_memory, stream.raw());
        if config.cluster.is_none() && !config.cooperative {
            // SAFETY: the caller vouches for all of it.
            return unsafe {
                cuLaunchKernel(raw, gx, gy, gz, bx, by, bz, shared, stream, arguments, null_mut())
            };
        }
        // An attribute that stays zero is ignored.
        let mut attributes = [CUlaunchAttribute::default(); 2];
        if let Some(Dim([x, y, z])) = config.cluster {
            attributes[0].id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            attributes[0].value.clusterDim = CUlaunchAttributeValue_clusterDim { x, y, z };
        }
        if config.cooperative {
            attributes[1].id = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
            attributes[1].value.cooperative = 1;
        }
        let mut all = CUlaunchConfig::default();
        (all.gridDimX, all.gridDimY, all.gridDimZ) = (gx, gy, gz);
        (all.blockDimX, all.blockDimY, all.blockDimZ) = (bx, by, bz);
        (all.sharedMemBytes, all.hStream) = (shared, stream);
        (all.attrs, all.numAttrs) = (attributes.as_mut_ptr(), 2);
        // SAFETY: as above, and the attributes outlive the call.
        unsafe { cuLaunchKernelEx(&all, raw, arguments, null_mut()) }
    }
}
