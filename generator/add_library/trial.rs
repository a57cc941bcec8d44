//! Tries to compile one more header after those chosen so far, and adds the components, standard
//! headers and macros that it turns out to need.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, PathBuf};

use anyhow::{Error, Result};

use super::dependencies::ComponentFolders;
use super::source::Distribution;
use crate::bindings::parse::{self, HeaderNotFound, Job, Outline};
use crate::project::manifest::{DocSource, Headers, Library};

/// Standard headers that a header tested only as C++ often forgets to include. Each pair has a
/// substring of the type name that clang reports as unknown, and the header to include for it.
const STANDARD_HEADERS: [(&str, &str); 4] =
    [("bool", "stdbool.h"), ("size_t", "stddef.h"), ("int", "stdint.h"), ("FILE", "stdio.h")];

#[derive(Default)]
pub struct HeaderChoice {
    pub headers: Headers,
    /// The other components whose headers the chosen headers include.
    pub components: ComponentFolders,
    /// The libraries whose headers are included, and whose types the new library may therefore use.
    pub may_need: Vec<String>,
    /// The symbols of the functions that the chosen headers declare.
    pub functions: BTreeSet<String>,
}

impl HeaderChoice {
    fn include_dirs(&self, distribution: &Distribution) -> Vec<PathBuf> {
        [&distribution.include].into_iter().chain(self.components.values()).cloned().collect()
    }

    /// Removes the include folders from the paths in clang's message. The message goes into the
    /// manifest and the snapshots, which must be the same on every machine.
    fn without_folders(&self, message: &str, distribution: &Distribution) -> String {
        self.include_dirs(distribution).iter().fold(message.to_owned(), |message, folder| {
            message.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "")
        })
    }

    /// Calls a function of [`parse`] on the headers chosen so far.
    pub fn query<T>(
        &self,
        distribution: &Distribution,
        query: impl Fn(&Job) -> Result<T>,
    ) -> Result<T> {
        query(&Job {
            release: distribution.release,
            target: distribution.target,
            name: &distribution.origin,
            library: &Library { headers: self.headers.clone(), ..Library::default() },
            annotations: &Default::default(),
            include_dirs: &self.include_dirs(distribution),
            doc_source: DocSource::Own,
        })
    }

    /// Adds the header and returns what all the chosen headers now declare. The inner error is the
    /// reason that the header cannot be used.
    pub fn add(
        &mut self,
        header: &str,
        distribution: &Distribution,
        find_component: &mut impl FnMut(&str) -> Result<Option<(String, PathBuf)>>,
    ) -> Result<Result<Outline, String>> {
        self.headers.optional.push(header.to_owned());
        loop {
            let error = match self.query(distribution, parse::outline) {
                Ok(outline) => return Ok(Ok(outline)),
                Err(error) => error,
            };
            let Some(HeaderNotFound { header: missing, .. }) = error.downcast_ref() else {
                let message = clang_message(&error);
                if self.work_around(&message) {
                    continue;
                }
                let message = self.without_folders(&message, distribution);
                return Ok(Err(format!("it does not compile as C: {message}")));
            };
            if !missing.contains(['.', '/']) {
                return Ok(Err("it is C++".to_owned()));
            }
            match find_component(missing)?.filter(|(name, _)| !self.components.contains_key(name)) {
                Some((name, folder)) => drop(self.components.insert(name, folder)),
                None => {
                    return Ok(Err(format!("it includes {missing}, which was not found")));
                }
            }
        }
    }

    /// Works around an error in code that is valid only as C++. Returns whether a new workaround
    /// was added, so that compiling again is worthwhile.
    fn work_around(&mut self, message: &str) -> bool {
        let Some(name) = message.strip_suffix('\'').and_then(|start| start.rsplit('\'').next())
        else {
            return false;
        };
        let (list, entry) = match STANDARD_HEADERS.iter().find(|(part, _)| name.contains(part)) {
            // The header uses a tag without `struct` or `enum`. Rename the tag to its `_t` typedef,
            // which works because C keeps tags and typedefs in separate namespaces.
            _ if message.starts_with("must use") && !name.ends_with("_t") => {
                (&mut self.headers.defines, format!("{name}={name}_t"))
            }
            Some((_, header)) if message.starts_with("unknown type name") => {
                (&mut self.headers.first, (*header).to_owned())
            }
            _ => return false,
        };
        let is_new = !list.contains(&entry);
        list.extend(is_new.then_some(entry));
        is_new
    }
}

/// Extracts clang's message from a parse error, without the file position and codegen's advice.
pub fn clang_message(error: &Error) -> String {
    let text = error.to_string();
    let line = text.lines().next().unwrap_or_default();
    let ends_position =
        |&(at, _): &(usize, &str)| line[..at].ends_with(|c: char| c.is_ascii_digit());
    let start = line.match_indices(": ").find(ends_position).map_or(0, |(at, _)| at + 2);
    line[start..].replace(char::is_control, " ")
}
