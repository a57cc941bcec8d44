//! Turns facts into a program that compiles only while they all hold.
//!
//! | line | says that |
//! | --- | --- |
//! | `mod` | the module exists |
//! | `fn f: unsafe fn(A) -> R` | a function, method or tuple constructor has this signature; `const fn` too |
//! | `generic G` | a generic function, generic type or trait exists; a program in `pins/programs` uses such items |
//! | `const C: T`, `static S: T` | it has exactly this type |
//! | `value E::V`, `pattern E::V` | `V` is an `E`; it can be matched on |
//! | `type A = B` | the two are one type |
//! | `struct S { a: T }` | it is a type of its own with these fields, and no other unless `..` follows; `union` and `enum` too |
//! | `impl T: A + B` | it has these traits |
//!
//! Types go by their names in the library's module, or by a path through a library or a release.

use crate::pins::{Fact, HERE, ROOT};

const OPENING: &str = "#![allow(warnings)] #![deny(unused_unsafe)] \
    trait Distinct {} const fn any<T>() -> T { panic!() } fn main() {}";

const IMPORTS: &str = "use {ctk_bindings::*, crate::{Distinct, any}, core::{ffi::*, ops::*}, \
    core::{fmt::{Debug, Display, LowerHex, Pointer}, hash::Hash, ptr::NonNull}, \
    core::panic::{RefUnwindSafe, UnwindSafe}, std::path::{Path, PathBuf}};";

/// rustc has a fixed cost for each function, and one that grows faster than its length.
const FACTS_IN_A_FUNCTION: usize = 16;

pub struct Program<'a> {
    /// Each with the fact that it asserts.
    lines: Vec<(String, Option<&'a Fact>)>,
}

impl<'a> Program<'a> {
    /// The facts must be sorted.
    pub fn new(facts: &'a [Fact]) -> Self {
        let mut lines = vec![(OPENING.to_owned(), None)];
        for facts in facts.chunk_by(|a, b| (&a.library, &a.release) == (&b.library, &b.release)) {
            let Fact { library, release, .. } = &facts[0];
            let names = match &**library {
                ROOT => String::new(),
                _ => format!("use ctk_bindings::{release}::{{*, {library}::*}};"),
            };
            let module = format!("{library}_{}", release.replace(HERE, ""));
            lines.push((format!("mod {module} {{ {IMPORTS} {names}"), Some(&facts[0])));
            for (number, facts) in facts.chunks(FACTS_IN_A_FUNCTION).enumerate() {
                lines.push((format!("fn facts_{number}() {{"), None));
                let each = facts.iter().enumerate();
                lines.extend(each.map(|(at, fact)| (assertion(fact, at), Some(fact))));
                lines.push(("}".into(), None));
            }
            lines.push(("}".into(), None));
        }
        Self { lines }
    }

    pub fn source(&self) -> String {
        self.lines.iter().flat_map(|(text, _)| [text, "\n"]).collect()
    }

    /// Lines count from 1.
    pub fn fact_on(&self, line: usize) -> Option<&'a Fact> {
        self.lines[line - 1].1
    }
}

/// A value passes through a tuple on its way to a type, since then it cannot be coerced.
fn assertion(fact: &Fact, number: usize) -> String {
    let place = fact.place();
    let line = fact.line.replacen("const fn ", "const-fn ", 1);
    let (kind, rest) = line.split_once(' ').unwrap_or((&line, ""));
    let (name, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let name = name.trim_end_matches(':');
    let path = format!("{place}::{name}");
    match kind {
        "mod" => format!("use {place} as _;"),
        "generic" => format!("use {path} as _;"),
        "fn" | "const-fn" => function(&path, rest, kind == "const-fn", number),
        "const" => format!("let v = ({path},); let _: ({rest},) = v;"),
        "static" => format!("let _: *const {rest} = &raw const {path};"),
        "value" => format!("let _: {} = {path};", name.split("::").next().unwrap()),
        "pattern" => format!("if let {path} = any() {{}}"),
        "type" => format!("let _: *mut {path} = any::<*mut {}>();", &rest[2..]),
        "struct" | "union" | "enum" => record(kind, &path, rest),
        "impl" => format!("fn traits_{number}() where {name}: {rest} {{}}"),
        _ => panic!("`{line}` is no kind of fact"),
    }
}

fn function(path: &str, signature: &str, is_const: bool, number: usize) -> String {
    let (parameters, result) = list(signature.split_once('(').unwrap().1);
    // A safe function coerces to an unsafe pointer, but makes the `unsafe` block unused.
    let is_unsafe = signature.starts_with("unsafe ");
    let call = |arguments: Vec<String>| {
        format!("{}{{ {path}({}) }}", if is_unsafe { "unsafe " } else { "" }, arguments.join(", "))
    };
    let any_call = call(vec!["any()".into(); parameters.len()]);
    let pointer = format!("let _: {signature} = {path};");
    if signature.contains("impl ") {
        let names = (0..parameters.len()).map(|at| format!("p{at}"));
        let typed = names.clone().zip(parameters).map(|(name, ty)| format!("{name}: {ty}"));
        let typed = typed.collect::<Vec<_>>().join(", ");
        format!("fn generic_{number}({typed}){result} {{ {} }}", call(names.collect()))
    } else if is_const {
        format!("{pointer} const fn constant_{number}() {{ let _ = {any_call}; }}")
    } else if is_unsafe {
        format!("{pointer} let _ = {any_call};")
    } else {
        pointer
    }
}

fn record(kind: &str, path: &str, body: &str) -> String {
    let mut text = format!("impl Distinct for {path} {{}}");
    let (fields, _) = list(&body[1..]);
    let (names, types): (Vec<_>, Vec<_>) = fields.iter().flat_map(|it| it.split_once(": ")).unzip();
    if !names.is_empty() {
        let values: String = names.iter().map(|name| format!("v.{name}, ")).collect();
        let guard = if kind == "union" { "unsafe " } else { "" };
        let types = types.join(", ");
        text += &format!(
            " let v: {path} = any(); let v = {guard}{{ ({values}) }}; let _: ({types},) = v;"
        );
    }
    if kind == "struct" {
        // One more field would break the literals of a struct whose fields are all public.
        let patterns: String = names.iter().map(|name| format!("{name}: _, ")).collect();
        let others = if fields.last() == Some(&"..") { ".." } else { "" };
        text += &format!(" let {path} {{ {patterns}{others} }} = any();");
    }
    text
}

/// The items up to the bracket that closes the list, and what follows that bracket.
fn list(text: &str) -> (Vec<&str>, &str) {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        match letter {
            '(' | '[' | '<' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            ')' | ']' | '>' if depth > 0 => depth -= 1,
            ',' | ')' | '}' if depth == 0 => {
                items.extend(Some(text[start..at].trim()).filter(|item| !item.is_empty()));
                start = at + 1;
                if letter != ',' {
                    return (items, &text[start..]);
                }
            }
            _ => {}
        }
    }
    panic!("`{text}` has no closing bracket")
}
