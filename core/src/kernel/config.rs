//! How many threads a launch starts, and how they are grouped.

use crate::Result;
use crate::error::refuse;

/// A size in up to three dimensions, made from `4`, `(4, 2)` or `(4, 2, 2)`. It is `Send` and `Sync`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("dim3"))]
pub struct Dim(pub(crate) [u32; 3]);

impl From<u32> for Dim {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<(u32, u32)> for Dim {
    fn from((x, y): (u32, u32)) -> Self {
        Self([x, y, 1])
    }
}

impl From<(u32, u32, u32)> for Dim {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self([x, y, z])
    }
}

/// The shape of a launch. It is `Send` and `Sync`.
///
/// ```
/// # use ctk_core::LaunchConfig;
/// let flat = LaunchConfig::for_elements(1_000_000);
/// let tiled = LaunchConfig::new((64, 64), (16, 16)).shared_memory(100 << 10).cluster(2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct LaunchConfig {
    threads: Threads,
    pub(crate) shared_memory: u32,
    pub(crate) cluster: Option<Dim>,
    pub(crate) cooperative: bool,
    pub(crate) programmatic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Threads {
    AtLeast(usize),
    Exactly { grid: Dim, block: Dim },
}

impl LaunchConfig {
    /// At least `count` threads along x, in blocks that the kernel allows, and none for 0. There may
    /// be more than `count`, so the kernel must test its index.
    pub const fn for_elements(count: usize) -> Self {
        Self::of(Threads::AtLeast(count))
    }

    /// A `grid` of blocks, each with `block` threads. An empty grid starts nothing.
    pub fn new(grid: impl Into<Dim>, block: impl Into<Dim>) -> Self {
        Self::of(Threads::Exactly { grid: grid.into(), block: block.into() })
    }

    const fn of(threads: Threads) -> Self {
        Self { threads, shared_memory: 0, cluster: None, cooperative: false, programmatic: false }
    }

    /// Gives each block this many bytes of dynamic shared memory. More than 48 KB needs no other step.
    pub const fn shared_memory(self, bytes: u32) -> Self {
        Self { shared_memory: bytes, ..self }
    }

    /// Groups the blocks into clusters of this size, which must divide the grid. It needs compute
    /// capability 9.0.
    pub fn cluster(self, blocks: impl Into<Dim>) -> Self {
        Self { cluster: Some(blocks.into()), ..self }
    }

    /// Runs all blocks at once, so that they can wait for each other. The launch fails if there are
    /// more than [`Kernel::resident_blocks`](crate::Kernel::resident_blocks).
    #[doc(alias("cuLaunchCooperativeKernel", "cudaLaunchCooperativeKernel"))]
    pub const fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// Makes this a programmatic dependent launch: the kernel may start before the previous kernel of
    /// its stream has ended. It needs compute capability 9.0.
    ///
    /// The launch is then sound only if the kernel runs `asm volatile("griddepcontrol.wait;" ::: "memory")`
    /// before it touches memory that earlier work writes, or writes memory that earlier work uses. A
    /// new buffer counts as such memory. Under nvcc, but not NVRTC, that instruction is also called
    /// `cudaGridDependencySynchronize()`.
    #[doc(alias("PDL", "CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION"))]
    pub const fn programmatic_dependent(self) -> Self {
        Self { programmatic: true, ..self }
    }

    /// The grid and the block, given what the kernel would have for the latter and for a cluster.
    #[inline]
    pub(crate) fn shape(&self, block: u32, cluster: u32) -> Result<(Dim, Dim)> {
        const MOST_BLOCKS: usize = i32::MAX as usize;
        match self.threads {
            Threads::Exactly { grid, block } => Ok((grid, block)),
            Threads::AtLeast(count) => {
                let cluster = self.cluster.map_or(cluster, |cluster| cluster.0[0]).max(1) as usize;
                match count.div_ceil(block as usize).checked_next_multiple_of(cluster) {
                    Some(blocks @ ..=MOST_BLOCKS) => Ok(((blocks as u32).into(), block.into())),
                    _ => refuse!("{count} threads are too many for one grid"),
                }
            }
        }
    }
}
