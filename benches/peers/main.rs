//! Times the generator against bindgen, and the generated crate's build against cudarc's, and both
//! against the last release.
//!
//! `scripts/bench` installs the peers and runs this.

mod building;
mod kernels;
mod measure;
mod query;
mod released;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ctk_codegen::model::Target;
use ctk_testkit::stages::{PROJECT, committed_api, headers, select};
use ctk_testkit::{codegen_in, release};
use measure::{Cost, in_turn, run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ONE_TARGET: &str = "--ctk 13.3.0 --target x86_64-unknown-linux-gnu --text header --out out";

fn main() {
    let chosen = Vec::from_iter(env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|part| name.contains(part));
    let benchmarks: [(&str, fn()); 10] = [
        ("generate", generate),
        ("all", all),
        ("scale", scale),
        ("query", query::all),
        ("kernels", kernels::all),
        ("build", building::all),
        ("released-output", released::generating),
        ("released-crate", released::building),
        ("released-first-run", released::first_run),
        ("released-tests", released::testing),
    ];
    for (name, benchmark) in benchmarks.into_iter().filter(|(name, _)| is_chosen(name)) {
        println!("{name}");
        benchmark();
    }
}

fn command(program: impl AsRef<Path>, folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// In an empty folder, but for `files`.
fn codegen(arguments: &str, files: &[(&str, &str)]) -> Cost {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    run([codegen_in(folder.path(), arguments)])
}

fn generate() {
    let headers = headers(release("13.3.0"), &select(&[], &[Target::LinuxX64]));
    let program =
        PathBuf::from(env::var_os("BINDGEN").expect("run scripts/bench, which installs bindgen"));
    // bindgen gets only each library's main header, and no per-thread pass.
    let bindgen = || {
        let folder = tempfile::tempdir().unwrap();
        run(headers.located.iter().map(|found| {
            let name = &PROJECT.manifest.libraries[&found.library].headers.required[0];
            let header =
                found.include_dirs.iter().map(|dir| dir.join(name)).find(|path| path.exists());
            let mut bindgen =
                command(&program, folder.path(), "--formatter prettyplease -o out.rs");
            bindgen.arg(header.unwrap()).arg("--");
            bindgen.args(found.include_dirs.iter().flat_map(|dir| [Path::new("-I"), dir]));
            bindgen
        }))
    };
    let [ours, peer] = in_turn(11, [&|| codegen(ONE_TARGET, &[]), &bindgen]);
    println!("  codegen {ours}; bindgen {peer}; {:.2} times faster", peer.seconds / ours.seconds);
}

fn all() {
    let releases = Vec::from_iter(PROJECT.manifest.releases.iter().map(|it| it.to_string()));
    let manifest = format!("format = 1\nreleases = {releases:?}\n");
    let targets = |release| committed_api(release, "driver").targets.into_iter().count();
    let pairs: usize = PROJECT.manifest.releases.iter().copied().map(targets).sum();
    let [all, one] = in_turn(
        5,
        [&|| codegen("--all", &[("headers-manifest.toml", &manifest)]), &|| {
            codegen(ONE_TARGET, &[])
        }],
    );
    let ratio = all.seconds / pairs as f64 / one.seconds;
    println!(
        "  --all {all} for {pairs} releases and targets; each takes {ratio:.2} of one alone ({one})"
    );
}

/// A header with about as many declarations, and as many bytes of comment, as `copies` of cuda.h.
fn large_header(copies: usize) -> String {
    let prose =
        " * Some words on \\p first, which mention ::other0 and fill a line of the comment.\n"
            .repeat(24);
    let mut text = String::from("typedef enum { NVRTC_SUCCESS } nvrtcResult;\n");
    for n in 0..copies * 125 {
        let values: String =
            (0..9).map(|v| format!("VALUE_{n}_{v}, /**< One value. */\n")).collect();
        let _ = writeln!(text, "#define LIMIT_{n} {n}\ntypedef enum {{\n{values}}} Kind{n};");
        let _ = writeln!(
            text,
            "typedef struct {{ Kind{n} kind; void *data; long sizes[4]; }} Params{n};"
        );
        for f in 4 * n..4 * n + 4 {
            let _ = writeln!(
                text,
                "/**\n * \\brief Acts.\n *\n{prose} */\nnvrtcResult other{f}(Params{n} *first, int second);"
            );
        }
    }
    text
}

fn scale() {
    let (small, large) = (large_header(1), large_header(10));
    let arguments = format!("{ONE_TARGET} --lib nvrtc --cuda-home .");
    let [one, ten] = in_turn(
        5,
        [&|| codegen(&arguments, &[("nvrtc.h", &small)]), &|| {
            codegen(&arguments, &[("nvrtc.h", &large)])
        }],
    );
    println!(
        "  {:.1} MB of header: {one}; ten times as much: {ten}; {:.1} times the time, {:.1} times the memory",
        small.len() as f64 / 1e6,
        ten.seconds / one.seconds,
        ten.peak_mb / one.peak_mb
    );
}
