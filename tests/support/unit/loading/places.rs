//! The places that are searched last: a library's own home, and the toolkits of `nvcc`.

use std::fs;
use std::process::Command;

use super::{Folder, alone, library, link};
use crate::support::{Library, Spec};
use crate::unit::{SPEC, assert_has};

const LATE: Spec = Spec {
    files: &["liblate.so"],
    homes: &["LATE_HOME"],
    folders: &["build/lib", "bin/13.*"],
    ..SPEC
};

/// Each library takes the first of the folders that is left, in a process that has not loaded it.
#[test]
fn each_late_place_comes_before_the_next() {
    let folders = [
        "cuda/lib64",
        "home/lib",
        "home",
        "toolkit/lib64",
        "cuda/build/lib",
        "home/build/lib",
        "home/bin/13.10",
        "home/bin/13.9",
    ];
    let prepare = |folder: &Folder, child: &mut Command| {
        let file = fs::read(folder.library("libnameless.so", "", &[])).unwrap();
        for (index, place) in folders.iter().enumerate() {
            for round in 0..=index {
                folder.write(&format!("{place}/lib{round}.so"), &file);
            }
        }
        link(&folder.write("toolkit/bin/nvcc", ""), &folder.path("usr/bin/nvcc"));
        child.env("CUDA_HOME", folder.path("cuda")).env("LATE_HOME", folder.path("home"));
        child.env("PATH", folder.path("usr/bin"));
    };
    alone(prepare, |root| {
        for (round, place) in folders.iter().enumerate() {
            let name: &str = format!("lib{round}.so").leak();
            // A major of its own keeps each round from looking beside the others.
            let spec = Spec { files: vec![name].leak(), major: Some(100 + round as u16), ..LATE };
            assert_eq!(library(spec).load().unwrap(), root.join(place).join(name));
        }
    });
}

#[test]
fn a_relative_home_or_compiler_leads_nowhere() {
    static LIBRARY: Library = Library::new(LATE);
    let prepare = |folder: &Folder, child: &mut Command| {
        for place in ["lib", "build/lib"] {
            folder.library(&format!("current/{place}/liblate.so"), "", &[]);
        }
        folder.write("current/bin/nvcc", "");
        child.env("LATE_HOME", ".").env("PATH", "bin:");
    };
    alone(prepare, |_| {
        let error = LIBRARY.load().unwrap_err();
        assert_has(error, &["(LATE_HOME): not an absolute path", "nvcc on PATH: not found"]);
    });
}
