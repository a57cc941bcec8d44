//! The other files that load with a library.

use super::{Folder, alone, is_in_process, library, link, load, preload};
use crate::support::{Library, Spec};
use crate::unit::{ABSENT, SPEC};

#[test]
fn what_a_library_needs_loads_first_from_the_same_wheels() {
    static LOW: Library = Library::new(Spec {
        files: &["liblow.so.13"],
        wheel_folder: Some("low"),
        needs: &[&HIGH],
        ..SPEC
    });
    static HIGH: Library = Library::new(Spec {
        files: &["libhigh.so.13"],
        wheel_folder: Some("high"),
        needs: &[&ABSENT, &LOW],
        ..SPEC
    });
    let folder = Folder::new();
    let low = folder.library("site/nvidia/low/lib/liblow.so.13", "", &[]);
    let high = folder.library("site/nvidia/high/lib/libhigh.so.13", "", &[&low]);
    assert!(unsafe { libloading::Library::new(&high) }.is_err());
    unsafe { HIGH.set_path(&high) }.unwrap();
    assert_eq!(LOW.path(), Some(&*low));
}

#[test]
fn a_wheel_may_lie_beside_the_nvidia_folder() {
    static LAST: Library =
        Library::new(Spec { files: &["liblast.so.13"], wheel_folder: Some("../last"), ..SPEC });
    static FIRST: Library = Library::new(Spec {
        files: &["libfirst.so.13"],
        wheel_folder: Some("../first"),
        needs: &[&LAST],
        ..SPEC
    });
    let folder = Folder::new();
    let last = folder.library("site/last/lib/liblast.so.13", "", &[]);
    let first = folder.library("site/first/lib/libfirst.so.13", "", &[&last]);
    unsafe { FIRST.set_path(&first) }.unwrap();
    assert_eq!(LAST.path(), Some(&*last));
}

#[test]
fn only_the_files_that_fit_the_pattern_are_companions() {
    let folder = Folder::new();
    let [main, fitting, other] = ["libmain.so", "libmain-part.so.13.1", "libmain-part.so.12.1"]
        .map(|name| folder.library(name, "", &[]));
    load(Spec { companions: &["libmain-part.so.13.*"], ..SPEC }, &main).unwrap();
    assert!(is_in_process(&fitting) && !is_in_process(&other));
}

const WITH_COMPANIONS: Spec =
    Spec { files: &["libhost.so"], companions: &["libearly*"], parts: &["liblate*"], ..SPEC };

fn host_and_companions(folder: &Folder) {
    for name in ["libhost.so", "libearly.so", "liblate.so"] {
        folder.library(&format!("real/{name}"), "", &[]);
    }
}

#[test]
fn behind_a_link_the_companions_and_the_parts_come_from_the_real_folder() {
    let folder = Folder::new();
    host_and_companions(&folder);
    link(&folder.path("real/libhost.so"), &folder.path("links/libhost.so"));
    load(WITH_COMPANIONS, &folder.path("links")).unwrap();
    assert!(is_in_process(&folder.path("real/libearly.so")));
    assert!(is_in_process(&folder.path("real/liblate.so")));
}

#[test]
fn parts_that_the_library_can_find_are_left_to_it() {
    let folder = Folder::new();
    host_and_companions(&folder);
    link(&folder.path("real"), &folder.path("alias"));
    load(WITH_COMPANIONS, &folder.path("alias")).unwrap();
    assert!(is_in_process(&folder.path("real/libearly.so")));
    assert!(!is_in_process(&folder.path("real/liblate.so")));
}

#[test]
fn a_library_that_was_opened_by_a_relative_path_keeps_its_own_companions() {
    let prepare = |folder: &Folder, _: &mut _| {
        host_and_companions(folder);
        folder.library("current/libearly.so", "", &[]);
    };
    alone(prepare, |root| {
        std::env::set_current_dir(root.join("real")).unwrap();
        preload("./libhost.so");
        std::env::set_current_dir(root.join("current")).unwrap();
        let path = library(WITH_COMPANIONS).load().unwrap();
        assert!(!is_in_process(&root.join("current/libearly.so")));
        assert!(is_in_process(&root.join("real/libearly.so")));
        assert_eq!(path, root.join("real/libhost.so"));
    });
}

#[test]
fn a_library_already_in_the_process_gets_what_it_opens_later_from_behind_its_link() {
    static HELPER: Library = Library::new(Spec { files: &["libhelper.so"], ..SPEC });
    static USER: Library = Library::new(Spec { files: &["libuser.so"], needs: &[&HELPER], ..SPEC });
    let folder = Folder::new();
    let helper = folder.library("real/libhelper.so", "", &[]);
    link(&folder.library("real/libuser.so", "", &[]), &folder.path("links/libuser.so"));
    preload(folder.path("links/libuser.so"));
    USER.load().unwrap();
    assert_eq!(HELPER.path(), Some(&*helper));
}

#[test]
fn the_hint_is_for_the_library_that_is_missing() {
    static NEEDED: Library =
        Library::new(Spec { files: &["libneeded.so.13"], hint: "Install the needed one.", ..SPEC });
    static NEEDS: [&Library; 1] = [&NEEDED];
    let folder = Folder::new();
    let needed = folder.library("elsewhere/libneeded.so.13", "", &[]);
    let needy = folder.library("libneedy.so", "", &[&needed]);
    let hint =
        |file: &std::path::Path| load(Spec { needs: &NEEDS, ..SPEC }, file).unwrap_err().hint();
    assert_eq!(hint(&needy), Some("Install the needed one."));
    assert_eq!(hint(&folder.write("libjunk.so", "junk")), Some(SPEC.hint));
}
