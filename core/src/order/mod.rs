//! Orders work between streams and the host. The soundness of the other modules rests on this one.
//!
//! Each stream's [`Queue`] numbers its work. Each piece of memory has [`Uses`], which hold the numbers
//! of its last read and write on every stream. An event is recorded only when somebody has to wait
//! for a number, or is likely to.
//!
//! Locks are taken in this order: a memory's uses, a queue, and the default stream's queue. None of
//! them is held in a call that waits for the GPU, or while a user's code runs.

mod checkpoint;
mod gate;
mod queue;
mod registry;
mod spares;
mod staging;
mod steps;
mod uses;
mod waiting;

pub(crate) use checkpoint::RawEvent;
pub(crate) use gate::{Gate, Pass};
pub(crate) use queue::{Point, Queue, Spare, StreamKind, this_thread};
pub(crate) use registry::Registry;
pub(crate) use spares::MOST_SPARE_BYTES;
pub(crate) use staging::{MOST_STAGED_BYTES, Staging};
pub(crate) use steps::wait_then_note;
pub(crate) use uses::{Access, Uses};
