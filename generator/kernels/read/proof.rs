//! Has the CUDA compiler assert all that libclang has read. Where the two disagree, the item is
//! skipped.

use anyhow::Result;

use crate::kernels::compile::{Diagnostic, Failure};
use crate::kernels::lower::{self, CHECKS_FILE, Subject};
use crate::kernels::model::Program;
use crate::kernels::request::Request;
use crate::model::Item;

/// Each round skips something, and the next seldom finds more. The limit is for a compiler that
/// stops after some number of errors.
const MAX_ROUNDS: usize = 20;

/// Calls `compile` with the static assertions for the program, until they hold. An error in the
/// source itself is returned without the failed assertions that it has caused.
pub fn prove<T>(
    program: &mut Program,
    request: &Request,
    compile: impl Fn(&Program, &str) -> Result<T>,
) -> Result<T> {
    let mut rounds = 0;
    loop {
        let checks = lower::checks(program, request);
        let mut error = match compile(program, &checks.text()) {
            Ok(output) => return Ok(output),
            Err(error) => error,
        };
        rounds += 1;
        let Some(Failure { log, .. }) = error.downcast_mut() else { return Err(error) };
        let subject = |error: &Diagnostic| checks.subject_at(error.line_in(CHECKS_FILE)?);
        // NVRTC reports a name expression that it cannot read, after the assertion that has it too.
        let is_ours = |error: &Diagnostic| {
            subject(error).is_some() || error.text.starts_with("__nv_name_map")
        };
        if !log.errors.iter().all(is_ours) {
            log.errors.retain(|error| !is_ours(error));
            return Err(error);
        }
        let rejected =
            Vec::from_iter(log.errors.iter().rev().filter_map(|it| Some((subject(it)?, it))));
        if rejected.is_empty() || rounds == MAX_ROUNDS {
            return Err(error);
        }
        for (subject, error) in rejected {
            reject(program, subject, error);
        }
    }
}

fn reject(program: &mut Program, subject: &Subject, error: &Diagnostic) {
    let reason = match error.message() {
        text if text.contains("trivially copyable") => {
            "C++ passes a type with a copy constructor or a destructor through a hidden pointer; \
             pass a pointer"
                .to_owned()
        }
        text if text.contains("has changed") => {
            "the CUDA compiler and libclang disagree about it".to_owned()
        }
        text => format!("the CUDA compiler cannot confirm it: {text}"),
    };
    for variant in &mut program.variants {
        match subject {
            Subject::Declaration(name) => {
                let same = variant.declarations.iter_mut().filter(|it| it.expression == *name);
                same.for_each(|it| it.signature = Err(reason.clone()));
            }
            Subject::Constant(name) => {
                let same = variant.constants.iter_mut().filter(|it| it.expression == *name);
                same.for_each(|it| it.constant = Err(reason.clone()));
            }
            Subject::Type(key) => {
                let same = variant.types.get_mut(key).into_iter();
                same.for_each(|it| it.item = Item::Skipped { reason: reason.clone() });
            }
        }
    }
}
