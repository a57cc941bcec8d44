//! Libraries that have one name in two major releases, and do not report their release.

use std::path::Path;

use super::{Folder, link, load};
use crate::support::{Spec, VersionProbe};
use crate::unit::SPEC;

/// The major releases, of 12 and 13, that accept the file.
fn accepted(probe: fn() -> Option<VersionProbe>, file: &Path) -> Vec<u16> {
    let loads =
        |major| load(Spec { major: Some(major), major_probe: probe(), ..SPEC }, file).is_ok();
    [12, 13].into_iter().filter(|&major| loads(major)).collect()
}

fn banner(text: &'static str, files: &'static [&'static str]) -> Option<VersionProbe> {
    Some(VersionProbe::Banner { text, files, from_end: false })
}

#[test]
fn its_own_version_identifies_the_major() {
    let probe = || Some(VersionProbe::MajorByProperty("property", &[(12, (10, 3)), (13, (10, 4))]));
    let folder = Folder::new();
    for (version, majors) in
        [("10, 2", &[][..]), ("10, 3", &[12]), ("10, 4", &[13]), ("11, 0", &[13])]
    {
        let source = format!(
            "int property(int kind, int *out) {{ *out = (int[]){{{version}}}[kind]; return 0; }}"
        );
        let file = folder.library(&format!("{version}/libversioned.so"), &source, &[]);
        assert_eq!(accepted(probe, &file), majors, "{version}");
    }
}

#[test]
fn text_in_the_file_or_beside_the_real_one_identifies_the_major() {
    let folder = Folder::new();
    let file = folder.library("real/libtext.so", r#"char text[] = "2.1+built12.9";"#, &[]);
    assert_eq!(accepted(|| banner("+built", &[]), &file), [12]);
    assert_eq!(accepted(|| banner("absent", &[]), &file), [12, 13]);

    folder.write("real/part", " ".repeat((1 << 20) - 3) + "+built13.0 ");
    link(&file, &folder.path("links/libtext.so"));
    let probe = || banner("+built", &["missing", "part"]);
    assert_eq!(accepted(probe, &folder.path("links/libtext.so")), [13]);
}

#[test]
fn the_name_of_the_wheel_identifies_the_major_unless_both_wheels_wrote_there() {
    let folder = Folder::new();
    let file = folder.library("site/nvidia/comm/lib/libcomm.so", "", &[]);
    folder.write("site/nvidia_other_cu13-1.0.dist-info/RECORD", "");
    folder.write("site/nvidia_comm_cu12-2.1.dist-info/RECORD", "");
    assert_eq!(accepted(|| None, &file), [12]);
    folder.write("site/nvidia_comm_cu13-2.1.dist-info/RECORD", "");
    assert_eq!(accepted(|| None, &file), [12, 13]);
}
