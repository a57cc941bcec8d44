//! The steps around each piece of work that is queued on a stream.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::device::Current;
use crate::resource::Resource;
use crate::uses::Access;
use crate::{Device, Error, Result, Stream, lock};

/// What a capture has used, by address, with the strongest access to each.
pub(crate) type Captured = BTreeMap<usize, (Arc<Resource>, Access)>;

/// One piece of work: say what it [`uses`](Self::uses), queue it, and call [`queued`](Self::queued).
/// Stopping early is sound; others then wait for more than they need to.
pub(crate) struct Work<'a> {
    stream: &'a Stream,
    /// Those that want an event right after the work.
    to_end: Vec<&'a Resource>,
    can_end: bool,
    _current: Current,
}

impl<'a> Work<'a> {
    #[inline]
    pub(crate) fn on(stream: &'a Stream) -> Result<Self> {
        Ok(Self { stream, to_end: Vec::new(), can_end: true, _current: stream.device().enter()? })
    }

    /// Notes a use by work that the caller's caller will queue.
    pub(crate) fn lend(stream: &'a Stream, resource: &'a Arc<Resource>, to: Access) -> Result<()> {
        Self { can_end: false, ..Self::on(stream)? }.uses(resource, to)
    }

    #[inline]
    pub(crate) fn uses(&mut self, resource: &'a Arc<Resource>, access: Access) -> Result<()> {
        self.check_device(resource)?;
        self.uses_anywhere(resource, access)
    }

    /// Waits for all uses of the resource, without becoming one.
    pub(crate) fn follows(&self, resource: &Resource) -> Result<()> {
        self.check_device(resource)?;
        // SAFETY: the stream is borrowed, and its context is current.
        unsafe { resource.uses.precede(self.stream.raw(), Some(&self.stream.queue)) }
    }

    /// Allows the memory of a peer.
    #[inline]
    pub(crate) fn uses_anywhere(&mut self, resource: &'a Arc<Resource>, to: Access) -> Result<()> {
        if resource.uses.covers(self.stream, to) { Ok(()) } else { self.note(resource, to) }
    }

    fn note(&mut self, resource: &'a Arc<Resource>, access: Access) -> Result<()> {
        if let Some(captured) = &self.stream.captured {
            // Nothing runs now. Each replay notes these uses on its own stream.
            let (mut captured, address) = (lock(captured), Arc::as_ptr(resource).addr());
            let (_, most) = captured.entry(address).or_insert_with(|| (resource.clone(), access));
            *most = access.max(*most);
        } else if resource.uses.note(self.stream, access, self.can_end)? {
            self.to_end.push(resource);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn queued(self) {
        if !self.to_end.is_empty()
            && let Ok(Some(event)) = self.stream.queue.end()
        {
            self.to_end.iter().for_each(|resource| resource.uses.end(self.stream, &event));
        }
    }

    #[inline]
    fn check_device(&self, resource: &Resource) -> Result<()> {
        match resource.home() {
            Some(home) if home != self.stream.device() => Err(wrong_device(home, self.stream)),
            _ => Ok(()),
        }
    }
}

#[cold]
fn wrong_device(home: &Device, stream: &Stream) -> Error {
    let (home, here) = (home.ordinal(), stream.device().ordinal());
    Error::invalid(format!(
        "a buffer or module of GPU {home} was used on a stream of GPU {here}; \
         copy or load it there first"
    ))
}
