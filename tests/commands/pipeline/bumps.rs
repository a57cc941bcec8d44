//! rustc judges the version bump: a program stops compiling exactly when the run says major.

use std::fs;

use ctk_testkit::package::Package;
use ctk_testkit::{codegen_in, host, output, scratch, write};

const MANIFEST: &str = "format = 1
[components.own]
folder = 'include'
[libraries.own]
components = ['own']
headers.required = ['own.h']
load.linux = { 13 = ['libown.so'] }
";

const HEADER: &str = "typedef struct { char tag; int count; } Pair;
typedef struct { int low, high; } Range;
typedef union { int whole; } Small;
typedef union { double real; } Plain;
typedef enum { SLOW, FAST } Mode;
typedef struct { unsigned level : 4; } Bits;
";

const PROGRAM: &str = "use ctk_bindings::v13_3::own::*;

fn send(_: impl Send) {}

const _: () = {
    let mut bits: Bits = unsafe { std::mem::zeroed() };
    bits.set_level(15);
    assert!(bits.level() == 15);
};

fn main() {
    let pair = Pair::default();
    let count: &i32 = &pair.count;
    let _: [u8; 8] = unsafe { std::mem::transmute(Range { low: *count, high: 1 }) };
    let _: u32 = unsafe { std::mem::transmute(Small { whole: 1 }) };
    send(Plain { real: 1.0 });
    let _: u32 = Mode::FAST.0;
}
";

#[test]
fn a_program_breaks_when_the_bump_is_major_and_not_when_it_is_minor() {
    let folder = scratch("projects").join("bumps");
    let _ = fs::remove_dir_all(&folder);
    write(&folder.join("headers-manifest.toml"), MANIFEST);
    let generate = |header: &str| {
        write(&folder.join("include/own.h"), header);
        let mut codegen = codegen_in(&folder, "--offline --ctk 13.3.0 --lib own --out crate");
        output(codegen.args(["--target", host().triple()]))
    };
    generate(HEADER);
    let package = Package::new("bumps", &folder.join("crate"));
    package.program("main", PROGRAM);
    for (from, to, error) in [
        ("struct { char", "struct __attribute__((packed)) { char", Some("E0793")),
        ("struct { int low", "struct __attribute__((aligned(16))) { int low", Some("E0512")),
        ("int whole;", "int whole; char bytes[256];", Some("E0512")),
        ("double real;", "double real; void *address;", Some("E0277")),
        ("level : 4", "level : 3", Some("E0080")),
        ("FAST", "FAST, BROKEN = -1", Some("E0308")),
        ("FAST", "FAST, FASTER", None),
        ("int whole;", "int whole; float real;", None),
        ("level : 4", "level : 4, more : 2", None),
    ] {
        generate(HEADER);
        let said = generate(&HEADER.replacen(from, to, 1));
        let kind = if error.is_some() { "major" } else { "minor" };
        assert!(said.contains(&format!("Version bump: {kind}")), "{to}: {said}");
        let diagnostics = package.check(host().triple());
        let mut codes = Vec::from_iter(diagnostics.iter().map(|diagnostic| &*diagnostic.code));
        codes.dedup();
        assert_eq!(codes, Vec::from_iter(error), "{to}: {diagnostics:#?}");
    }
}
