//! Splits the messages of NVRTC, nvcc, ptxas and the host's compiler into errors and warnings.

use std::fmt;

/// More errors than this are seldom new ones.
const MAX_SHOWN: usize = 12;

const ERRORS: [&str; 7] = [
    ": error",
    ": catastrophic error",
    ": fatal error",
    ": internal error",
    "error   :",
    "fatal   :",
    ": Error",
];
const WARNINGS: [&str; 2] = [": warning", "warning :"];

/// What comes before and after the name of a header that was not found.
const NOT_FOUND: [(&str, &str); 3] = [
    (" open source file \"", "\""),
    ("fatal error: '", "' file not found"),
    ("fatal error: ", ": No such file"),
];

#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The message, with the lines that quote the source or list template instances.
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Log {
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

/// The compiler has refused the source. The log has at least one error.
#[derive(Debug)]
pub struct Failure {
    /// The first line of the error: what failed, and any next step.
    pub heading: String,
    pub log: Log,
}

impl Log {
    pub fn new(text: &str) -> Self {
        let (mut log, mut lines) = (Self::default(), text.lines().peekable());
        while let Some(first) = lines.next() {
            let rest = std::iter::from_fn(|| lines.next_if(|line| line.starts_with([' ', '\t'])));
            let text = Vec::from_iter([first].into_iter().chain(rest)).join("\n");
            let position = |marks: &[&str]| marks.iter().filter_map(|mark| first.find(mark)).min();
            match (position(&ERRORS), position(&WARNINGS)) {
                (Some(error), warning) if warning.is_none_or(|warning| error < warning) => {
                    log.errors.push(Diagnostic { text });
                }
                (_, Some(_)) => log.warnings.push(Diagnostic { text }),
                _ => {}
            }
        }
        log
    }
}

impl Diagnostic {
    pub fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    /// The file and the line, from `FILE(LINE): ` or from `FILE:LINE:COLUMN: `.
    pub fn place(&self) -> Option<(&str, usize)> {
        let (place, _) = self.first_line().split_once(": ")?;
        let (file, line) = match place.strip_suffix(')') {
            Some(place) => place.rsplit_once('(')?,
            None => place.rsplit_once(':')?.0.rsplit_once(':')?,
        };
        Some((file, line.parse().ok()?))
    }

    /// The first line without its place and severity.
    pub fn message(&self) -> &str {
        self.first_line().splitn(3, ": ").last().unwrap_or_default()
    }

    /// The line of `file` that caused this, directly or by instantiating a template.
    pub fn line_in(&self, file: &str) -> Option<usize> {
        let direct = self.place().filter(|(own, _)| *own == file).map(|(_, line)| line);
        direct.or_else(|| {
            let (before, _) = self.text.split_once(&format!(" of {file}"))?;
            before.rsplit_once("at line ")?.1.parse().ok()
        })
    }
}

impl Failure {
    pub fn new(text: &str) -> Self {
        let mut log = Log::new(text);
        if log.errors.is_empty() {
            log.errors.push(Diagnostic { text: text.trim().to_owned() });
        }
        Self { heading: "the compiler failed".to_owned(), log }
    }

    pub fn missing_header(&self) -> Option<&str> {
        self.log.errors.iter().map(Diagnostic::first_line).find_map(|line| {
            NOT_FOUND
                .iter()
                .find_map(|(before, after)| Some(line.split_once(before)?.1.split_once(after)?.0))
        })
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.log.errors.iter().any(|error| error.first_line().contains(text))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = Vec::from_iter(self.log.errors.iter().chain(&self.log.warnings));
        f.write_str(&self.heading)?;
        all.iter().take(MAX_SHOWN).try_for_each(|diagnostic| write!(f, "\n{}", diagnostic.text))?;
        match all.len().saturating_sub(MAX_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

impl std::error::Error for Failure {}
