//! Finds the Doxygen group that each position in a header belongs to.

use memchr::{memchr, memchr2_iter};

use super::scan::{Comment, first_word};

/// The offsets at which a group starts or resumes, each with the group's identifier.
pub struct DoxygenGroups(Vec<(usize, String)>);

impl DoxygenGroups {
    /// When a nested group closes, its parent resumes. A top-level group lasts until the next one
    /// opens, because headers often declare functions just after the end of their group.
    pub fn new(bytes: &[u8], comments: &[Comment]) -> Self {
        let mut starts: Vec<(usize, String)> = Vec::new();
        let mut open: Vec<Option<String>> = Vec::new();
        let mut ignored_until = 0;
        let marks = comments.iter().flat_map(|Comment { range, .. }| {
            memchr2_iter(b'\\', b'@', &bytes[range.clone()]).map(|at| range.start + at)
        });
        for at in marks {
            let command = &bytes[at + 1..];
            if at < ignored_until {
                continue;
            } else if command.starts_with(b"{") {
                open.push(starts.last().map(|(_, name)| name.clone()));
            } else if command.starts_with(b"}") {
                open.pop();
                starts.extend(open.last().cloned().flatten().map(|parent| (at, parent)));
                // The rest of the line may repeat the command that opened the group.
                ignored_until = at + memchr(b'\n', command).unwrap_or(command.len());
            } else {
                let name = command.strip_prefix(b"defgroup ");
                let name = name.or(command.strip_prefix(b"addtogroup ")).and_then(first_word);
                starts.extend(name.map(|name| (at, name)));
            }
        }
        Self(starts)
    }

    pub fn at(&self, offset: usize) -> Option<&str> {
        let started = self.0.partition_point(|(at, _)| *at < offset);
        Some(&self.0[..started].last()?.1)
    }
}
