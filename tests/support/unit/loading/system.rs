//! Which driver is loaded, whatever the current folder holds and whoever asks first.

use std::ffi::c_int;
use std::process::Command;

use super::{Folder, alone, is_in_process, library};
use crate::support::{Library, Spec, Symbol};
use crate::unit::SPEC;

const FILE: &str = "libdriver.so.1";
static DRIVER: Library =
    Library::new(Spec { major: None, variables: &["DRIVER_PATH"], files: &[FILE], ..SPEC });
static RUNTIME: Library =
    Library::new(Spec { files: &["libruntime.so"], needs: &[&DRIVER], ..SPEC });

/// Puts a driver that knows its number into each folder, and a runtime into `system`.
fn drivers(folder: &Folder, places: &[&str]) {
    for (number, place) in places.iter().enumerate() {
        folder.library(&format!("{place}/{FILE}"), &format!("int number = {number};"), &[]);
    }
    let source = format!(
        r#"#include <dlfcn.h>
        int driver(void) {{ return *(int *)dlsym(dlopen("{FILE}", RTLD_NOW), "number"); }}"#
    );
    folder.library("system/libruntime.so", &source, &[]);
}

fn driver_of_the_runtime() -> c_int {
    static ASK: Symbol = Symbol::new(&RUNTIME, "driver", "", "13.0");
    ASK.get::<extern "C" fn() -> c_int>().unwrap()()
}

fn with_empty_entry(folder: &Folder, child: &mut Command) {
    child.env("LD_LIBRARY_PATH", format!(":{}", folder.path("system").display()));
}

#[test]
fn a_library_that_opens_the_driver_gets_the_one_that_the_variable_names() {
    let prepare = |folder: &Folder, child: &mut Command| {
        drivers(folder, &["system", "chosen"]);
        child.env("LD_LIBRARY_PATH", folder.path("system"));
        child.env("DRIVER_PATH", folder.path("chosen"));
    };
    alone(prepare, |_| assert_eq!(driver_of_the_runtime(), 1));
}

#[test]
fn a_library_that_opens_the_driver_does_not_get_it_from_the_current_folder() {
    let prepare = |folder: &Folder, child: &mut Command| {
        drivers(folder, &["system", "current"]);
        with_empty_entry(folder, child);
    };
    alone(prepare, |_| assert_eq!(driver_of_the_runtime(), 0));
}

#[test]
fn the_driver_can_still_be_chosen_after_such_a_library_has_loaded() {
    let prepare = |folder: &Folder, child: &mut Command| {
        drivers(folder, &["system", "chosen"]);
        child.env("LD_LIBRARY_PATH", folder.path("system"));
    };
    alone(prepare, |root| {
        RUNTIME.load().unwrap();
        unsafe { DRIVER.set_path(root.join("chosen")) }.unwrap();
        assert_eq!(driver_of_the_runtime(), 1);
    });
}

/// Only the system's loader looks under `glibc-hwcaps`, so this shows that it made the search.
#[test]
#[cfg(target_arch = "x86_64")]
fn an_empty_tls_folder_changes_nothing() {
    let prepare = |folder: &Folder, child: &mut Command| {
        drivers(folder, &["system", "system/glibc-hwcaps/x86-64-v2"]);
        folder.write("current/tls/server.pem", "");
        with_empty_entry(folder, child);
    };
    alone(prepare, |root| {
        let best = root.join("system/glibc-hwcaps/x86-64-v2").join(FILE);
        assert_eq!(DRIVER.load().unwrap(), best);
    });
}

#[test]
fn no_folder_under_the_current_one_supplies_the_driver() {
    let places = ["tls", "x86_64", "avx512_1", "tls/x86_64/x86_64", "glibc-hwcaps/x86-64-v2"];
    let prepare = |folder: &Folder, child: &mut Command| {
        for (round, place) in places.iter().enumerate() {
            for place in ["system", &format!("{round}/{place}")] {
                folder.library(&format!("{place}/lib{round}.so"), "", &[]);
            }
        }
        with_empty_entry(folder, child);
    };
    alone(prepare, |root| {
        for round in 0..places.len() {
            std::env::set_current_dir(root.join(round.to_string())).unwrap();
            let name: &str = format!("lib{round}.so").leak();
            let driver = library(Spec { major: None, files: vec![name].leak(), ..SPEC });
            assert_eq!(driver.load().unwrap(), root.join("system").join(name));
        }
    });
}

#[test]
fn the_loaders_folders_are_those_that_the_process_started_with() {
    let prepare = |folder: &Folder, child: &mut Command| {
        drivers(folder, &["system", "current"]);
        with_empty_entry(folder, child);
    };
    alone(prepare, |root| {
        // SAFETY: no other thread of this process uses the environment.
        unsafe { std::env::remove_var("LD_LIBRARY_PATH") };
        assert_eq!(DRIVER.load().unwrap(), root.join("system").join(FILE));
        assert!(!is_in_process(&root.join("current")));
    });
}
