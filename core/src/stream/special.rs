//! The two streams that the driver provides: the default one, and each thread's own.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::error::refuse;
use crate::order::{StreamKind, this_thread};
use crate::sys::driver::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD};
use crate::{Device, Result, Stream};

/// The calling thread's own default stream, on which candle and programs built with
/// `--default-stream per-thread` work. It is neither `Send` nor `Sync`.
///
/// It dereferences to a [`Stream`]. If a clone of that reaches another thread, its calls there fail.
/// Buffers may move between threads freely. A thread that ends first waits for its stream.
///
/// ```no_run
/// # let gpu = ctk_core::Device::new(0)?;
/// let stream = gpu.per_thread_stream()?;
/// let x = stream.upload(&[1, 2, 3])?;
/// # Ok::<(), ctk_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PerThreadStream {
    stream: Stream,
    on_this_thread: PhantomData<*const ()>,
}

impl Device {
    /// The driver's legacy default stream, which PyTorch and cudarc use unless told otherwise.
    ///
    /// It waits for all blocking streams, and they wait for it. The streams of [`stream`](Self::stream)
    /// are not blocking, and the per-thread streams are. It refuses [`capture`](Stream::capture), and
    /// its calls fail while a blocking stream is captured.
    #[doc(alias("CU_STREAM_LEGACY", "cudaStreamLegacy"))]
    pub fn default_stream(&self) -> Stream {
        Stream::default_of(self, CU_STREAM_LEGACY)
    }

    /// The calling thread's own default stream.
    #[doc(alias("CU_STREAM_PER_THREAD", "cudaStreamPerThread"))]
    #[inline]
    pub fn per_thread_stream(&self) -> Result<PerThreadStream> {
        thread_local! {
            /// There is one for each device, so that a capture keeps out every call of ours.
            static STREAMS: RefCell<OwnStreams> = const { RefCell::new(OwnStreams(Vec::new())) };
        }
        let find_or_add = |streams: &mut Vec<Stream>| {
            streams.iter().find(|stream| stream.device() == self).cloned().unwrap_or_else(|| {
                let default = self.0.default_stream.0.clone();
                let kind = StreamKind::PerThread { thread: this_thread(), default };
                // SAFETY: the handle is always valid, and this kind of queue uses it only on this thread.
                let stream = unsafe { Stream::new(self, CU_STREAM_PER_THREAD, kind) };
                streams.push(stream.clone());
                stream
            })
        };
        match STREAMS.try_with(|streams| find_or_add(&mut streams.borrow_mut().0)) {
            Ok(stream) => Ok(PerThreadStream { stream, on_this_thread: PhantomData }),
            Err(_) => refuse!("this thread is ending, and its stream with it"),
        }
    }
}

struct OwnStreams(Vec<Stream>);

impl Drop for OwnStreams {
    /// The driver spins for ever if a thread ends while its stream has an allocation and unfinished work.
    #[inline]
    fn drop(&mut self) {
        for stream in &self.0 {
            let _ = stream.synchronize();
            // The thread's later destructors may hold a clone, and must add no work.
            stream.queue().close();
        }
    }
}

impl Deref for PerThreadStream {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.stream
    }
}
