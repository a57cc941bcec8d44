//! Splits the architectures into ranges that see the same declarations. Each range is parsed once.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cursors::{At, words};
use super::survey::Survey;
use super::{Job, probes};
use crate::kernels::model::Architecture;

/// The ranges of architectures, oldest first, each with the architecture that stands for it. `known`
/// has the numbers that the compiler knows, in ascending order.
pub fn ranges(job: &Job, survey: &Survey, known: &[u32]) -> Vec<(Range<u32>, Architecture)> {
    let requested = job.request.architectures;
    if !requested.is_empty() {
        return requested.iter().map(|it| (it.number..it.number + 1, *it)).collect();
    }
    let mut starts = starts(job, survey).unwrap_or_else(|| known.iter().copied().collect());
    // A range with no known architecture joins the one before it.
    let first_known = |start: &u32| known.iter().find(|it| *it >= start);
    let all = Vec::from_iter(starts.iter().copied());
    starts.retain(|start| {
        let next = all.iter().find(|it| *it > start);
        known.first().is_some_and(|oldest| start > oldest)
            && first_known(start).is_some_and(|it| next.is_none_or(|next| it < next))
    });
    let ends = starts.iter().copied().chain([u32::MAX]);
    let ranges = [0].into_iter().chain(starts.iter().copied()).zip(ends).map(|(start, end)| {
        // The toolkit declares the most names for the range's newest architecture.
        let number = known.iter().copied().rfind(|it| (start..end).contains(it)).unwrap_or(start);
        (start..end, Architecture::with_features(number))
    });
    ranges.collect()
}

/// The architectures at which some `#if` on `__CUDA_ARCH__` changes its result. Returns `None` if
/// the source uses that macro other than in a comparison with a number, or uses a related one such
/// as `__CUDA_ARCH_SPECIFIC__`.
fn starts(job: &Job, survey: &Survey) -> Option<BTreeSet<u32>> {
    let macros = probes::macros(job, &survey.files);
    let number = |word: &str| {
        let mut bodies = macros.iter().filter(|it| it.name == word).map(|it| it.body.as_str());
        let body = bodies.next().unwrap_or(word);
        body.parse::<u32>().ok().filter(|_| bodies.next().is_none())
    };
    let (mut starts, stem) = (BTreeSet::new(), job.device.architecture_macro.trim_end_matches('_'));
    for (file, code) in survey.files.iter().map(|it| &it.code).enumerate() {
        for (offset, name) in words(code).filter(|it| it.1.starts_with(stem)) {
            if survey.bodies.iter().any(|body| body.holds(At { file, offset })) {
                continue;
            } else if name != job.device.architecture_macro {
                return None;
            }
            let before = code[..offset].trim_end_matches([' ', '\t', '(']);
            if ["defined", "ifdef", "ifndef"].iter().any(|it| before.ends_with(it)) {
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
