//! Writes the probes: C declarations that use each macro, so that clang reveals what the macro is.
//!
//! Each macro is used in up to three declarations, one on each line. Which of the lines compile
//! shows whether it is a value, an address, a type, or another name for a function. A macro with
//! braces is also stringified, to get its expansion.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use anyhow::{Result, ensure};
use clang::Entity;

use super::macro_text::{is_closed, with_braces};
use super::names::{self, INTERNAL};
use super::survey::MacroDefinition;
use super::unit::FailedLines;

const PREFIX: &str = "__ctk_probe_";
pub const NO_VALUE: &str = "macro with no value";

/// The predefined names whose values depend on the time, the source position or the compiler.
#[rustfmt::skip]
const BUILD_MACROS: &[&str] = &[
    "__DATE__", "__TIME__", "__TIMESTAMP__",
    "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__LINE__", "__INCLUDE_LEVEL__", "__COUNTER__",
    "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__", "__FUNCDNAME__",
    "__builtin_FILE", "__builtin_FILE_NAME", "__builtin_LINE", "__builtin_COLUMN",
    "__builtin_FUNCTION",
    "__VERSION__", "__clang_version__", "__clang_major__", "__clang_minor__",
    "__clang_patchlevel__", "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "_MSC_VER",
    "_MSC_FULL_VER",
];

/// Before macros are evaluated, each of `BUILD_MACROS` is redefined as an error with this message.
/// A macro that stringifies one of them gets this text in its value instead.
pub const BUILD_DEPENDENT: &str = "its value depends on when, where or by what it is compiled";

pub struct MacroProbes {
    /// The text of the main file: the `#include` lines, and then the probes.
    pub source: String,
    pub first_line: u32,
    /// For each macro, the line number of the probe that evaluates it.
    lines: HashMap<String, u32>,
}

/// Which probes compiled, and the errors of those that did not.
pub struct ProbeResults<'a, 'tu> {
    probes: &'a MacroProbes,
    failed: &'a FailedLines,
    compiled: HashMap<String, Entity<'tu>>,
}

impl MacroProbes {
    pub fn new(macros: &BTreeMap<String, MacroDefinition>, includes: &str) -> Self {
        let mut source = includes.to_owned();
        for name in BUILD_MACROS {
            let error = format!(r#"_Pragma("GCC error \"{BUILD_DEPENDENT}\"")"#);
            let _ = writeln!(source, "#undef {name}\n#define {name} {error} 0");
        }
        let _ = writeln!(source, "#define {PREFIX}quote(...) #__VA_ARGS__");
        let _ = writeln!(source, "#define {PREFIX}expand(...) {PREFIX}quote(__VA_ARGS__)");
        let first_line = source.lines().count() as u32 + 1;
        let (mut line, mut lines) = (first_line, HashMap::new());
        for (name, definition) in macros {
            if reason_not_to_probe(name, definition).is_some() {
                continue;
            }
            let probes = probes_of(name, definition);
            lines.insert(name.clone(), line + 1);
            line += probes.lines().count() as u32;
            source += &probes;
        }
        let braced = with_braces(macros);
        for (name, _) in macros.iter().filter(|(name, definition)| {
            braced.contains(name.as_str())
                && !names::is_internal(name)
                && !definition.function_like
                && is_closed(&definition.body, &[';'])
        }) {
            let probe = format!("static __auto_type {PREFIX}text_{name} = {PREFIX}expand({name});");
            let _ = writeln!(source, "#ifdef {name}\n{probe}\n#endif");
        }
        // The `typedef` probes come last, because one that fails can still declare a type, as in
        // `typedef (undeclared) probe;`.
        for name in macros.keys().filter(|name| lines.contains_key(*name)) {
            if !is_number(&macros[name]) && !macros[name].body.starts_with('(') {
                let _ =
                    writeln!(source, "#ifdef {name}\ntypedef {name} {PREFIX}type_{name};\n#endif");
            }
        }
        let _ = writeln!(source, "typedef int {PREFIX}end;");
        Self { source, first_line, lines }
    }

    pub fn results<'a, 'tu>(
        &'a self,
        library: &str,
        probed: &[Entity<'tu>],
        failed: &'a FailedLines,
    ) -> Result<ProbeResults<'a, 'tu>> {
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
        Ok(ProbeResults { probes: self, failed, compiled })
    }
}

impl<'tu> ProbeResults<'_, 'tu> {
    /// The macro's probe of this kind, if it compiled. The kinds are `value`, `address`, `type`,
    /// `text` and `undefined`.
    pub fn get(&self, kind: &str, name: &str) -> Option<Entity<'tu>> {
        self.compiled.get(&format!("{kind}_{name}")).copied()
    }

    pub fn is_build_dependent(&self, name: &str) -> bool {
        let errors = self.probes.lines.get(name).and_then(|line| self.failed.get(line));
        errors.is_some_and(|errors| errors.contains(BUILD_DEPENDENT))
    }
}

fn is_number(definition: &MacroDefinition) -> bool {
    definition.body.trim_start_matches(['(', '-']).starts_with(|c: char| c.is_ascii_digit())
}

fn probes_of(name: &str, definition: &MacroDefinition) -> String {
    let mut text = format!("#ifdef {name}\nstatic __auto_type {PREFIX}value_{name} = {name};\n");
    if !is_number(definition) {
        let _ = writeln!(
            text,
            "static unsigned long long {PREFIX}address_{name} = (unsigned long long)({name});"
        );
    }
    text + &format!("#else\ntypedef int {PREFIX}undefined_{name};\n#endif\n")
}

/// The reason to skip a macro without trying to compile it: either it cannot be a constant, or it
/// would break the probes of later macros.
pub fn reason_not_to_probe(name: &str, definition: &MacroDefinition) -> Option<&'static str> {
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
