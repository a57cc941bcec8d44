//! Random numbers from cuRAND.

use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use crate::memory::Resource;
use crate::order::Access;
use crate::sys::curand::checked::*;
use crate::sys::curand::{curandGenerator_t, curandRngType_t};
use crate::sys::driver::CUdeviceptr;
use crate::{Buffer, Result, Stream, ViewMut, lock};

/// Fills memory with random numbers on one stream, from cuRAND's Philox generator. It is `Send` and
/// `Sync`.
///
/// The same seed and the same calls give the same numbers. A fill is ordered like a launch and can be
/// captured, and each replay then draws new numbers.
///
/// ```no_run
/// # use ctk_core::*;
/// # let stream = Device::new(0)?.stream()?;
/// let (mut random, mut weights) = (Random::new(&stream, 42)?, stream.zeros::<f32>(1000)?);
/// random.normal(&mut weights, 0.0, 0.02)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[doc(alias = "curandCreateGenerator")]
pub struct Random {
    stream: Stream,
    generator: curandGenerator_t,
    /// Stands for the generator's state on the device, so that its uses are ordered, and so that a
    /// graph which uses it keeps it.
    state: Buffer<u8>,
}

/// The generators that no `Random` has. Destroying one would wait for the whole device, and free
/// memory that a graph may still use. One is reused when no graph keeps its `state`.
static IDLE: Mutex<Vec<(curandGenerator_t, Arc<Resource>)>> = Mutex::new(Vec::new());

/// What [`Random`] can draw: `f32` or `f64`.
pub trait RandomElement: Pod + sealed::Element {}

mod sealed {
    use super::{CUdeviceptr, Result, curandGenerator_t};

    pub trait Element: Sized {
        /// `normal` has the mean and the standard deviation, or is `None` for uniform numbers.
        unsafe fn draw(
            generator: curandGenerator_t,
            to: CUdeviceptr,
            len: usize,
            normal: Option<[Self; 2]>,
        ) -> Result<()>;
    }
}

macro_rules! elements {
    ($($type:ty: $uniform:ident, $normal:ident;)*) => {$(
        impl RandomElement for $type {}

        impl sealed::Element for $type {
            unsafe fn draw(
                generator: curandGenerator_t,
                to: CUdeviceptr,
                len: usize,
                normal: Option<[Self; 2]>,
            ) -> Result<()> {
                // SAFETY: the caller vouches for the generator and the memory.
                Ok(unsafe {
                    match normal {
                        None => $uniform(generator, to.as_mut_ptr(), len),
                        Some([mean, deviation]) => $normal(generator, to.as_mut_ptr(), len, mean, deviation),
                    }
                }?)
            }
        }
    )*};
}

elements! {
    f32: curandGenerateUniform, curandGenerateNormal;
    f64: curandGenerateUniformDouble, curandGenerateNormalDouble;
}

impl Random {
    /// Loads cuRAND if necessary, and seeds a generator. This cannot be captured.
    pub fn new(stream: &Stream, seed: u64) -> Result<Self> {
        let work = stream.live_work("creating a random number generator")?;
        let is_free = |(_, state): &mut (_, Arc<Resource>)| {
            state.device == *stream.device() && Arc::strong_count(state) == 1
        };
        let (state, idle) = (work.allocate(1, false)?, lock(&IDLE).extract_if(.., is_free).next());
        // SAFETY: the context is current, and only the result has this generator.
        unsafe {
            let generator = match &idle {
                Some((generator, _)) => *generator,
                None => curandCreateGenerator(curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10)?,
            };
            let this = Self { stream: stream.clone(), generator, state };
            idle.iter().try_for_each(|(_, earlier)| work.follow(earlier))?;
            curandSetStream(generator, stream.raw())?;
            curandSetPseudoRandomGeneratorSeed(generator, seed)?;
            curandSetGeneratorOffset(generator, 0)?;
            let uses = [this.state.view().used_for(Access::Write)];
            work.run(uses.into_iter(), || Ok(curandGenerateSeeds(generator)?))?;
            Ok(this)
        }
    }

    /// Queues a fill with numbers that are uniform above 0 and up to 1.
    #[doc(alias = "curandGenerateUniform")]
    pub fn uniform<'a, T: RandomElement>(
        &mut self,
        memory: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        self.fill(memory.into(), None)
    }

    /// Queues a fill with normally distributed numbers.
    #[doc(alias = "curandGenerateNormal")]
    pub fn normal<'a, T: RandomElement>(
        &mut self,
        memory: impl Into<ViewMut<'a, T>>,
        mean: T,
        standard_deviation: T,
    ) -> Result<()> {
        self.fill(memory.into(), Some([mean, standard_deviation]))
    }

    fn fill<T: RandomElement>(&mut self, memory: ViewMut<T>, normal: Option<[T; 2]>) -> Result<()> {
        let (len, address) = (memory.len(), memory.raw());
        // cuRAND writes normal numbers in aligned pairs.
        let is_paired =
            len.is_multiple_of(2) && address.0.is_multiple_of(2 * size_of::<T>() as u64);
        if len == 0 {
            return Ok(());
        } else if normal.is_some() && !is_paired {
            let mut pairs = self.stream.work()?.allocate(len.next_multiple_of(2), false)?;
            self.fill(pairs.view_mut(), normal)?;
            return self.stream.copy(pairs.slice(..len)?, memory);
        }
        let uses =
            [memory.view().used_for(Access::Write), self.state.view().used_for(Access::Write)];
        // SAFETY: the view has these elements, and `run` orders their use and the generator's.
        self.stream
            .work()?
            .run(uses.into_iter(), || unsafe { T::draw(self.generator, address, len, normal) })
    }
}

impl Drop for Random {
    fn drop(&mut self) {
        lock(&IDLE).push((self.generator, self.state.resource.clone()));
    }
}
