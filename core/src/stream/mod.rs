//! Streams and events, and the steps around each piece of work.

mod capture;
mod event;
mod future;
mod handle;
mod pointers;
mod special;
mod work;

pub(crate) use capture::{Capture, CapturedUse};
pub use event::{Event, EventOptions};
pub use future::EventFuture;
pub use handle::Stream;
pub use pointers::AsPointers;
pub use special::PerThreadStream;
pub(crate) use work::Work;
