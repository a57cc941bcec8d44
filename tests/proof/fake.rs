//! Checks which symbol each call reaches, with a fake library that prints each one that is called.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_codegen::model::Release;
use ctk_codegen::project::manifest::ReleaseProbe;
use ctk_oracle::{Subject, View};
use ctk_testkit::package::{Package, standalone_13_3};
use ctk_testkit::stages::PROJECT;
use ctk_testkit::{c, host, output, scratch};
use rayon::prelude::*;

use crate::quick_releases;

struct Call {
    /// Such as `v13_3::driver::per_thread::cuMemcpy`.
    path: String,
    arity: usize,
    /// What gcc links for the name.
    symbol: String,
}

fn calls((release, view): (Release, View)) -> Vec<(Release, Call)> {
    let module = format!("{}::{}", release.minor_release().module(), view.located.library);
    let mut calls = Vec::new();
    for function in view.functions {
        let (name, arity) = (function.name, function.params.len());
        let per_thread = function.per_thread_symbol.map(|symbol| ("per_thread::", symbol));
        for (mode, symbol) in [("", function.symbol)].into_iter().chain(per_thread) {
            calls.push((release, Call { path: format!("{module}::{mode}{name}"), arity, symbol }));
        }
    }
    calls
}

/// Makes every call twice, since the loader asks a library for its version on the way to the first.
fn program(calls: &[Call]) -> String {
    let mut text = String::from(
        "#![allow(deprecated)]\nuse ctk_bindings::*;\nuse std::mem::zeroed;\n\
         fn main() { for _ in 0..2 { println!(\"round\"); PARTS.iter().for_each(|it| it()) } }\n\
         fn mark(path: &str) { println!(\"call {path}\") }\nstatic PARTS: &[fn()] = &[\n",
    );
    // rustc is slow on a very long function.
    for part in calls.chunks(40) {
        text += "|| unsafe {\n";
        for Call { path, arity, .. } in part {
            writeln!(text, "mark({path:?}); let _ = {path}({});", "zeroed(),".repeat(*arity))
                .unwrap();
        }
        text += "},\n";
    }
    text + "];\n"
}

/// The bodies of the functions through which the libraries tell their release.
fn version_functions(release: Release) -> BTreeMap<&'static str, String> {
    let (major, minor) = (i32::from(release.major), i32::from(release.minor));
    let probes = PROJECT.manifest.libraries.values().filter_map(|it| it.load.release.as_ref());
    let body = |probe: &'static ReleaseProbe| match probe {
        ReleaseProbe::Pair(name) => Some((&**name, format!("*a = {major}, *b = {minor}"))),
        ReleaseProbe::Number(name) => {
            Some((&**name, format!("*a = {}", 1000 * major + 10 * minor)))
        }
        ReleaseProbe::OwnNumber { function, first } => {
            Some((&**function, format!("*a = {}", first.get(&release.major)? + 10 * minor)))
        }
        ReleaseProbe::Banner(_) => None,
    };
    probes.filter_map(body).collect()
}

fn compile(name: &str, source: &str) -> PathBuf {
    c::library_of(source, scratch("fakes").join(format!("{name}.so")), &[])
}

/// One file that stands for every library of a release.
fn fake(name: &str, release: Release, calls: &[Call]) -> PathBuf {
    let versions = version_functions(release);
    let define = |Call { symbol, .. }: &Call| {
        let body = versions.get(&**symbol).map_or(String::new(), |it| format!("if (a) {it};"));
        format!("long {symbol}(int *a, int *b) {{ {body} return say(__func__); }}\n")
    };
    let definitions: BTreeMap<_, _> = calls.iter().map(|it| (&it.symbol, define(it))).collect();
    let start = "#include <stdio.h>\n\
                 static long say(const char *name) { dprintf(1, \"%s\\n\", name); return 0; }\n";
    compile(name, &(start.to_owned() + &String::from_iter(definitions.into_values())))
}

fn run(program: &Path, library: &Path) -> String {
    let variable = |name: &String| (format!("CTK_{}_PATH", name.to_uppercase()), library);
    let variables = PROJECT.manifest.libraries.keys().map(variable);
    output(Command::new(program).env_clear().envs(variables))
}

fn each_call_reaches_the_symbol_that_gcc_links(name: &str, releases: &[Release]) {
    let subject = Subject::committed(name, releases, &[], &[host()]);
    let mut by_release: BTreeMap<Release, Vec<Call>> = BTreeMap::new();
    for (release, call) in subject.views(host()).flat_map_iter(calls).collect::<Vec<_>>() {
        by_release.entry(release).or_default().push(call);
    }
    assert_eq!(by_release.len(), releases.len());
    let package = Package::new(name, &subject.folder);
    for (release, calls) in &by_release {
        package.program(&release.minor_release().module(), &program(calls));
    }
    for (release, calls) in &by_release {
        let library = fake(&format!("{name}-{release}"), *release, calls);
        let printed = run(&package.build(&release.minor_release().module()), &library);
        let (_, second_round) = printed.rsplit_once("round\n").unwrap();
        let reached: Vec<&str> = second_round.split("call ").skip(1).collect();
        assert!(calls.len() > 2000 && reached.len() == calls.len());
        for (Call { path, symbol, .. }, reached) in calls.iter().zip(reached) {
            assert_eq!(reached, format!("{path}\n{symbol}\n"));
        }
        println!("{release}: {} calls", calls.len());
    }
}

#[test]
fn both_majors_call_what_gcc_links() {
    each_call_reaches_the_symbol_that_gcc_links("calls", &quick_releases());
}

#[test]
#[ignore = "slow: every release"]
fn the_other_releases_call_what_gcc_links() {
    let mut releases = PROJECT.manifest.releases.clone();
    releases.retain(|release| !quick_releases().contains(release));
    each_call_reaches_the_symbol_that_gcc_links("other-calls", &releases);
}

const MISHAPS: &str = r#"
use ctk_bindings::v13_3::driver::{self, CUresult};

fn show(status: CUresult) {
    let error = status.result().unwrap_err();
    println!("{status:?} {:#x} {:?} {:?}", status.0, status.name().is_some(), error.kind());
    assert!(error.to_string().len() > 10);
}

fn main() {
    unsafe {
        show(driver::cuInit(47));
        show(driver::cuInit(1000));
        show(driver::cuCtxSynchronize());
        println!("{}", driver::cuInit(47));
    }
}
"#;

#[test]
fn an_unknown_status_and_a_missing_symbol_or_library_are_values() {
    let package = Package::new("mishaps", &standalone_13_3());
    let program = package.program("main", MISHAPS).build("main");
    let library = compile("echo", "int cuInit(int status) { return status; }");
    assert_eq!(
        run(&program, &library),
        "CUresult(47) 0x2f false Status\n\
         CUresult(1000) 0x3e8 false Status\n\
         SYMBOL_NOT_FOUND 0x7fffff02 true SymbolNotFound\n\
         unknown CUresult (47)\n"
    );
    let missing = run(&program, &library.with_file_name("absent.so"));
    let expected = "LIBRARY_NOT_LOADED 0x7fffff01 true LibraryNotLoaded\n".repeat(3);
    assert!(missing.starts_with(&expected), "{missing}");
}
