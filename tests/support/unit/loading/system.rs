//! Which driver is loaded, whatever the current folder holds and whoever asks first.

use std::ffi::c_int;
use std::process::Command;

use super::{Folder, alone, is_in_process, library};
use crate::support::{Library, Spec, Symbol};
use crate::unit::{SPEC, assert_has};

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

/// The folders that this machine's glibc searches for an `LD_LIBRARY_PATH` entry, by its own account.
fn subfolders_that_glibc_searches() -> Vec<String> {
    let mut command = Command::new("/bin/true");
    command.env("LD_DEBUG", "libs").env("LD_LIBRARY_PATH", "entry");
    let log = String::from_utf8(command.output().unwrap().stderr).unwrap();
    let list = log.split_once("search path=").unwrap().1.split_whitespace().next().unwrap();
    list.split(':').map(|folder| folder.replacen("entry", ".", 1)).collect()
}

#[test]
fn nothing_loads_from_any_folder_that_glibc_searches_under_the_current_one() {
    let places = subfolders_that_glibc_searches();
    let prepare = |folder: &Folder, child: &mut Command| {
        let file = std::fs::read(folder.library("libnameless.so", "", &[])).unwrap();
        for (round, place) in places.iter().enumerate() {
            folder.write(&format!("system/lib{round}.so"), &file);
            folder.write(&format!("{round}/{place}/lib{round}.so"), &file);
        }
        with_empty_entry(folder, child);
    };
    alone(prepare, |root| {
        for (round, place) in places.iter().enumerate() {
            std::env::set_current_dir(root.join(round.to_string())).unwrap();
            let name: &str = format!("lib{round}.so").leak();
            let driver = library(Spec { major: None, files: vec![name].leak(), ..SPEC });
            assert_eq!(driver.load().unwrap(), root.join("system").join(name), "{place}");
        }
    });
}

#[test]
fn the_error_says_why_the_system_loader_was_not_asked() {
    const LOCAL: Spec = Spec { major: None, files: &["liblocal.so"], ..SPEC };
    const SHORT: Spec = Spec { major: None, files: &["libshort.so"], ..SPEC };
    let prepare = |folder: &Folder, child: &mut Command| {
        let whole = std::fs::read(folder.library("current/liblocal.so", "", &[])).unwrap();
        folder.write("system/libshort.so", &whole[..2000]);
        with_empty_entry(folder, child);
    };
    alone(prepare, |_| {
        let local = ["skipped for", "./liblocal.so from the current folder", "LD_LIBRARY_PATH"];
        assert_has(library(LOCAL).load().unwrap_err(), &local);
        assert_has(
            library(SHORT).load().unwrap_err(),
            &["skipped for", "libshort.so is truncated"],
        );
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
