//! Decides whether a compile error on some GPU architectures is intended, or is a mistake.

use std::fmt;
use std::ops::Range;

use anyhow::{Error, Result, anyhow};

use crate::kernels::model::describe;

/// An error in the user's files.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// The source rejects the architecture with `#error` or `static_assert`.
    Intended,
    Syntax,
    /// Any other error, such as a name that the toolkit declares only for later architectures.
    Other,
}

/// A warning for each range of architectures for which the source does not compile. Fails on a
/// syntax error, or on an unintended error for the newest architecture.
pub fn warnings(refused: Vec<(Range<u32>, Error)>) -> Result<Vec<String>> {
    let mut causes: Vec<(Range<u32>, String)> = Vec::new();
    for (run, error) in refused {
        let is_mistake = match error.downcast_ref::<Refusal>().map_or(Cause::Other, |it| it.cause) {
            Cause::Intended => false,
            Cause::Syntax => true,
            Cause::Other => run.end == u32::MAX,
        };
        if is_mistake {
            return Err(only_for(&run, &error));
        }
        let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
        match causes.last_mut() {
            Some((last, same)) if last.end == run.start && *same == cause => last.end = run.end,
            _ => causes.push((run, cause)),
        }
    }
    let warning = |(run, cause)| {
        format!(
            "the kernel source is unusable on some GPUs, as it does not compile for {}: {cause}",
            describe(&run)
        )
    };
    Ok(causes.into_iter().map(warning).collect())
}

pub fn only_for(run: &Range<u32>, error: &Error) -> Error {
    anyhow!("{error}\nthat is for {}", describe(run))
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
