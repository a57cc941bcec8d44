//! Lists the symbols that a PTX module defines, and those that it needs from elsewhere.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Symbols<'a> {
    pub kernels: BTreeSet<&'a str>,
    /// The variables in global or constant memory.
    pub variables: BTreeSet<&'a str>,
    /// The functions and variables that only linking can supply.
    pub external: BTreeSet<&'a str>,
}

pub fn symbols(ptx: &str) -> Symbols<'_> {
    let mut symbols = Symbols::default();
    // Only declarations at the top level start in the first column.
    for line in ptx.lines().filter(|line| line.starts_with('.')) {
        let declaration = line.split(['=', ';', '[']).next().unwrap_or_default();
        let has = |directive: &str| declaration.split(' ').any(|word| word == directive);
        // A function's result, like a variable's attribute, is in parentheses before the name.
        let last = declaration.split_whitespace().last().unwrap_or_default();
        let name = last.split('(').next().unwrap_or_default();
        let list = match has(".extern") {
            true if !has(".shared") => &mut symbols.external,
            false if has(".entry") => &mut symbols.kernels,
            false if has(".global") || has(".const") => &mut symbols.variables,
            _ => continue,
        };
        list.insert(name);
    }
    symbols
}
