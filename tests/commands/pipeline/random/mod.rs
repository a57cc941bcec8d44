//! Binds random headers with awkward names, alignments, packing and bit-fields. gcc judges their
//! layouts, and calls that pass their records by value, from Rust to C and from C to Rust.
//!
//! `CTK_RANDOM_SEEDS=0..2000` chooses the headers. Each is the library `c<seed>` of one crate.
//! `CTK_RANDOM_ARM=1` judges Linux on Arm, given qemu-user and `scripts/with-cross-tools`.

mod header;
mod sides;

use std::collections::HashMap;
use std::env;

use self::header::{Header, Random};
use self::sides::Exchange;
use crate::project::Project;

const RECORDS: usize = 4;
const PER_CRATE: usize = 250;

const PROGRAM: &str = "#![allow(warnings)]
fn mix(sum: i64, number: i64) -> i64 { sum.wrapping_mul(31).wrapping_add(number) }
fn got(result: Result<i64, ctk_bindings::Error>) -> i64 { result.unwrap() }
fn agree(what: &str, holds: bool) -> bool { if !holds { println!(\"gcc differs on {what}\"); } holds }
";

#[derive(Debug, Default)]
struct Counts {
    records: usize,
    bound: usize,
    passed_by_value: usize,
    /// With a part that another header declares alike, and whose comments are that header's.
    not_judged: usize,
}

#[test]
fn gcc_agrees_on_random_headers() {
    let range = env::var("CTK_RANDOM_SEEDS").unwrap_or("0..48".into());
    let (first, end) = range.split_once("..").expect("a range such as 0..2000");
    let seeds = Vec::from_iter(first.parse::<u64>().unwrap()..end.parse().unwrap());
    let mut counts = Counts::default();
    let faults: String = seeds.chunks(PER_CRATE).map(|it| run(it, &mut counts)).collect();
    println!("{} headers: {counts:?}", seeds.len());
    assert!(faults.is_empty(), "{faults}");
    assert!(counts.passed_by_value * 3 > counts.records * 2, "too much is skipped: {counts:?}");
}

fn run(seeds: &[u64], counts: &mut Counts) -> String {
    let on_arm = env::var_os("CTK_RANDOM_ARM").is_some();
    let mut project = Project::new(if on_arm { "random-arm" } else { "random" });
    project.emulates_arm = on_arm;
    let (mut c_files, mut cases) = (Vec::new(), Vec::new());
    for &seed in seeds {
        let (library, mut random) = (format!("c{seed}"), Random(seed));
        let Header { mut text, records, .. } = Header::new(&mut random, RECORDS);
        let exchange =
            |(index, leaves): (_, &Vec<_>)| Exchange::new(&mut random, &library, index, leaves);
        let exchanges = Vec::from_iter(records.iter().enumerate().map(exchange));
        let mut code = format!("#include <lib_{library}.h>\n");
        for (prototype, body) in exchanges.iter().flat_map(Exchange::c) {
            text += &format!("{prototype};\n");
            code += &format!("{prototype} {{ {body} }}\n");
        }
        project.library(&library, &text, "", "");
        c_files.push(code);
        cases.push((library, exchanges));
    }
    project.generate(&["13.3.0"]);

    let shared = marked_fields(&project.source("v13_3/shared/structs.rs"));
    let (mut program, mut main) = (PROGRAM.to_owned(), String::new());
    for (library, exchanges) in cases {
        let source = |file: &str| project.source(&format!("v13_3/{library}/{file}.rs"));
        let (functions, mut names) = (source("functions"), marked_fields(&source("structs")));
        names.extend(shared.clone());
        for (index, exchange) in exchanges.iter().enumerate() {
            let has = |what: &str| functions.contains(&format!("fn {library}_R{index}_{what}("));
            counts.records += 1;
            if has("fill") {
                let Some((name, function)) = exchange.rust(&names, has("take")) else {
                    assert!(source("types").contains("shared::"), "{library} lacks a field");
                    counts.not_judged += 1;
                    continue;
                };
                (counts.bound, counts.passed_by_value) =
                    (counts.bound + 1, counts.passed_by_value + usize::from(has("take")));
                program += &function;
                main += &format!("{name}();\n");
            }
        }
    }
    project.run(&c_files, &format!("{program}fn main() {{ unsafe {{ {main} }} }}"))
}

/// Finds each field by its comment, so that the test need not know how names are escaped.
fn marked_fields(structs: &str) -> HashMap<String, (String, String)> {
    let field = |text: &str| {
        let mut declared = text.split("pub ").skip(1).map(|it| it.trim_start_matches("const fn "));
        let mut name =
            || declared.next().unwrap_or_default().split([':', '(']).next().unwrap().to_owned();
        (text.lines().next().unwrap().to_owned(), (name(), name()))
    };
    // An anonymous member's comment is on its type too.
    structs.split("    /// mark").skip(1).map(field).collect()
}
