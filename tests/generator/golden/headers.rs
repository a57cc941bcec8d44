//! Runs the pipeline on headers that are broken, huge or oddly saved.

use ctk_codegen::model::{Item, Target};
use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::Demo;
use ctk_testkit::{codegen_in, exits};

fn generate(header: impl AsRef<[u8]>) -> anyhow::Result<Demo> {
    Demo::new(header.as_ref(), "", 1, DocSource::Header)
}

fn error(header: impl AsRef<[u8]>) -> String {
    format!("{:#}", generate(header).err().expect("the header was accepted"))
}

fn item(demo: &Demo, name: &str) -> Item {
    demo.toolkits[0].apis[0].get(name, Target::LinuxX64).unwrap().clone()
}

#[test]
fn an_error_names_its_file_and_line() {
    assert!(
        error("int fine(void);\nunknown_t broken(void);\n").contains("demo.h:2: unknown type name")
    );
    assert!(error("\n\n#include <absent.h>\n").contains("demo.h:3: 'absent.h' file not found"));
    assert!(error("struct Open {\n").contains("must compile as C11"));
    assert!(error(b"#error caf\xe9\n").contains("demo.h:1:"));
    assert!(error([0xff, 0xfe, b'i', 0]).contains("must compile as C11"));
}

/// Whichever libclang runs this, the result is gcc's or there is none.
#[test]
fn a_member_of_an_anonymous_union_does_not_pass_for_a_typedef() {
    let header = |member: &str| {
        format!(
            "typedef long T; enum {{ N = 8 }}; struct S {{ union {{ char T, N; }}; {member} }};"
        )
    };
    for member in ["T x;", "char x[sizeof(T)];", "char x[N];", "T (*x)(void);", "void (*x)(T);"] {
        match generate(header(member)) {
            Ok(demo) => match item(&demo, "S") {
                Item::Skipped { reason } => assert!(reason.contains("libclang 22"), "{reason}"),
                other => assert!(matches!(other, Item::Record(it) if it.size >= 9), "{member}"),
            },
            Err(error) => assert!(error.to_string().contains("libclang 22"), "{member}: {error}"),
        }
    }
    match generate(header("void (*x)(int, T);")) {
        Ok(demo) => match item(&demo, "S") {
            Item::Record(record) => assert!(record.fields[1].ty.to_string().contains("arg1: T")),
            other => {
                assert!(matches!(other, Item::Skipped { reason } if reason.contains("no type")))
            }
        },
        Err(error) => assert!(error.to_string().contains("libclang 22"), "{error}"),
    }
    assert!(error(header("U x;")).contains("must compile as C11"));
}

#[test]
fn a_macro_that_derails_the_probes_is_an_error_and_not_a_silent_loss() {
    let message = error("#define OPEN() ({\n#define AAA OPEN()\n#define LATER 1\n");
    assert!(message.contains("unbalanced"), "{message}");
}

#[test]
fn crlf_a_bom_and_latin_1_change_nothing() {
    let plain = "/** Caf\u{e9}\n * au lait. */\n#define SUM (1 + \\\n 2)\nenum E { A, /**< First. */\n B };\n";
    let expected = generate(plain).unwrap().files;
    assert!(expected["src/v13_0/demo/constants.rs"].contains("Caf\u{e9}"));
    let latin_1: Vec<u8> = plain.chars().map(|c| c as u8).collect();
    for saved in
        [plain.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{plain}").into_bytes(), latin_1]
    {
        assert_eq!(generate(saved).unwrap().files, expected);
    }
}

#[test]
fn names_that_rust_cannot_spell_are_escaped() {
    let demo = generate(
        "struct Result { int a$b; int self; int _; };\nint match(int größe, int Option);\n",
    )
    .unwrap();
    let text = demo.files["src/v13_0/demo/structs.rs"].clone()
        + &demo.files["src/v13_0/demo/functions.rs"];
    for name in ["struct Result_", "a_u24_b:", "self_:", "__:", "fn match_(", "gr_uf6__udf_e:"] {
        assert!(text.contains(name), "{name} is not in {text}");
    }
}

#[test]
fn deep_types_are_skipped_and_long_chains_are_read() {
    let chain: String =
        (1..100).map(|n| format!("struct S{n} {{ struct S{} inner; }};\n", n - 1)).collect();
    let demo =
        generate(format!("typedef int {}Deep;\nstruct S0 {{ int x; }};\n{chain}", "*".repeat(100)))
            .unwrap();
    assert!(matches!(item(&demo, "Deep"), Item::Skipped { reason } if reason.contains("nests")));
    assert!(matches!(item(&demo, "S99"), Item::Record(record) if record.size == 4));
}

#[test]
fn input_past_the_limits_is_refused() {
    let brackets = format!("enum {{ A = {}1{} }};", "(".repeat(300), ")".repeat(300));
    assert!(error(brackets).contains("nesting"));
    assert!(error("#include \"demo.h\"\n").contains("nested too deeply"));
    assert!(error(vec![b' '; (64 << 20) + 1]).contains("64 MiB"));
}

#[test]
#[cfg(unix)]
fn nesting_that_overflows_clangs_stack_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("nvrtc.h"),
        format!("enum {{ A = {}1 }};", "~".repeat(1_000_000)),
    )
    .unwrap();
    exits(2, &mut codegen_in(folder.path(), "--ctk 13.3 --cuda-home . --out crate"))
        .says("nesting");
    assert!(!folder.path().join("crate").exists());
}
