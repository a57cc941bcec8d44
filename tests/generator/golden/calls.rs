//! Functions and callbacks that Rust would not call as C does are skipped, and no others.

use ctk_codegen::model::Target::{self, *};
use ctk_codegen::model::{Item, Scalar, Type};

use super::exact::Header;

#[test]
fn a_value_that_would_travel_in_other_registers_is_not_passed() {
    let arm = [LinuxArm64, WindowsArm64];
    let cases: &[(&str, &[Target])] = &[
        ("struct { float x, y; }", &[]),
        ("struct { float x; double y; }", &[]),
        ("struct { char x; _Alignas(8) char y; }", &[]),
        ("struct { float x; int y : 3; }", &[]),
        ("struct { float x; _Alignas(32) float y; }", &[]),
        ("struct __attribute__((aligned(16))) { double x, y; }", &[]),
        ("struct __attribute__((aligned(16))) { long long x; }", &[]),
        ("struct __attribute__((packed)) { char x; double y; }", &[]),
        ("struct { float x; _Alignas(8) float y; }", &[LinuxX64]),
        ("struct { struct { float x; _Alignas(8) float y; } inner[1]; }", &[LinuxX64]),
        ("struct { double x; int : 8; long long : 0; char y[0]; }", &Target::ALL),
        ("struct { float x; int : 0; float y; }", &[LinuxX64, arm[0], arm[1]]),
        ("union { float x; int : 8; }", &[LinuxX64, arm[0], arm[1]]),
        ("struct { int : 8; }", &Target::ALL),
        ("struct { _Alignas(16) long long x; }", &[LinuxArm64]),
        ("struct { _Alignas(16) double x; double y; }", &[LinuxArm64]),
        ("struct { int length; char rest[]; }", &Target::ALL),
        ("union __attribute__((transparent_union)) { int *x; long *y; }", &[]),
        (
            "union __attribute__((transparent_union)) { struct { float x, y; } s; int z[2]; }",
            &Target::ALL,
        ),
    ];
    let declare = |(n, (record, _)): (usize, &(&str, _))| {
        format!(
            "typedef {record} T{n}; void take{n}(T{n}); T{n} give{n}(void); void point{n}(T{n} *);
             typedef void (*Callback{n})(T{n}); struct Hooks{n} {{ T{n} (*hooks[2])(void); }};\n"
        )
    };
    let header = Header::new(&cases.iter().enumerate().map(declare).collect::<String>());
    for (n, (_, targets)) in cases.iter().enumerate() {
        header.skips(&format!("point{n}"), &[], "");
        for user in ["take", "give", "Callback", "Hooks"] {
            header.skips(&format!("{user}{n}"), targets, &format!("passes `T{n}` by value"));
        }
    }
}

#[test]
fn a_function_that_is_not_called_as_plain_c_is_skipped() {
    let header = Header::new(
        "#ifdef __x86_64__
         #define ON_X86(attribute) __attribute__((attribute))
         #else
         #define ON_X86(attribute)
         #endif
         ON_X86(ms_abi) int microsoft(int a, int b);
         ON_X86(sysv_abi) int system_v(int a, int b);
         ON_X86(vectorcall) int vector(int a);
         ON_X86(regcall) int registers(int a);
         ON_X86(stdcall) int ignored(int a);
         __attribute__((preserve_all)) int preserving(int a);
         typedef int (ON_X86(ms_abi) *Pointer)(int);
         typedef int Plain(int);
         struct Hooks { Plain ON_X86(ms_abi) *hook; };
         int labelled(void) __asm__(\"other\");
         int later(void);
         int later(void) __asm__(\"another\");
         __attribute__((overloadable)) int overloaded(int a);
         int sized(void *const p __attribute__((pass_object_size(0))));
         struct Unknown;
         void incomplete(struct Unknown it);
         typedef struct { float x, y; } Pair;
         void variadic(Pair first, ...);\n",
    );
    for name in ["microsoft", "Pointer", "Hooks"] {
        header.skips(name, &[LinuxX64], "calling convention");
    }
    header.skips("system_v", &[WindowsX64], "calling convention");
    for name in ["vector", "registers"] {
        assert!(matches!(header.item(name), Item::Skipped { .. }), "{name}");
    }
    assert!(matches!(header.item("preserving"), Item::Skipped { .. }));
    header.skips("ignored", &[], "");
    for name in ["labelled", "later", "overloaded"] {
        header.skips(name, &Target::ALL, "renames its symbol");
    }
    header.skips("sized", &Target::ALL, "hidden parameter");
    header.skips("incomplete", &Target::ALL, "never define");
    header.skips("variadic", &[WindowsArm64], "by value");
}

#[test]
fn a_signature_is_what_the_compiler_makes_of_it() {
    let header = Header::new(
        "typedef int ssize_t; typedef void Nothing; typedef int java_list;
         int late(); int late(double x);
         Nothing none(ssize_t count, java_list list);\n",
    );
    let signature = |name| match header.item(name) {
        Item::Function(function) => function.signature.to_string(),
        other => panic!("{other:?}"),
    };
    assert_eq!(signature("late"), "(x: f64) -> c_int");
    assert_eq!(signature("none"), "(count: ssize_t, list: java_list)");
    assert_eq!(header.item("ssize_t"), &Item::Typedef(Type::Scalar(Scalar::Int)));
}
