//! Tests `codegen add-library` on made-up wheels and folders, whose libraries gcc builds.

mod calls;
mod dll;
mod entries;
mod refusals;

use std::fs;
use std::path::PathBuf;

use ctk_testkit::c;
use ctk_testkit::sandbox::{LINUX, Sandbox};

const MANIFEST: &str = "project/headers-manifest.toml";

const SPARK: &str = "#pragma once
#include <alpha.h>
typedef enum { SPARK_OK, SPARK_WET } sparkStatus;
sparkStatus sparkLight(alphaMode mode);
";

/// A project that commits 2.0.0, for the two targets that the made-up wheels have.
fn sandbox() -> Sandbox {
    committing(Sandbox::new())
}

fn committing(sandbox: Sandbox) -> Sandbox {
    let committed = "releases = [\"2.0.0\"] # kept\ntargets = ['linux-x86_64', 'windows-x86_64'] #";
    sandbox.edit_manifest("releases = [] #", committed);
    sandbox
}

/// Builds a library at `path` in the sandbox, under its file's name. It imports each of `links`.
fn build(sandbox: &Sandbox, path: &str, code: &str, links: &[&PathBuf]) -> PathBuf {
    let soname = format!("-Wl,-soname,{}", path.rsplit('/').next().unwrap());
    let links = links.iter().map(|it| it.to_str().unwrap());
    let options = [&*soname, "-Wl,--no-as-needed"].into_iter().chain(links);
    c::library_of(code, sandbox.path(path), &Vec::from_iter(options))
}

/// C that defines these functions, which do nothing.
fn defining(functions: &str) -> String {
    functions.split(' ').map(|name| format!("int {name}(void) {{ return 0; }}\n")).collect()
}

/// Publishes the files below a folder of the sandbox as a wheel for Linux.
fn publish(sandbox: &Sandbox, folder: &str, name: &str, version: &str) {
    publish_for(sandbox, folder, name, version, LINUX);
}

fn publish_for(sandbox: &Sandbox, folder: &str, name: &str, version: &str, tag: &str) {
    let root = sandbox.path(folder);
    let files = Vec::from_iter(ctk_testkit::files(&root).into_iter().map(|file| {
        (file.strip_prefix(&root).unwrap().display().to_string(), fs::read(&file).unwrap())
    }));
    let files = Vec::from_iter(files.iter().map(|(name, bytes)| (&**name, &**bytes)));
    sandbox.publish_bytes(name, version, tag, "Summary: Acme's SPARK, and more\n", &files);
}

/// Lays out a wheel with [`SPARK`] and its library in `site`.
fn spark(sandbox: &Sandbox) {
    sandbox.write("site/nvidia/spark/include/spark.h", SPARK);
    build(sandbox, "site/nvidia/spark/lib/libspark.so.1", &defining("sparkLight"), &[]);
}
