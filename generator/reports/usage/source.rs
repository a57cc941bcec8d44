//! Collects the names that one Rust file uses, and how it uses them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::fields::Fields;
use super::images::KernelImage;
use super::inclusions::{self, Inclusion, InclusionKind};
use super::pasted::PastePattern;
use super::paths::{self, RustPath, module_release};
use super::tokens::Tokens;
use super::walk::without_dot;
use super::{availability, strings};
use crate::common::files;
use crate::output::command_line;

/// Words, each with the first line that has it.
type FirstLines = HashMap<String, usize>;

#[derive(Default)]
pub struct RustFile {
    /// The path, as messages show it.
    pub name: String,
    /// Whether `codegen kernels` generated the file.
    pub is_launcher: bool,
    pub identifiers: FirstLines,
    /// The identifiers that are used outside an import and outside their own `is_available` check.
    pub unguarded: FirstLines,
    /// The identifiers on which the code calls `.is_available()`.
    pub availability_checked: HashSet<String>,
    /// The symbols that are named in strings.
    pub symbols: FirstLines,
    /// The functions that are declared in `extern` blocks.
    pub declared: HashSet<String>,
    /// The names that `mod` and `as` introduce.
    pub local_names: HashSet<String>,
    /// Names like `v13_3` that are a whole argument of a macro.
    pub macro_arguments: FirstLines,
    /// The short literals, which a macro may paste into a name.
    pub literals: HashSet<String>,
    pub patterns: Vec<PastePattern>,
    pub paths: Vec<RustPath>,
    pub fields: Fields,
    pub inclusions: Vec<Inclusion>,
    /// The compiled kernels that the file embeds, each with its line.
    pub images: Vec<(KernelImage, usize)>,
}

impl RustFile {
    pub fn read(path: &Path) -> Result<Self> {
        let name = without_dot(path).display().to_string();
        let text = files::read(path)?.ok_or_else(|| anyhow!("{name} does not exist"))?;
        let tokens = Tokens::parse(&text).map_err(|error| {
            anyhow!(
                "{name}:{}: this is not valid Rust, perhaps because a bracket, string or comment \
                 is not closed; correct it, or leave the file out with `--exclude {name}`",
                error.span().start().line
            )
        })?;
        let command = command_line::recorded(&text)
            .filter(|words| words.first().is_some_and(|word| word == "kernels"));
        let mut file = Self {
            name,
            is_launcher: command.is_some(),
            patterns: tokens.indices().filter_map(|at| PastePattern::at(&tokens, at)).collect(),
            paths: paths::find(&tokens),
            fields: Fields::find(&tokens),
            inclusions: inclusions::find(&tokens, path),
            ..Self::default()
        };
        file.add_identifiers(&tokens);
        match command {
            // The strings in a file from `codegen kernels` are only its kernel images and the name
            // of an optional symbol, so they are not searched for names.
            Some(command) => {
                file.images.extend(KernelImage::of_launcher(&command).map(|image| (image, 1)))
            }
            None => tokens.indices().for_each(|at| file.add_literal(&tokens, at)),
        }
        for inclusion in
            file.inclusions.iter().filter(|inclusion| inclusion.kind == InclusionKind::Data)
        {
            let images = inclusion.candidates.iter().filter_map(|path| KernelImage::of_file(path));
            file.images.extend(images.map(|image| (image, inclusion.line)));
        }
        Ok(file)
    }

    fn add_identifiers(&mut self, tokens: &Tokens) {
        let mut guards: Vec<(&str, Range<usize>)> = Vec::new();
        let mut private_import = 0..0;
        for at in tokens.indices() {
            let Some(name) = tokens.identifier(at) else { continue };
            // bindgen names an inner type after the tag of the outer one.
            let name = name.split_once("__bindgen_ty_").map_or(name, |(outer, _)| outer);
            let (line, previous) = (tokens.line(at), tokens.before(at, 1));
            add(&mut self.identifiers, name, line);

            guards.retain(|(_, range)| at < range.end);
            let is_guarded =
                guards.iter().any(|(function, range)| *function == name && range.contains(&at));
            let is_imported = private_import.contains(&at) && tokens.word(at + 1) != "as";
            if availability::is_availability_check(tokens, at) {
                self.availability_checked.insert(name.to_owned());
            } else if !is_guarded && !is_imported {
                add(&mut self.unguarded, name, line);
            }

            match (previous, name) {
                (_, "if") => guards.extend(availability::guarded_by(tokens, at)),
                ("pub", "use") => {}
                (_, "use") => private_import = paths::import_at(tokens, at).unwrap_or(0..0),
                ("mod" | "as", _) => _ = self.local_names.insert(name.to_owned()),
                ("fn", _) if is_in_extern_block(tokens, at) => {
                    self.declared.insert(name.to_owned());
                }
                ("(" | "[" | "{" | ",", _) if module_release(name).is_some() => {
                    let open = tokens.parent(at).unwrap_or_default();
                    if tokens.before(open, 1) == "!" && tokens.word(at + 1) != "::" {
                        add(&mut self.macro_arguments, name, line);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_literal(&mut self, tokens: &Tokens, at: usize) {
        const LONGEST_NAME: usize = 100;
        let fragment = tokens.fragment(at).filter(|_| tokens.identifier(at).is_none());
        self.literals.extend(fragment.filter(|text| text.len() <= LONGEST_NAME).map(str::to_owned));
        let Some(text) = tokens.string(at) else { return };
        let line = tokens.line(at);
        for name in strings::captures(text) {
            add(&mut self.identifiers, name, line);
            add(&mut self.unguarded, name, line);
        }
        if let Some(symbol) = strings::symbol(tokens, at) {
            add(&mut self.symbols, symbol, line);
        }
        self.images.extend(KernelImage::of_text(text).map(|image| (image, line)));
    }
}

fn add(lines: &mut FirstLines, word: &str, line: usize) {
    match lines.get_mut(word) {
        Some(first) => *first = line.min(*first),
        None => _ = lines.insert(word.to_owned(), line),
    }
}

fn is_in_extern_block(tokens: &Tokens, at: usize) -> bool {
    let Some(open) = tokens.parent(at) else { return false };
    matches!([2, 1].map(|distance| tokens.before(open, distance)), ["extern", ""] | [_, "extern"])
}
