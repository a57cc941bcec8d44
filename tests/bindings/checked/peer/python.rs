//! Reads what a Cython module takes from its wheel's files. Nothing is run, so any host can compare.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use ctk_codegen::common::suggest::folded;

/// The C names that are built-ins of Python, and what the bindings may call them instead.
const RENAMED: [(&str, &str); 3] =
    [("type", "typename"), ("format", "pformat"), ("bytes", "numbytes")];

/// For each C function of the module, whether Python takes each of its parameters.
///
/// Python's names may be in snake case, and may lack the `prefix` of C's.
pub fn taken(folder: &Path, module: &str, prefix: &str) -> HashMap<String, Vec<bool>> {
    let declarations = fs::read_to_string(folder.join(format!("cy{module}.pxd"))).unwrap();
    let in_c = signatures(declarations.lines().filter(|line| line.starts_with("cdef ")));
    // A function's docstring starts with its Python signature.
    let binary =
        fs::read(folder.join(format!("{module}.cpython-312-x86_64-linux-gnu.so"))).unwrap();
    let texts = binary.split(|&byte| byte == 0).filter_map(|text| str::from_utf8(text).ok());
    let starts_with_name = |line: &&str| line.split('(').next().is_some_and(is_name);
    let in_python =
        signatures(texts.filter_map(|text| text.lines().next()).filter(starts_with_name));
    let functions = in_python.iter().filter(|(name, _)| name.starts_with(char::is_lowercase));
    let in_python: HashMap<_, _> = functions.map(|(name, all)| (folded(name), all)).collect();

    let function = |(name, params): (&str, Vec<&str>)| {
        let python = in_python.get(&folded(name.strip_prefix(prefix)?))?;
        let is_taken = |param: &&str| {
            let renamed = RENAMED.iter().find(|(c, _)| c == param).map(|(_, python)| python);
            python.iter().any(|name| folded(name) == folded(param) || Some(name) == renamed)
        };
        Some((name.to_owned(), params.iter().map(is_taken).collect()))
    };
    in_c.into_iter().filter_map(function).collect()
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_name(text: &str) -> bool {
    text.chars().all(is_word)
}

/// The names in `name(int a, b: Optional[c, d], e=0)`, for each line that is such a signature.
fn signatures<'a>(lines: impl Iterator<Item = &'a str>) -> HashMap<&'a str, Vec<&'a str>> {
    let signature = |line: &'a str| {
        let (start, rest) = line.split_once('(')?;
        let name = start.rsplit(|c| !is_word(c)).next().filter(|name| !name.is_empty())?;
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
