//! The error for an `#include` of a missing file. It has its own type so that the caller, which
//! knows where the headers came from, can add the remedy.

use std::fmt;

#[derive(Debug)]
pub struct HeaderNotFound {
    pub library: String,
    pub header: String,
    /// The file and line of the `#include`, as the start of a message.
    pub place: String,
}

impl fmt::Display for HeaderNotFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { library, header, place } = self;
        write!(f, "{place}'{header}' file not found, which the headers of {library} need")
    }
}
