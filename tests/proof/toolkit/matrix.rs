//! Has the oracle judge the committed crate, for every release, library and target.

use std::path::Path;

use ctk_codegen::model::Target;
use ctk_testkit::host;
use ctk_testkit::oracle::{Subject, Verdict};
use ctk_testkit::package::standalone_13_3;
use ctk_testkit::stages::PROJECT;

use crate::quick_releases;

fn judge(subject: &Subject, target: Target) -> Verdict {
    let verdict = subject.judge(target);
    let Verdict { facts, declared, bindable, .. } = verdict.assert_sound();
    assert!(bindable.is_empty(), "skipped without need: {bindable:?}");
    println!("{target}: {} facts, {declared} names: {facts:?}", verdict.total());
    verdict
}

fn judge_every_release(target: Target) {
    for header in ["GL/gl.h", "EGL/egl.h", "vdpau/vdpau.h"] {
        let is_installed = Path::new("/usr/include").join(header).exists();
        assert!(is_installed, "the real {header} is missing; use scripts/with-cross-tools");
    }
    judge(&Subject::committed("matrix", &PROJECT.manifest.releases, &[], &[target]), target);
}

#[test]
fn gcc_agrees_with_both_majors_on_the_host() {
    let verdict = judge(&Subject::committed("quick", &quick_releases(), &[], &[host()]), host());
    assert!(verdict.total() > 30_000 && verdict.declared > 10_000, "{verdict:?}");
}

#[test]
fn gcc_agrees_with_a_standalone_crate() {
    let folder = standalone_13_3();
    judge(&Subject::standalone("standalone", &folder, "13.3.0", &[], &[host()]), host());
}

#[test]
#[ignore = "slow: every release, through scripts/with-cross-tools"]
fn gcc_agrees_on_linux_x86_64() {
    judge_every_release(Target::LinuxX64);
}

#[test]
#[ignore = "slow: every release, through scripts/with-cross-tools"]
fn gcc_agrees_on_linux_aarch64() {
    judge_every_release(Target::LinuxArm64);
}

#[test]
#[ignore = "slow: every release, through scripts/with-cross-tools"]
fn clang_agrees_on_windows_x86_64() {
    judge_every_release(Target::WindowsX64);
}

#[test]
#[ignore = "slow: every release, through scripts/with-cross-tools"]
fn clang_agrees_on_windows_aarch64() {
    judge_every_release(Target::WindowsArm64);
}
