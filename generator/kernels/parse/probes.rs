//! Writes probes: declarations that are appended to the source so that clang evaluates each macro,
//! finds each kernel that `--instantiate` or nvcc names, and lays out template instances that are only pointed to.

use std::collections::HashMap;

use clang::{Entity, TranslationUnit};

use super::cursors::{Span, words};
use super::faults::{Fault, Site};
use super::files::Files;
use super::job::{Input, Job};
use super::unit::MACROS_FILE;
use crate::kernels::model::{Kind, Registered};

const PREFIX: &str = "ctk_probe_";

pub type Answers<'tu> = HashMap<String, Result<Entity<'tu>, String>>;

/// A macro without parameters, from `-D` or from any `#if` branch of the user's files.
pub struct Macro {
    pub name: String,
    pub body: String,
    pub span: Option<Span>,
}

pub fn macros(job: &Job, files: &Files) -> Vec<Macro> {
    let options = job.request.options.all.iter();
    let options =
        options.filter_map(|it| it.strip_prefix("-D")?.trim_start_matches('=').split_once('='));
    let given =
        |(name, body): (&str, &str)| Macro { name: name.into(), body: body.into(), span: None };
    let mut macros = Vec::from_iter(options.map(given));
    for (file, code) in files.iter().map(|it| &it.code).enumerate() {
        for (at, word) in words(code).filter(|(_, word)| *word == "define") {
            let line = code[at + word.len()..].lines().next().unwrap_or_default().trim_end();
            if code[..at].trim_end().ends_with('#')
                && let Some((start, name)) = words(line).next()
                && let body = &line[start + name.len()..]
                && !body.starts_with('(')
            {
                let span = Some(Span { file, range: at..at + word.len() + line.len() });
                macros.push(Macro { name: name.to_owned(), body: body.trim().to_owned(), span });
            }
        }
    }
    macros
}

#[derive(Default)]
pub struct Probes {
    pub source: String,
    /// For each line of `source`, the key of the probe that the line declares, or `""`.
    lines: Vec<String>,
}

impl Probes {
    pub fn new(job: &Job, input: Input, macros: &[Macro], incomplete: &[String]) -> Self {
        let mut probes = Self::default();
        for name in incomplete {
            probes.line("", &format!("static_assert(sizeof({name}) > 0, \"\");"));
        }
        if let Input::Preprocessed(_, registered) = input {
            for (index, kernel) in
                registered.iter().enumerate().filter(|it| it.1.kind == Kind::Kernel)
            {
                for (key, expression) in spellings(index, kernel) {
                    probes.line(&key, &format!("auto *{PREFIX}{key} = {expression};"));
                }
            }
            probes.line("", &format!("#include \"{MACROS_FILE}\""));
        }
        for (index, instance) in job.request.instances.iter().enumerate() {
            let key = format!("instance_{index}");
            probes.line(&key, &format!("auto *{PREFIX}{key} = {};", cast(&instance.expression)));
        }
        for name in &job.device.circumstances {
            probes.line("", &format!("#undef {name}"));
        }
        for Macro { name, .. } in macros {
            let key = format!("macro_{name}");
            let is_safe = || macros.iter().all(|it| it.name != *name || is_expression(&it.body));
            if !probes.lines.contains(&key) && is_safe() {
                probes.line("", &format!("#ifdef {name}"));
                probes.line(&key, &format!("constexpr auto {PREFIX}{key} = ({name});"));
                probes.line("", "#endif");
            }
        }
        probes
    }

    fn line(&mut self, key: &str, code: &str) {
        self.source.extend([code, "\n"]);
        self.lines.push(key.to_owned());
    }

    /// Each probe's variable, or its compile error. The key is `instance_INDEX`, `macro_NAME`, or
    /// one from [`spellings`].
    pub fn answers<'tu>(&self, unit: &'tu TranslationUnit, faults: &[Fault]) -> Answers<'tu> {
        let variables = unit.get_entity().get_children().into_iter().filter(Entity::is_declaration);
        let answer = |it: Entity<'tu>| Some((it.get_name()?.strip_prefix(PREFIX)?.into(), Ok(it)));
        let mut answers: HashMap<String, _> = variables.filter_map(answer).collect();
        for fault in faults.iter().rev() {
            if let Site::Probe { line } = fault.site
                && let Some(key) = self.lines.get(line - 1)
            {
                answers.insert(key.clone(), Err(fault.text.clone()));
            }
        }
        answers
    }
}

/// The key and the expression of each probe for a kernel that nvcc has compiled. Its name alone fails
/// if it is overloaded, and the cast fails if a parameter's type has a name of nvcc's own.
pub fn spellings(index: usize, kernel: &Registered) -> [(String, String); 2] {
    let Registered { expression, pointer_type, .. } = kernel;
    [
        (format!("kernel_{index}"), expression.clone()),
        (format!("overload_{index}"), format!("static_cast<{pointer_type}>({expression})")),
    ]
}

/// Converts the value of `--instantiate` to a C++ expression. `scale(float *)` becomes a
/// `static_cast` that selects that overload.
pub fn cast(expression: &str) -> String {
    let mut depth = 0;
    let opening = expression.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    });
    match opening.filter(|_| expression.ends_with(')')).map(|at| expression.split_at(at)) {
        Some((name, params)) if !name.is_empty() && !name.starts_with("static_cast") => {
            format!("static_cast<void (*){params}>({})", name.trim())
        }
        _ => expression.to_owned(),
    }
}

/// Whether the macro can be probed without breaking the parse of the probes after it.
fn is_expression(body: &str) -> bool {
    !body.is_empty()
        && !body.contains(['{', '}', '[', ']', ';', '"', '#', '\\'])
        && body.matches('(').count() == body.matches(')').count()
}
