//! How a file's CUDA release and its own version are detected.

use super::{Folder, load};
use crate::support::{Spec, Version, VersionProbe};
use crate::unit::{SPEC, assert_has};

#[test]
fn a_function_reports_the_release() {
    let source = "int pair(int *major, int *minor) { *major = 13; *minor = 2; return 0; }
                  int number(int *version) { *version = 13041; return 0; }
                  int own(int *version) { *version = 1181; return 0; }
                  int failing(int *version) { *version = 12000; return 3; }";
    let folder = Folder::new();
    let file = folder.library("libreporting.so", source, &[]);
    let release = |probe| {
        load(Spec { release_probe: Some(probe), ..SPEC }, &file).map(|library| library.release())
    };
    assert_eq!(release(VersionProbe::Pair("pair")).unwrap(), Some((13, 2)));
    assert_eq!(release(VersionProbe::Number("number", [1000, 10])).unwrap(), Some((13, 4)));
    assert_eq!(
        release(VersionProbe::ReleaseByNumber("own", &[(12, 1050), (13, 1150)])).unwrap(),
        Some((13, 3))
    );
    assert_eq!(release(VersionProbe::Number("failing", [1000, 10])).unwrap(), None);
    assert_eq!(release(VersionProbe::Pair("absent")).unwrap(), None);
    let too_old = release(VersionProbe::ReleaseByNumber("own", &[(13, 1200)])).unwrap_err();
    assert_has(too_old, &["belongs to CUDA 12, not 13"]);
}

#[test]
fn a_version_is_reported_only_by_a_call_that_succeeds() {
    let source = "int number(int *version) { *version = 1182; return 0; }
                  int failing(int which, int *value) { *value = 9; return which == 2; }";
    let folder = Folder::new();
    let file = folder.library("libversioned.so", source, &[]);
    let version =
        |probe| load(Spec { version_probe: Some(probe), ..SPEC }, &file).unwrap().version();
    assert_eq!(version(VersionProbe::Number("number", [1000, 10])), Some(Version::new(1, 18, 2)));
    assert_eq!(version(VersionProbe::Number("number", [10000, 100])), None);
    assert_eq!(version(VersionProbe::Property("failing")), None);
    assert_eq!(version(VersionProbe::Triple("absent")), None);
    assert!(Version::new(2, 9, 9) < Version::new(2, 10, 0));
}

#[test]
fn a_banner_is_found_wherever_it_lies() {
    let folder = Folder::new();
    let library = std::fs::read(folder.library("libbanner.so", "", &[])).unwrap();
    // The file is read in blocks of 1 MiB, from its end.
    for after in ((1 << 20) - 20..(1 << 20) + 2).chain([1, 3 << 20]) {
        let bytes = [&library[..], b"made by x, made by 13.12", &vec![b' '; after]].concat();
        let file = folder.write(&format!("{after}.so"), bytes);
        let probe = VersionProbe::Banner { text: "made by ", files: &[], from_end: true };
        let library = load(Spec { release_probe: Some(probe), ..SPEC }, &file).unwrap();
        assert_eq!(library.release(), Some((13, 12)));
    }
}

#[test]
fn the_folder_identifies_the_major_of_a_silent_library() {
    let folder = Folder::new();
    let library = std::fs::read(folder.library("libsilent.so", "", &[])).unwrap();
    let loads = |place| load(SPEC, &folder.write(&format!("{place}/libsilent.so"), &library));
    for place in ["cuda-12.9/targets/any/lib", "cu12/lib", "v12.9/bin", "cuda-13.0/cu12"] {
        assert_has(loads(place).unwrap_err(), &["belongs to CUDA 12, not 13"]);
    }
    for place in ["cuda-13.0/lib64", "CUDNN/v9.1/bin", "cu12x/lib", "cuda-12.9/a/b/c/d"] {
        loads(place).unwrap();
    }
}
