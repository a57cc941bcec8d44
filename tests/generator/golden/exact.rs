//! Headers that invite a wrong binding. Each item is bound exactly, or skipped with its reason.

use ctk_codegen::model::Target::{self, *};
use ctk_codegen::model::{Item, Value};
use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::Demo;

pub struct Header(Demo);

impl Header {
    pub fn new(text: &str) -> Self {
        Self(Demo::new(text.as_bytes(), "", 1, DocSource::Own).unwrap())
    }

    #[track_caller]
    pub fn item(&self, name: &str) -> &Item {
        self.0.toolkits[0].apis[0].get(name, LinuxX64).unwrap()
    }

    /// Requires that it is skipped for this reason on `targets`, and bound on the others.
    #[track_caller]
    pub fn skips(&self, name: &str, targets: &[Target], why: &str) {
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
    pub fn value(&self, name: &str) -> &Value {
        let Item::Constant(constant) = self.item(name) else {
            panic!("{name}: {:?}", self.item(name))
        };
        &constant.value
    }
}

#[test]
fn a_type_whose_bytes_rust_would_misread_is_skipped() {
    let header = Header::new(
        "struct __attribute__((scalar_storage_order(\"big-endian\"))) Wire { int x; };
         typedef enum { A } __attribute__((aligned(8))) Spaced;
         struct __attribute__((ms_struct)) Foreign { int a : 2 __attribute__((packed)); };
         struct Across { char a; int b : 20 __attribute__((aligned(2))); };
         struct Within { char a; int b : 10 __attribute__((aligned(2))); };
         #pragma pack(4)
         struct Lowered { char a; short b : 11 __attribute__((aligned(8))); };
         #pragma pack()
         typedef _Atomic int Atomic;
         typedef int Vector __attribute__((vector_size(16)));\n",
    );
    header.skips("Wire", &Target::ALL, "byte order");
    header.skips("Spaced", &Target::ALL, "size and alignment");
    for name in ["Across", "Lowered"] {
        assert!(
            matches!(header.item(name), Item::Skipped { reason } if reason.contains("disagree"))
        );
    }
    header.skips("Foreign", &[LinuxX64, LinuxArm64], "disagree");
    header.skips("Within", &[], "");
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
