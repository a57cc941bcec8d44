//! Collects what one Rust file says about the names that it uses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::fields::Fields;
use super::images::{Image, launcher_command};
use super::links::{self, Link, LinkKind};
use super::pasted::Pattern;
use super::paths::{self, RustPath, module_release};
use super::tokens::Tokens;
use super::walk::without_dot;
use super::{guards, strings};
use crate::common::files;

/// Words, each with the first line that has it.
type Lines = HashMap<String, usize>;

#[derive(Default)]
pub struct SourceFile {
    /// The path, as messages show it.
    pub name: String,
    /// Whether `codegen kernels` wrote it.
    pub is_launcher: bool,
    pub identifiers: Lines,
    /// The identifiers that are used outside an import and outside their own `is_available` check.
    pub unguarded: Lines,
    /// The identifiers that `.is_available()` follows.
    pub asked_about: HashSet<String>,
    /// The symbols that are named in strings.
    pub symbols: Lines,
    /// The functions that are declared in `extern` blocks.
    pub declared: HashSet<String>,
    /// The names that `mod` and `as` introduce.
    pub local_names: HashSet<String>,
    /// Names like `v13_3` that are passed to a macro by themselves.
    pub macro_arguments: Lines,
    /// The short literals, which a macro may paste into a name.
    pub literals: HashSet<String>,
    pub has_main: bool,
    pub allows_any_major: bool,
    pub patterns: Vec<Pattern>,
    pub paths: Vec<RustPath>,
    pub fields: Fields,
    pub links: Vec<Link>,
    /// Each with its line.
    pub images: Vec<(Image, usize)>,
}

impl SourceFile {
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
        let command = launcher_command(&text);
        let mut file = Self {
            name,
            is_launcher: command.is_some(),
            patterns: tokens.indices().filter_map(|at| Pattern::at(&tokens, at)).collect(),
            paths: paths::find(&tokens),
            fields: Fields::find(&tokens),
            links: links::find(&tokens, path),
            ..Self::default()
        };
        file.add_identifiers(&tokens);
        match command {
            // A launcher's strings are its images, and a symbol that it can do without.
            Some(command) => {
                file.images.extend(Image::of_launcher(&command).map(|image| (image, 1)))
            }
            None => tokens.indices().for_each(|at| file.add_literal(&tokens, at)),
        }
        for link in file.links.iter().filter(|link| link.kind == LinkKind::Data) {
            let images = link.candidates.iter().filter_map(|path| Image::of_file(path));
            file.images.extend(images.map(|image| (image, link.line)));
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
                guards.iter().any(|(asked, range)| *asked == name && range.contains(&at));
            let is_imported = private_import.contains(&at) && tokens.word(at + 1) != "as";
            if guards::is_asked_about(tokens, at) {
                self.asked_about.insert(name.to_owned());
            } else if !is_guarded && !is_imported {
                add(&mut self.unguarded, name, line);
            }

            match (previous, name) {
                (_, "if") => guards.extend(guards::guarded_by(tokens, at)),
                ("pub", "use") => {}
                (_, "use") => private_import = paths::import_at(tokens, at).unwrap_or(0..0),
                ("mod" | "as", _) => _ = self.local_names.insert(name.to_owned()),
                ("fn", "main") => self.has_main = true,
                ("fn", _) if is_in_extern_block(tokens, at) => {
                    self.declared.insert(name.to_owned());
                }
                (_, "allow_any_major") => self.allows_any_major |= tokens.word(at + 1) == "(",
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
        self.images.extend(Image::of_text(text).map(|image| (image, line)));
    }
}

fn add(lines: &mut Lines, word: &str, line: usize) {
    match lines.get_mut(word) {
        Some(first) => *first = line.min(*first),
        None => _ = lines.insert(word.to_owned(), line),
    }
}

fn is_in_extern_block(tokens: &Tokens, at: usize) -> bool {
    let Some(open) = tokens.parent(at) else { return false };
    matches!([2, 1].map(|distance| tokens.before(open, distance)), ["extern", ""] | [_, "extern"])
}
