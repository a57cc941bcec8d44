//! Headers that invite a wrong binding. Each item is bound exactly, or skipped with its reason.

use ctk_codegen::model::Target::{self, *};
use ctk_codegen::model::{Item, Scalar, Type, Value};
use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::Demo;

struct Header(Demo);

impl Header {
    fn new(text: &str) -> Self {
        Self(Demo::new(text.as_bytes(), "", 1, DocSource::Own).unwrap())
    }

    #[track_caller]
    fn item(&self, name: &str) -> &Item {
        self.0.toolkits[0].apis[0].get(name, LinuxX64).unwrap()
    }

    /// Requires that it is skipped for this reason on `targets`, and bound on the others.
    #[track_caller]
    fn skips(&self, name: &str, targets: &[Target], why: &str) {
        for target in Target::ALL {
            let item = self.0.toolkits[0].apis[0].get(name, target).unwrap();
            match item {
                Item::Skipped { reason } => {
                    assert!(
                        targets.contains(&target) && reason.contains(why),
                        "{name}, {target}: {reason}"
                    );
                }
                _ => assert!(!targets.contains(&target), "{name} is bound on {target}"),
            }
        }
    }

    #[track_caller]
    fn value(&self, name: &str) -> &Value {
        let Item::Constant(constant) = self.item(name) else {
            panic!("{name}: {:?}", self.item(name))
        };
        &constant.value
    }
}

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

#[test]
fn a_type_whose_bytes_rust_would_misread_is_skipped() {
    let header = Header::new(
        "struct __attribute__((scalar_storage_order(\"big-endian\"))) Wire { int x; };
         typedef enum { A } __attribute__((aligned(8))) Spaced;
         typedef _Atomic int Atomic;
         typedef int Vector __attribute__((vector_size(16)));\n",
    );
    header.skips("Wire", &Target::ALL, "byte order");
    header.skips("Spaced", &Target::ALL, "size and alignment");
    header.skips("Atomic", &Target::ALL, "Rust has no");
    header.skips("Vector", &Target::ALL, "Rust has no");
}

#[test]
fn a_macro_that_tells_of_the_compilation_is_skipped() {
    let bodies = [
        "__TIME__",
        "__FILE__",
        "\"on \" __DATE__",
        "(__LINE__ + 1)",
        "__COUNTER__",
        "M0",
        "sizeof(__FILE__)",
        "TEXT(__LINE__)",
        "__clang_major__",
        "__builtin_LINE()",
    ];
    let defines = bodies.iter().enumerate().map(|(n, body)| format!("#define M{n} {body}\n"));
    let header = Header::new(&format!(
        "#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n#define NAMED \"__TIME__\"\n{}",
        defines.collect::<String>()
    ));
    for n in 0..bodies.len() {
        header.skips(&format!("M{n}"), &Target::ALL, "when, where or by what");
    }
    assert_eq!(header.value("NAMED"), &Value::Text("__TIME__".into()));
}

#[test]
fn punctuation_in_quotes_is_only_text() {
    let header = Header::new(
        r#"#define Q "a\"; b"
           #define SLASH "\\" "{"
           #define SUM ('"' + ';' + '(')
           #define no_pragma_here 3
           #define INDIRECT no_pragma_here
           #define OPEN ' {
           "#,
    );
    assert_eq!(header.value("Q"), &Value::Text("a\"; b".into()));
    assert_eq!(header.value("SLASH"), &Value::Text("\\{".into()));
    assert_eq!(header.value("SUM"), &Value::Int(34 + 59 + 40));
    assert_eq!(header.value("INDIRECT"), &Value::Int(3));
    header.skips("OPEN", &Target::ALL, "no value");
}

#[test]
fn one_macros_probe_declares_nothing_for_anothers() {
    let header = Header::new("#define A (absent)\n#define B A\n#define C sizeof(absent)\n");
    header.skips("C", &Target::ALL, "no value");
}

#[test]
fn an_invented_name_yields_to_every_written_one() {
    let header = Header::new(
        "struct A { struct { char x; } b; union { int y; }; short anon; };
         typedef struct { double x; } A_b;
         struct stat { char x[2]; }; int stat(void); struct stat_tag { char x[3]; };
         struct LOOSE { char x[5]; }; enum { LOOSE = 7 };
         void two(struct { char x[6]; } *a, struct { char x[7]; } *b);\n",
    );
    let sizes = [
        ("A_b_", 1),
        ("A_b", 8),
        ("A_anon_", 4),
        ("stat_tag_", 2),
        ("stat_tag", 3),
        ("LOOSE_tag", 5),
        ("two_inner", 6),
        ("two_inner_", 7),
    ];
    for (name, size) in sizes {
        assert!(matches!(header.item(name), Item::Record(it) if it.size == size), "{name}");
    }
    assert_eq!(header.value("LOOSE"), &Value::Int(7));
}

#[test]
fn a_type_that_would_exhaust_a_compiler_meets_a_limit() {
    let chain = |count, link: &str| -> String {
        let link = |n: usize| link.replace('#', &n.to_string()).replace('@', &(n - 1).to_string());
        (1..=count).map(link).collect()
    };
    let header = Header::new(&format!(
        "union U0 {{ int a; }}; struct S0 {{ int a; }}; typedef void (*F0)(void); {} {} {}\n",
        chain(30, "union U# { union U@ a, b; };"),
        chain(200, "struct S# { struct S@ a; };"),
        chain(30, "typedef void (*F#)(F@, F@);"),
    ));
    for name in ["U10", "S99", "F10"] {
        header.skips(name, &[], "");
    }
    header.skips("U30", &Target::ALL, "more than 100000 parts");
    header.skips("F30", &Target::ALL, "more than 100000 parts");
    header.skips("S100", &Target::ALL, "more than 100 deep");
}

#[test]
fn the_callers_stack_does_not_matter() {
    let header = format!("enum {{ A = {}1{} }};", "(".repeat(250), ")".repeat(250));
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    let parsed = thread.spawn(move || Header::new(&header)).unwrap().join().unwrap();
    assert_eq!(parsed.value("A"), &Value::Int(1));
}
