//! Tries one more header after those chosen so far, and supplies what it turns out to need.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, PathBuf};

use anyhow::{Error, Result};

use super::dependencies::ComponentFolders;
use super::source::Distribution;
use crate::bindings::parse::{self, HeaderNotFound, Job, Outline};
use crate::project::manifest::{DocSource, Headers, Library};

/// What C++ has built in or at hand, and C must include: a part of the type's name, and its header.
const STANDARD: [(&str, &str); 4] =
    [("bool", "stdbool.h"), ("size_t", "stddef.h"), ("int", "stdint.h"), ("FILE", "stdio.h")];

#[derive(Default)]
pub struct HeaderChoice {
    pub headers: Headers,
    /// The other components whose headers they include.
    pub components: ComponentFolders,
    pub may_need: Vec<String>,
    /// The symbols that they declare.
    pub functions: BTreeSet<String>,
}

impl HeaderChoice {
    fn include_dirs(&self, distribution: &Distribution) -> Vec<PathBuf> {
        [&distribution.include].into_iter().chain(self.components.values()).cloned().collect()
    }

    /// clang's message with each file named as an `#include` would name it. The message goes into
    /// the manifest and the snapshots, which must be the same on every machine.
    fn without_folders(&self, message: &str, distribution: &Distribution) -> String {
        self.include_dirs(distribution).iter().fold(message.to_owned(), |message, folder| {
            message.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "")
        })
    }

    /// Runs a question of `parse` on the headers chosen so far.
    pub fn query<T>(
        &self,
        distribution: &Distribution,
        question: impl Fn(&Job) -> Result<T>,
    ) -> Result<T> {
        question(&Job {
            release: distribution.release,
            target: distribution.target,
            name: &distribution.origin,
            library: &Library { headers: self.headers.clone(), ..Library::default() },
            annotations: &Default::default(),
            include_dirs: &self.include_dirs(distribution),
            doc_source: DocSource::Own,
        })
    }

    /// The outline with the header added, or the reason that it cannot be.
    pub fn add(
        &mut self,
        header: &str,
        distribution: &Distribution,
        lend: &mut impl FnMut(&str) -> Result<Option<(String, PathBuf)>>,
    ) -> Result<Result<Outline, String>> {
        self.headers.optional.push(header.to_owned());
        loop {
            let error = match self.query(distribution, parse::outline) {
                Ok(outline) => return Ok(Ok(outline)),
                Err(error) => error,
            };
            let Some(HeaderNotFound { header: lacking, .. }) = error.downcast_ref() else {
                let fault = fault(&error);
                if self.mend(&fault) {
                    continue;
                }
                let fault = self.without_folders(&fault, distribution);
                return Ok(Err(format!("it does not compile as C: {fault}")));
            };
            if !lacking.contains(['.', '/']) {
                return Ok(Err("it is C++".to_owned()));
            }
            match lend(lacking)?.filter(|(name, _)| !self.components.contains_key(name)) {
                Some((name, folder)) => drop(self.components.insert(name, folder)),
                None => return Ok(Err(format!("it includes {lacking}, which no component has"))),
            }
        }
    }

    /// Makes up for what only C++ allows, and tells whether that changed anything.
    fn mend(&mut self, fault: &str) -> bool {
        let Some(name) = fault.strip_suffix('\'').and_then(|it| it.rsplit('\'').next()) else {
            return false;
        };
        let (list, entry) = match STANDARD.iter().find(|(part, _)| name.contains(part)) {
            // A tag in place of its typedef. C lets both have the typedef's name.
            _ if fault.starts_with("must use") && !name.ends_with("_t") => {
                (&mut self.headers.defines, format!("{name}={name}_t"))
            }
            Some((_, header)) if fault.starts_with("unknown type name") => {
                (&mut self.headers.first, (*header).to_owned())
            }
            _ => return false,
        };
        let is_new = !list.contains(&entry);
        list.extend(is_new.then_some(entry));
        is_new
    }
}

/// clang's own words, without the place before them and the advice after.
pub fn fault(error: &Error) -> String {
    let text = error.to_string();
    let line = text.lines().next().unwrap_or_default();
    let ends_place = |&(at, _): &(usize, &str)| line[..at].ends_with(|c: char| c.is_ascii_digit());
    let start = line.match_indices(": ").find(ends_place).map_or(0, |(at, _)| at + 2);
    line[start..].replace(char::is_control, " ")
}
