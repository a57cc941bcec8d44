//! Added libraries load from their wheels, and tell their versions.

use std::process::Command;

use ctk_testkit::output;
use ctk_testkit::package::Package;

use super::*;

/// In three files, each of which imports the one before. Its warnings are above zero, and its version is behind a pointer.
const PIX: &str = "
typedef enum { PIX_BAD = -1, PIX_NO_ERROR, PIX_BLUR_WARNING } PixStatus;
typedef struct { int major, minor, build; } PixVersion;
const PixVersion *pixGetLibVersion(void);
PixStatus pixFilter(PixStatus wanted);
PixStatus pixSum(int *sum);
PixStatus pixLacking(void);
";

/// In its package's own folder. Its version starts with 0, and is in a struct that names itself.
const CODEC: &str = "
#define CODEC_VER_MAJOR 0
#define CODEC_VER_MINOR 9
#define CODEC_VER_PATCH 0
#define CODEC_VER (CODEC_VER_MAJOR * 1000 + CODEC_VER_MINOR * 100 + CODEC_VER_PATCH)
typedef enum { CODEC_SUCCESS, CODEC_INVALID } codecStatus_t;
typedef enum { CODEC_TYPE_IMAGE = 4, CODEC_TYPE_PROPERTIES } codecType_t;
typedef struct { codecType_t type; unsigned long long size; void *next; unsigned version; } codecProperties_t;
codecStatus_t codecGetProperties(codecProperties_t *properties);
";
const CODEC_CODE: &str = "codecStatus_t codecGetProperties(codecProperties_t *it) {
    it->version = 903;
    return it->type != CODEC_TYPE_PROPERTIES || it->size != sizeof *it || it->next;
}";

/// Beside the vendor's folder. It imports the main file of `pix`.
const STATE: &str = "
typedef enum { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL } stateProperty;
int stateGetProperty(stateProperty which, int *value);
";

const PROGRAM: &str = r#"
use ctk_bindings::v2_0::{codec, pix, pix::PixStatus, state};

fn main() {
    for library in [state::LIBRARY.version(), codec::LIBRARY.version(), pix::LIBRARY.version()] {
        println!("{}", library.unwrap());
    }
    let filter = |status| unsafe { pix::pixFilter(status) };
    for status in [-1, 0, 1, 2].map(PixStatus).map(filter).into_iter().chain([unsafe { pix::pixLacking() }]) {
        println!("{status:?} {} {}", status.result().is_ok(), status.is_warning());
    }
    #[allow(unused_unsafe)]
    let sum = unsafe { pix::checked::pixSum() }.inspect_err(|error| println!("{error}"));
    println!("{} {}", sum.unwrap_or(0), pix::LIBRARY.variable("pixTotal").is_ok());
}
"#;

#[test]
fn three_kinds_of_wheel_load_and_tell_their_versions() {
    let sandbox = sandbox();
    let code = "const int *pixGetLibVersion(void) { static int it[] = {7, 1, 2}; return it; }";
    let core = build(&sandbox, "pix/nvidia/all/lib/libpixcore.so.7", code, &[]);
    let code = "int pixFilter(int wanted) { return wanted; }";
    let filters = build(&sandbox, "pix/nvidia/all/lib/libpixfilters.so.7", code, &[&core]);
    let code = "int pixTotal = 42; int pixSum(int *sum) { *sum = pixTotal; return 1; }";
    let sums = build(&sandbox, "pix/nvidia/all/lib/libpixs.so.7", code, &[&filters]);
    sandbox.write("pix/nvidia/all/include/pix.h", PIX);
    build(&sandbox, "codec/nvidia/codec/libcodec.so.0", &[CODEC, CODEC_CODE].concat(), &[]);
    sandbox.write("codec/nvidia/codec/include/codec.h", CODEC);
    let code = "int stateGetProperty(int which, int *value) { *value = which * 4; return 0; }";
    build(&sandbox, "state/quantum/lib64/libstate.so.0", code, &[&core]);
    sandbox.write("state/quantum/include/state.h", STATE);
    let names = ["pix", "codec", "state"];
    for name in names {
        publish(&sandbox, name, &format!("acme-{name}"), "1");
        sandbox.ok(&format!("add-library {name} --wheel acme-{name}==1"));
    }
    let annotations = sandbox.read("project/annotations/pix.toml")
        + "[roles]\n'pixSum(sum: *mut c_int) -> PixStatus' = { sum = 'out' }\n";
    sandbox.write("project/annotations/pix.toml", annotations);
    sandbox.ok("--all");

    let package = Package::new("added", &sandbox.path("project/generated/ctk-bindings"));
    let mut program = Command::new(package.program("main", PROGRAM).build("main"));
    program.env("PYTHONPATH", std::env::join_paths(names.map(|it| sandbox.path(it))).unwrap());
    let expected = "0.4.8\n0.9.3\n7.1.2\n\
        PIX_BAD false false\nPIX_NO_ERROR true false\nPIX_BLUR_WARNING true true\n\
        PixStatus(2) true true\nSYMBOL_NOT_FOUND false false\n";
    assert_eq!(output(&mut program), format!("{expected}42 true\n"));

    fs::remove_file(sums).unwrap();
    let parts = [expected, "does not export pixSum", "libpixs.so.7", "0 false"];
    ctk_testkit::assert_has(&output(&mut program), &parts);
}
