//! Splits the architectures into ranges that see the same declarations. Each range is parsed once.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cursors::{At, words};
use super::survey::Survey;
use super::unit::Setting;
use super::{Job, probes};
use crate::kernels::model::Architecture;

pub fn newest(job: &Job) -> Architecture {
    Architecture { number: job.device.architectures.last().copied().unwrap_or(0), suffix: None }
}

/// The ranges of architectures, oldest first, each with the architecture that clang imitates.
pub fn runs(job: &Job, survey: &Survey) -> Vec<(Range<u32>, Setting)> {
    if !job.architectures.is_empty() {
        let run = |it: &Architecture| (it.number..it.number + 1, Setting::of(*it));
        return job.architectures.iter().map(run).collect();
    }
    let known = &job.device.architectures;
    let mut starts = starts(job, survey).unwrap_or_else(|| known.iter().copied().collect());
    starts.retain(|start| known.first().is_some_and(|oldest| start > oldest));
    let ends = starts.iter().copied().chain([u32::MAX]);
    let runs = [0].into_iter().chain(starts.iter().copied()).zip(ends).map(|(start, end)| {
        // Parse for the range's newest architecture, for which the toolkit declares the most names.
        let number = known.iter().copied().rfind(|it| (start..end).contains(it)).unwrap_or(start);
        (start..end, Setting::of(Architecture { number, suffix: None }))
    });
    runs.collect()
}

/// The architectures at which some `#if` on `__CUDA_ARCH__` changes its result. Returns `None` if
/// the source uses that macro other than in a comparison with a number.
fn starts(job: &Job, survey: &Survey) -> Option<BTreeSet<u32>> {
    let macros = probes::macros(job, &survey.files);
    let number = |word: &str| {
        let mut bodies = macros.iter().filter(|it| it.name == word).map(|it| it.body.as_str());
        let body = bodies.next().unwrap_or(word);
        body.parse::<u32>().ok().filter(|_| bodies.next().is_none())
    };
    let mut starts = BTreeSet::new();
    for (file, code) in survey.files.iter().map(|it| &it.code).enumerate() {
        for (offset, name) in words(code).filter(|it| it.1 == job.device.architecture_macro) {
            let before = code[..offset].trim_end_matches([' ', '\t', '(']);
            if ["defined", "ifdef", "ifndef"].iter().any(|it| before.ends_with(it))
                || survey.bodies.iter().any(|body| body.holds(At { file, offset }))
            {
                continue;
            }
            let after = code[offset + name.len()..].trim_start_matches([' ', '\t']);
            let (at, operand) = words(after).next()?;
            let rest = after[at + operand.len()..].trim_start_matches([' ', '\t']);
            if rest.starts_with(['*', '/', '+', '-']) || before.ends_with(['*', '/', '+', '-']) {
                return None;
            }
            let limit = number(operand)?;
            let (reaches, passes) = (limit.div_ceil(10), limit / 10 + 1);
            match after[..at].trim() {
                ">=" | "<" => starts.extend([reaches]),
                ">" | "<=" => starts.extend([passes]),
                "==" | "!=" => starts.extend([reaches, passes]),
                _ => return None,
            }
        }
    }
    Some(starts)
}
