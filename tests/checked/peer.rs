//! Compares the driver's and the runtime's roles with NVIDIA's Python bindings, which return
//! exactly the C parameters that they do not take. The wheel is read, never run, so any host can
//! compare.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use ctk_codegen::project::annotations::roles::Role;
use ctk_testkit::stages::committed;
use ctk_testkit::{annotations, release, wheels};

const RELEASE: &str = "13.5.1";

/// The C names that are built-ins of Python, and what the bindings call them instead.
const RENAMED: [(&str, &str); 3] =
    [("type", "typename"), ("format", "pformat"), ("bytes", "numbytes")];

/// `function.parameter` for each difference, under the reason for it.
const DIFFERENCES: &str = include_str!("differences.toml");

/// The names in `name(int a, b: Optional[c, d], e=0)`, for each line that is such a signature.
fn signatures<'a>(lines: impl Iterator<Item = &'a str>) -> HashMap<&'a str, Vec<&'a str>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let signature = |line: &'a str| {
        let (start, rest) = line.split_once('(')?;
        let name = start.rsplit(|c| !is_word(c)).next().filter(|name| name.starts_with("cu"))?;
        let mut depth = 0;
        let params = rest.rsplit_once(')')?.0.split(|c| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            c == ',' && depth == 0
        });
        let names = params.filter_map(|param| {
            param
                .split([':', '=', '['])
                .next()?
                .trim_end_matches("not None")
                .split(|c| !is_word(c))
                .rfind(|word| !word.is_empty())
        });
        Some((name, names.collect()))
    };
    lines.filter_map(signature).collect()
}

/// Each parameter that only one side returns, and the numbers of functions and outputs compared.
fn compare(folder: &Path, library: &str) -> (BTreeSet<String>, usize, usize) {
    let declarations = fs::read_to_string(folder.join(format!("cy{library}.pxd"))).unwrap();
    let in_c = signatures(declarations.lines().filter(|line| line.starts_with("cdef ")));
    // A function's docstring starts with its Python signature.
    let module =
        fs::read(folder.join(format!("{library}.cpython-312-x86_64-linux-gnu.so"))).unwrap();
    let docstrings = module.split(|&byte| byte == 0).filter_map(|text| str::from_utf8(text).ok());
    let first_lines = docstrings.filter_map(|text| Some(text.split_once('\n')?.0));
    let in_python = signatures(first_lines.filter(|line| line.starts_with("cu")));

    let roles = annotations::roles(library);
    let toolkit = committed(release(RELEASE), &[library]);
    let (mut differences, mut functions, mut agreed) = (BTreeSet::new(), BTreeSet::new(), 0);
    for (name, signature) in annotations::functions(&[toolkit], library) {
        let (Some(c), Some(python)) = (in_c.get(&*name), in_python.get(&*name)) else { continue };
        assert_eq!(c.len(), signature.params.len(), "{name}");
        if !functions.insert(name.clone()) {
            continue;
        }
        let entry = roles.find(&name, &signature).unwrap().entry(&signature).unwrap();
        for ((theirs, ours), role) in c.iter().zip(&signature.params).zip(&entry.roles) {
            let renamed = RENAMED.iter().find(|(c, _)| c == theirs).map(|(_, python)| python);
            let is_taken = python.iter().any(|name| {
                name.trim_matches('_') == theirs.trim_matches('_') || Some(name) == renamed
            });
            match (role.is_output(), !is_taken) {
                // A count is part of its array here, and a parameter of its own there.
                _ if *role == Role::Count => {}
                (true, true) => agreed += 1,
                (false, false) => {}
                _ => drop(differences.insert(format!("{name}.{}", ours.name))),
            }
        }
    }
    (differences, functions.len(), agreed)
}

#[test]
#[ignore = "slow: downloads cuda-bindings"]
fn nvidias_python_bindings_return_the_same_parameters() {
    let wheel = format!("cuda-bindings=={RELEASE}");
    let platform = ["--python-version=3.12", "--platform=manylinux_2_28_x86_64", "--no-deps"];
    let site = wheels::pip_install(&wheel, &platform);
    let mut found = BTreeSet::new();
    for (library, at_least) in [("driver", 500), ("runtime", 330)] {
        let (differences, functions, agreed) = compare(&site.join("cuda/bindings"), library);
        println!(
            "{library}: {functions} functions, {agreed} outputs agree, {} differ",
            differences.len()
        );
        assert!(functions >= at_least, "only {functions} functions of the {library} were compared");
        found.extend(differences);
    }
    let explained: BTreeMap<String, Vec<String>> = toml::from_str(DIFFERENCES).unwrap();
    let explained: BTreeSet<String> = explained.into_values().flatten().collect();
    let (new, gone) = (&found - &explained, &explained - &found);
    assert!(
        new.is_empty() && gone.is_empty(),
        "unexplained: {new:#?}\nno longer differ: {gone:#?}"
    );
}
