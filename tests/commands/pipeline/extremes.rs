//! Runs the bindings of types that are as narrow, as wide, as long or as deep as they may be.

use ctk_codegen::project::manifest::DocSource;
use ctk_testkit::demo::Demo;

use crate::project::Project;

const STATUS: &str = "status.type = 'Status'";

const PROGRAM: &str = r#"
use ctk_bindings::v13_3::{byte, large, short, wide};

macro_rules! statuses {
    ($($library:ident $fail:ident),*) => {$(
        let (failed, absent) = unsafe { ($library::$fail(), $library::absent()) };
        assert_eq!((failed, absent), ($library::Status::BAD, $library::Status::SYMBOL_NOT_FOUND));
        let kind = absent.result().unwrap_err().kind();
        println!("{} {failed:?} {absent:?} {kind:?} {:?}", size_of_val(&failed), $library::Status::LIBRARY_NOT_LOADED);
    )*};
}

fn main() {
    statuses!(byte fail_byte, short fail_short, wide fail_wide);
    println!("{:?} {:?} {:?}", large::Long::V2499, large::Long(2500), large::Flags::F1 | large::Flags(1 << 20));
    println!("{}", std::thread::spawn(|| format!("{:?}", Some(large::S99::default()))).join().unwrap().len());
    let shadowed = large::Shadowed { a: 1_i32, b: 2 as large::c_int, c: 3, d: 4 };
    println!("{} {}", size_of_val(&shadowed), size_of::<large::c_int>());
}
"#;

#[test]
fn each_keeps_its_meaning() {
    let (mut project, mut code) = (Project::new("extremes"), Vec::new());
    for (name, last) in [("byte", "2"), ("short", "-300"), ("wide", "1ULL << 40")] {
        let header = format!(
            "typedef enum __attribute__((packed)) {{ OK, BAD, LAST = {last} }} Status;\n\
             Status fail_{name}(void);\nStatus absent(void);\n"
        );
        project.library(name, &header, "", STATUS);
        code.push(format!("{header}Status fail_{name}(void) {{ return BAD; }}"));
    }
    let values = |prefix| (0..2500).map(|n| format!("{prefix}{n},\n")).collect::<String>();
    let chain = (1..100).map(|n| format!("struct S{n} {{ struct S{} a; }};\n", n - 1));
    let header = format!(
        "typedef enum {{ {} }} Long;\ntypedef enum {{ {} }} Flags;\nstruct S0 {{ int a; }};\n{}\
         typedef long long c_int; typedef struct {{ int a; c_int b; int c, d; }} Shadowed;\n",
        values("V"),
        values("F"),
        chain.collect::<String>()
    );
    project.library("large", &header, "", "");
    project.generate(&["13.3.0"]);

    let statuses = [1, 2, 8]
        .map(|size| format!("{size} BAD SYMBOL_NOT_FOUND SymbolNotFound LIBRARY_NOT_LOADED\n"));
    let nested: usize = (0..100).map(|n| format!("S{n} {{ a:  }}").len()).sum();
    let rest = format!("V2499 Long(2500) F1 | 0x100000\n{}\n24 8\n", nested + "Some(0)".len());
    assert_eq!(project.run(&code, PROGRAM), statuses.concat() + &rest);
}

#[test]
fn a_status_that_has_the_loaders_value_is_refused() {
    for values in ["__attribute__((packed)) { OK, HIGH = 125 }", "{ OK, HIGH = 0x7FFFFF01 }"] {
        let header = format!("typedef enum {values} Status;");
        let error = Demo::new(header.as_bytes(), STATUS, 1, DocSource::Own).err().unwrap();
        assert!(
            format!("{error:#}").contains("`HIGH` is in the range that the bindings reserve"),
            "{error:#}"
        );
    }
}
