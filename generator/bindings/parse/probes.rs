//! Writes the declarations through which clang tells what each macro is.
//!
//! Each macro is written into up to three declarations, one to a line, and the lines that compile
//! tell what it is: a value, an address, a type, or another name for a function. A macro with
//! braces is also turned into text.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use anyhow::{Result, ensure};
use clang::Entity;

use super::reader::INTERNAL;
use super::survey::Macro;
use super::unit::{FailedLines, MAIN_FILE};
use super::{initializers, names};

const PREFIX: &str = "__ctk_probe_";
pub const NO_VALUE: &str = "macro with no value";

/// What a compiler defines to tell when, where and by what it is being run.
#[rustfmt::skip]
const CIRCUMSTANCES: &[&str] = &[
    "__DATE__", "__TIME__", "__TIMESTAMP__",
    "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__LINE__", "__INCLUDE_LEVEL__", "__COUNTER__",
    "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__", "__FUNCDNAME__",
    "__builtin_FILE", "__builtin_FILE_NAME", "__builtin_LINE", "__builtin_COLUMN",
    "__builtin_FUNCTION",
    "__VERSION__", "__clang_version__", "__clang_major__", "__clang_minor__",
    "__clang_patchlevel__", "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "_MSC_VER",
    "_MSC_FULL_VER",
];

/// In the probes, each of those is an error with this text. `#` turns it into text that holds it.
pub const CIRCUMSTANTIAL: &str = "its value depends on when, where or by what it is compiled";

pub struct Probes {
    /// The whole main file.
    pub source: String,
    pub first_line: u32,
    /// The line of each macro's value.
    lines: HashMap<String, u32>,
}

/// What became of the probes.
pub struct Answers<'a, 'tu> {
    probes: &'a Probes,
    failed: &'a FailedLines,
    compiled: HashMap<String, Entity<'tu>>,
}

impl Probes {
    pub fn new(macros: &BTreeMap<String, Macro>, includes: &str) -> Self {
        let mut source = includes.to_owned();
        for name in CIRCUMSTANCES {
            let error = format!(r#"_Pragma("GCC error \"{CIRCUMSTANTIAL}\"")"#);
            let _ = writeln!(source, "#undef {name}\n#define {name} {error} 0");
        }
        let _ = writeln!(source, "#define {PREFIX}quote(...) #__VA_ARGS__");
        let _ = writeln!(source, "#define {PREFIX}expand(...) {PREFIX}quote(__VA_ARGS__)");
        let first_line = source.lines().count() as u32 + 1;
        let (mut line, mut lines) = (first_line, HashMap::new());
        for (name, definition) in macros.iter().filter(|(name, it)| obstacle(name, it).is_none()) {
            let probes = probes_of(name, definition);
            lines.insert(name.clone(), line + 1);
            line += probes.lines().count() as u32;
            source += &probes;
        }
        let braced = initializers::with_braces(macros);
        for (name, _) in macros.iter().filter(|(name, it)| {
            braced.contains(name.as_str())
                && !names::is_internal(name)
                && !it.function_like
                && is_closed(&it.body, &[';'])
        }) {
            let probe = format!("static __auto_type {PREFIX}text_{name} = {PREFIX}expand({name});");
            let _ = writeln!(source, "#ifdef {name}\n{probe}\n#endif");
        }
        // These come last, since one that fails may declare a type: `typedef (undeclared) probe;`.
        for name in macros.keys().filter(|name| lines.contains_key(*name)) {
            if !is_number(&macros[name]) && !macros[name].body.starts_with('(') {
                let _ =
                    writeln!(source, "#ifdef {name}\ntypedef {name} {PREFIX}type_{name};\n#endif");
            }
        }
        let _ = writeln!(source, "typedef int {PREFIX}end;");
        Self { source, first_line, lines }
    }

    pub fn is_probe(entity: Entity) -> bool {
        // A macro that is no expression can declare anything at all.
        let file =
            entity.get_location().and_then(|location| location.get_expansion_location().file);
        file.is_some_and(|file| file.get_id().1 == 0 && file.get_path().ends_with(MAIN_FILE))
    }

    pub fn answers<'a, 'tu>(
        &'a self,
        library: &str,
        probed: &[Entity<'tu>],
        failed: &'a FailedLines,
    ) -> Result<Answers<'a, 'tu>> {
        let compiles = |probe: &&Entity| {
            let line = probe.get_location().map(|at| at.get_expansion_location().line);
            line.is_some_and(|line| !failed.contains_key(&line))
        };
        let compiled: HashMap<String, Entity> = (probed.iter().filter(compiles))
            .filter_map(|probe| Some((probe.get_name()?.strip_prefix(PREFIX)?.to_owned(), *probe)))
            .collect();
        ensure!(
            compiled.contains_key("end"),
            "a macro of {library} expands to unbalanced brackets; narrow the library's `headers.owns` to leave out its file"
        );
        Ok(Answers { probes: self, failed, compiled })
    }
}

impl<'tu> Answers<'_, 'tu> {
    /// The macro's `value`, `address`, `type`, `text` or `undefined`, if that compiled.
    pub fn get(&self, kind: &str, name: &str) -> Option<Entity<'tu>> {
        self.compiled.get(&format!("{kind}_{name}")).copied()
    }

    pub fn is_circumstantial(&self, name: &str) -> bool {
        let errors = self.probes.lines.get(name).and_then(|line| self.failed.get(line));
        errors.is_some_and(|errors| errors.contains(CIRCUMSTANTIAL))
    }
}

fn is_number(definition: &Macro) -> bool {
    definition.body.trim_start_matches(['(', '-']).starts_with(|c: char| c.is_ascii_digit())
}

fn probes_of(name: &str, definition: &Macro) -> String {
    let mut text = format!("#ifdef {name}\nstatic __auto_type {PREFIX}value_{name} = {name};\n");
    if !is_number(definition) {
        let _ = writeln!(
            text,
            "static unsigned long long {PREFIX}address_{name} = (unsigned long long)({name});"
        );
    }
    text + &format!("#else\ntypedef int {PREFIX}undefined_{name};\n#endif\n")
}

/// Why a macro is not worth probing, or would derail the probes after it.
pub fn obstacle(name: &str, definition: &Macro) -> Option<&'static str> {
    if names::is_internal(name) {
        Some(INTERNAL)
    } else if definition.function_like {
        Some("function-like macro")
    } else if definition.body.is_empty() || !is_closed(&definition.body, &['{', '}', ';']) {
        Some(NO_VALUE)
    } else {
        None
    }
}

/// Whether the code closes its brackets and quotes, and has no pragma and none of `banned`.
fn is_closed(body: &str, banned: &[char]) -> bool {
    outside_quotes(body).is_some_and(|code| {
        let balanced =
            |[open, close]: [char; 2]| code.matches(open).count() == code.matches(close).count();
        !initializers::words(&code).any(|word| ["_Pragma", "__pragma"].contains(&word))
            && !code.contains(banned)
            && [['(', ')'], ['[', ']'], ['{', '}']].into_iter().all(balanced)
    })
}

/// The code without its strings and characters. `None` if one of them never ends.
pub fn outside_quotes(body: &str) -> Option<String> {
    let (mut code, mut rest) = (String::new(), body.chars());
    while let Some(next) = rest.next() {
        if !matches!(next, '"' | '\'') {
            code.push(next);
            continue;
        }
        loop {
            match rest.next()? {
                '\\' => drop(rest.next()),
                inner if inner == next => break,
                _ => {}
            }
        }
    }
    Some(code)
}
