//! Writes a set of targets as a `cfg` predicate.
//!
//! Any platform that is neither Windows nor Arm Linux counts as x86-64 Linux, so that a program
//! still builds where CUDA does not exist.

use crate::model::{Target, TargetSet};

const LINUX_ARM: &str = r#"all(target_os = "linux", target_arch = "aarch64")"#;
const WINDOWS_ARM: &str = r#"all(windows, target_arch = "aarch64")"#;

/// The shortest predicate that selects `wanted` from `among`, or `None` if all of `among` is
/// wanted.
pub fn predicate(wanted: TargetSet, among: TargetSet) -> Option<String> {
    if (among - wanted).is_empty() {
        return None;
    }
    let simple = [
        (TargetSet::WINDOWS, "windows"),
        (Target::WindowsArm64.into(), WINDOWS_ARM),
        (Target::LinuxArm64.into(), LINUX_ARM),
    ];
    let exact = simple.into_iter().find_map(|(picked, text)| match wanted & among {
        wanted if picked & among == wanted => Some(text.to_owned()),
        wanted if among - picked == wanted => Some(format!("not({text})")),
        _ => None,
    });
    exact.or_else(|| {
        match (wanted & among).into_iter().map(single).collect::<Vec<_>>().as_slice() {
            [one] => Some(one.clone()),
            several => Some(format!("any({})", several.join(", "))),
        }
    })
}

fn single(target: Target) -> String {
    match target {
        Target::LinuxX64 => format!("not(any(windows, {LINUX_ARM}))"),
        Target::LinuxArm64 => LINUX_ARM.to_owned(),
        Target::WindowsX64 => r#"all(windows, not(target_arch = "aarch64"))"#.to_owned(),
        Target::WindowsArm64 => WINDOWS_ARM.to_owned(),
    }
}

/// Chooses the target whose declarations a release uses on `missing`, a target that only later
/// releases support.
///
/// The later releases re-export from the earlier release's module, so that module has to compile on
/// that target too.
pub fn substitute_target(missing: Target, present: TargetSet) -> Option<Target> {
    (present & missing.os().into()).first()
}
