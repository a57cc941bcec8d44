//! Tests how the requirements and the versions of wheels are read.

use ctk_codegen::fetch::metadata::contents;
use ctk_codegen::fetch::version_rank;
use ctk_codegen::model::Target::{self, *};

fn only(requirement: &str) -> (String, Vec<Target>) {
    let (name, shipped) = contents(&format!("Requires-Dist: {requirement}\n")).pop_first().unwrap();
    (format!("{name} {}", shipped.version), shipped.targets)
}

#[test]
fn a_range_gives_its_lower_bound() {
    assert_eq!(only("a_b<14,>=13.3.33").0, "a-b 13.3.33");
    assert_eq!(only("a (>=1.2,<2)").0, "a 1.2");
    assert_eq!(only("a==1.2.3.*; extra == 'all'").0, "a 1.2.3");
}

#[test]
fn windows_on_arm_has_to_be_named() {
    let by_os = "a==1; (sys_platform == 'win32' or sys_platform == 'linux') and extra == 'x'";
    assert_eq!(only(by_os).1, [LinuxX64, LinuxArm64, WindowsX64]);
    let by_machine = "a==1; (sys_platform == 'linux' and platform_machine == 'x86_64' or \
        sys_platform == \"win32\" and platform_machine == 'ARM64') and extra == 'x'";
    assert_eq!(only(by_machine).1, [LinuxX64, WindowsArm64]);
    assert_eq!(only("a==1; sys_platform != 'win32'").1, [LinuxX64, LinuxArm64]);
}

#[test]
fn versions_sort_as_pip_sorts_them() {
    let of = |text: &str| version_rank(&text.to_owned().try_into().unwrap());
    let rising = ["2.9", "2.10.0rc1", "2.10", "2.10.0.post0", "2.10.post2", "2.10.1", "10.0"];
    assert!(rising.windows(2).all(|pair| of(pair[0]) < of(pair[1])));
    assert_eq!(of("2.10"), of("2.10.0.0"));
}
