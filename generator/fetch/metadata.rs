//! Reads the version and the targets of each component from the toolkit wheel's metadata.

use crate::model::{Os, Target};
use crate::project::lock::{ReleaseWheels, Shipped};
use crate::project::manifest::{Version, WheelName};

/// Collects the `Requires-Dist` lines. A wheel appears once for each pip extra that includes it.
/// Requirements without a version are ignored.
pub fn contents(metadata: &str) -> ReleaseWheels {
    let mut contents = ReleaseWheels::new();
    let fields = metadata.lines().take_while(|line| !line.is_empty());
    for requirement in fields.filter_map(|line| line.strip_prefix("Requires-Dist:")) {
        let (package, marker) = requirement.split_once(';').unwrap_or((requirement, ""));
        let Some((name, version)) = pinned(package.trim()) else { continue };
        let shipped = contents.entry(name).or_insert(Shipped { version, targets: Vec::new() });
        shipped.targets.extend(Target::ALL.into_iter().filter(|&target| ships(marker, target)));
        shipped.targets.sort();
        shipped.targets.dedup();
    }
    contents
}

/// Parses a requirement into its name and version. For `name==1.2.*` that is 1.2, and for a range
/// such as `name<2,>=1.2` it is the lower bound.
fn pinned(package: &str) -> Option<(WheelName, Version)> {
    let (name, bounds) = package.split_at(package.find(|c| " ([<>=!~".contains(c))?);
    let version = ["==", ">=", "~="].into_iter().find_map(|sign| bounds.split_once(sign))?.1;
    let version = version.split([',', ')']).next()?.trim().trim_end_matches(".*");
    Some((name.to_owned().try_into().ok()?, version.to_owned().try_into().ok()?))
}

fn ships(marker: &str, target: Target) -> bool {
    // Releases older than Windows on Arm support say only `win32`, so that target counts only if
    // the marker names its machine type.
    let named = target != Target::WindowsArm64 || marker.contains(machine(target));
    named && evaluate(marker, target)
}

fn machine(target: Target) -> &'static str {
    match target {
        Target::LinuxX64 => "x86_64",
        Target::LinuxArm64 => "aarch64",
        Target::WindowsX64 => "AMD64",
        Target::WindowsArm64 => "ARM64",
    }
}

/// Evaluates a Python environment marker for the target, innermost parentheses first.
fn evaluate(marker: &str, target: Target) -> bool {
    let flat = |text: &str| {
        text.split(" or ")
            .any(|all| all.split(" and ").all(|term| evaluate_term(term.trim(), target)))
    };
    let mut levels = vec![String::new()];
    for c in marker.chars() {
        let text = match c {
            '(' => {
                levels.push(String::new());
                continue;
            }
            ')' => levels.pop().is_some_and(|inner| flat(&inner)).to_string(),
            _ => c.to_string(),
        };
        levels.last_mut().into_iter().for_each(|level| level.push_str(&text));
    }
    levels.first().is_some_and(|level| flat(level))
}

/// Evaluates one comparison of a marker. A comparison that is not about the platform, such as
/// `extra == 'all'`, counts as true.
fn evaluate_term(term: &str, target: Target) -> bool {
    let Some((variable, value)) = term.split_once("==").or_else(|| term.split_once("!=")) else {
        return term != "false";
    };
    let actual = match (variable.trim(), target.os()) {
        ("sys_platform", Os::Linux) => "linux",
        ("sys_platform", Os::Windows) => "win32",
        ("platform_system", Os::Linux) => "Linux",
        ("platform_system", Os::Windows) => "Windows",
        ("platform_machine", _) => machine(target),
        _ => return true,
    };
    (value.trim().trim_matches(['\'', '"']) == actual) == term.contains("==")
}
