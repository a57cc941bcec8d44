//! The other files that load with a library.

use super::{Folder, is_in_process, load};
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
fn only_the_files_that_fit_the_pattern_are_companions() {
    let folder = Folder::new();
    let [main, fitting, other] = ["libmain.so", "libmain-part.so.13.1", "libmain-part.so.12.1"]
        .map(|name| folder.library(name, "", &[]));
    load(Spec { companions: &["libmain-part.so.13.*"], ..SPEC }, &main).unwrap();
    assert!(is_in_process(&fitting) && !is_in_process(&other));
}
