//! Checks our stand-ins for the system's headers against the real ones, as gcc reads them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use ctk_codegen::model::{Constant, Item, Target, Value};
use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::Demo;
use ctk_testkit::{files, host, output, root, write};

const STANDARD_C: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math \
    setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string \
    tgmath threads time uchar wchar wctype";

/// The name and the text of each that stands for a header of the C library.
fn stand_ins() -> Vec<(String, String)> {
    let folder = root().join("sysroot");
    let each = files(&folder).into_iter().map(|path| {
        let name = path.strip_prefix(&folder).unwrap().to_str().unwrap();
        (name.trim_start_matches("fallback/").to_owned(), fs::read_to_string(&path).unwrap())
    });
    let others = ["EGL/", "GL/", "kernels/", "vdpau/", "windows.h"];
    each.filter(|(name, _)| name.ends_with(".h") && !others.iter().any(|it| name.starts_with(it)))
        .collect()
}

/// Requires that `compiler` finds each macro's value, and each type's size, alignment and sign and
/// its fields' offsets, as we do.
fn compare(target: Target, compiler: &str) {
    let (mut includes, mut expressions) = (String::new(), BTreeSet::new());
    for (name, text) in stand_ins() {
        includes += &format!("#include <{name}>\n").repeat(usize::from(!name.starts_with("ctk/")));
        // Whatever makes no sense of these is skipped, like any macro without a value.
        let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        for word in words.iter().filter(|it| it.starts_with(char::is_alphabetic)) {
            expressions.extend(
                ["@", "sizeof(@)", "_Alignof(@[1])", "(@)-1 < (@)0"]
                    .map(|it| it.replace('@', word)),
            );
        }
        for definition in text.split("\nstruct ").skip(1).filter_map(|it| it.split_once("};")) {
            let mut words = definition.0.split(|c: char| !c.is_alphanumeric() && c != '_');
            let tag = words.next().unwrap();
            expressions
                .extend([format!("sizeof(struct {tag})"), format!("_Alignof(struct {tag})")]);
            expressions.extend(
                words
                    .filter(|it| it.contains('_'))
                    .map(|it| format!("offsetof(struct {tag}, {it})")),
            );
        }
    }
    let macros = expressions.iter().enumerate().map(|(n, it)| format!("#define X{n} ({it})\n"));
    let header = includes.clone() + &macros.collect::<String>();
    let demo = Demo::new(header.as_bytes(), "", 1, DocSource::Own).unwrap();
    let claims = Vec::from_iter(expressions.iter().enumerate().filter_map(|(n, it)| {
        let Item::Constant(Constant { value, .. }) =
            demo.toolkits[0].apis[0].get(&format!("X{n}"), target)?
        else {
            return None;
        };
        let claim = match value {
            Value::Int(value) => format!(
                "(__int128)({it}) == {}(__int128){}ULL",
                if *value < 0 { "-" } else { "" },
                value.abs()
            ),
            Value::Float(value) if value.is_finite() => format!("({it}) == {value:e}"),
            Value::Float(_) => format!("!__builtin_isfinite({it})"),
            Value::Text(text) => format!("!__builtin_strcmp({it}, {text:?})"),
            Value::Parts(_) => panic!("{it} is a struct"),
        };
        Some(format!("_Static_assert({claim}, \"\");\n"))
    }));
    assert!(claims.len() > 500, "{}", claims.len());
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("claims.c"), includes + &claims.concat());
    output(
        Command::new(compiler)
            .args(["-fsyntax-only", "-D_GNU_SOURCE", "-w"])
            .arg(folder.path().join("claims.c")),
    );
}

#[test]
fn they_agree_with_the_c_library() {
    compare(host(), "gcc");
}

#[test]
#[ignore = "slow: other targets, through scripts/with-cross-tools"]
fn they_agree_with_the_c_library_on_arm() {
    compare(Target::LinuxArm64, "aarch64-linux-gnu-gcc");
}

#[test]
fn standard_c_is_whole_and_each_header_stands_alone() {
    let names = Vec::from_iter(stand_ins().into_iter().map(|(name, _)| name));
    for name in STANDARD_C.split_whitespace().chain(["unistd", "pthread", "sys/time"]) {
        assert!(names.contains(&format!("{name}.h")), "{name}");
    }
    for name in names {
        let header = format!("#include <{name}>\n#include <{name}>\n");
        let demo = Demo::new(header.as_bytes(), "", 1, DocSource::Own).unwrap();
        assert!(demo.toolkits[0].apis[0].items.is_empty(), "{name}");
    }
}
