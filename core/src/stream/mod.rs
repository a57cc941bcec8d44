//! Streams and events, and the steps around each piece of work.

mod event;
mod future;
mod handle;
mod pointers;
mod recording;
mod special;
mod work;

pub use event::{Event, EventOptions};
pub use future::EventFuture;
pub use handle::Stream;
pub use pointers::AsPointers;
pub(crate) use recording::{Recorded, Recording};
pub use special::PerThreadStream;
pub(crate) use work::Work;
