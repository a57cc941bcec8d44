//! The `doctor` example warns of compilers that do not belong together.

use std::path::PathBuf;
use std::sync::LazyLock;

use ctk_testkit::assert_has;

use crate::world::{World, build, output};

static DOCTOR: LazyLock<PathBuf> = LazyLock::new(|| build("examples/doctor.rs"));

fn warnings(nvrtc: &str, nvjitlink: &str) -> String {
    let mut world = World::new();
    world.fake(&format!("lib/libnvrtc.so.{}", &nvrtc[..2]), nvrtc);
    world.fake(&format!("lib/libnvJitLink.so.{}", &nvjitlink[..2]), nvjitlink);
    world.point("CTK_NVRTC_PATH", "lib").point("CTK_NVJITLINK_PATH", "lib");
    let report = output(&mut world.command(&*DOCTOR));
    assert_has(&report, &["found    NVRTC"]);
    report.lines().filter(|line| line.starts_with("warning")).collect()
}

#[test]
fn it_warns_when_nvrtc_and_nvjitlink_come_from_different_toolkits() {
    assert_eq!(warnings("12.6", "12.6"), "");
    let older =
        ["libnvrtc.so.12", "12.6", "libnvJitLink.so.12", "12.4", "different toolkits", "may fail"];
    assert_has(&warnings("12.6", "12.4"), &older);
    assert_has(&warnings("13.0", "13.3"), &["different toolkits", "takes NVRTC's output"]);
    assert_has(&warnings("12.9", "13.0"), &["12.9", "13.0", "may fail"]);
}
