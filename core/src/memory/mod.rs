//! Device memory and pinned host memory: allocating, viewing, copying and freeing it.

mod buffer;
mod copy;
mod copy_2d;
mod fill;
mod foreign;
mod pinned;
mod place;
mod pointer;
mod pool;
mod reclaim;
mod resource;
mod retired;
mod view;

pub use buffer::Buffer;
pub use copy_2d::Copy2d;
pub use pinned::Pinned;
pub(crate) use place::Place;
pub use place::{Destination, Source};
pub use pointer::DevicePtr;
pub(crate) use pool::Pool;
pub(crate) use resource::{Kind, Resource, Use};
pub(crate) use retired::{IfBusy, Retired};
pub use view::{View, ViewMut};
