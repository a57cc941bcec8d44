//! Looks up names across all the Rust files of the user's code.

use std::collections::HashSet;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::c_names::{CName, c_names};
use super::cargo::Dependencies;
use super::images::KernelImage;
use super::pasted::normalize;
use super::paths::RustPath;
use super::source::RustFile;
use super::words::Words;
use crate::model::{Api, Item, MinorRelease};

/// The release whose bindings `ctk_core::sys` re-exports.
pub const CORE_SYS: MinorRelease = MinorRelease { major: 13, minor: 0 };

pub struct Usage {
    files: Vec<RustFile>,
    dependencies: Dependencies,
    /// Each identifier, with the index of the first file that has it.
    identifiers: FxHashMap<String, usize>,
    /// Each symbol that is named in a string, with the index of the first file that has it.
    symbols: FxHashMap<String, usize>,
    words: Words,
    /// The words that a macro may paste into a name. This is `None` if the code pastes no names.
    fragments: Option<HashSet<String>>,
}

/// Where the code first uses a name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mention {
    pub name: String,
    pub file: String,
    pub line: usize,
}

fn mention_in(file: &RustFile, name: &str, line: usize) -> Mention {
    Mention { name: name.to_owned(), file: file.name.clone(), line }
}

impl Usage {
    pub(super) fn new(files: Vec<RustFile>, dependencies: Dependencies) -> Self {
        let (mut identifiers, mut symbols) = (FxHashMap::default(), FxHashMap::default());
        for (index, file) in files.iter().enumerate().rev() {
            identifiers.extend(file.identifiers.keys().map(|name| (name.clone(), index)));
            symbols.extend(file.symbols.keys().map(|name| (name.clone(), index)));
        }
        let fragments = files.iter().any(|file| !file.patterns.is_empty()).then(|| {
            let literals = files.iter().flat_map(|file| &file.literals);
            identifiers.keys().chain(literals).map(|word| normalize(word)).collect()
        });
        let words = Words::new(identifiers.keys().chain(symbols.keys()));
        Self { files, dependencies, identifiers, symbols, words, fragments }
    }

    /// A quick test that is true of every C name that [`Self::of`] finds, and of few others.
    pub(super) fn may_use(&self, name: &str) -> bool {
        self.words.contains(name) || (self.fragments.is_some() && self.pasted(name).is_some())
    }

    /// Every identifier, and every symbol that is named in a string.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.identifiers.keys().chain(self.symbols.keys()).map(String::as_str)
    }

    /// Where the code first has exactly this identifier.
    pub fn identifier(&self, name: &str) -> Option<Mention> {
        let file = &self.files[*self.identifiers.get(name)?];
        Some(mention_in(file, name, file.identifiers[name]))
    }

    pub fn has(&self, identifier: &str) -> bool {
        self.identifiers.contains_key(identifier)
    }

    /// Where a macro such as `paste!` may build `name` by concatenating tokens.
    pub(super) fn pasted(&self, name: &str) -> Option<Mention> {
        let (fragments, normalized) = (self.fragments.as_ref()?, normalize(name));
        self.files.iter().find_map(|file| {
            let pattern =
                file.patterns.iter().find(|pattern| pattern.matches(&normalized, fragments))?;
            Some(mention_in(file, name, pattern.line))
        })
    }

    /// Where the code uses a function: as an identifier, in a string, or through a macro.
    pub fn function(&self, name: &str) -> Option<Mention> {
        let in_string = || {
            let file = &self.files[*self.symbols.get(name)?];
            Some(mention_in(file, name, file.symbols[name]))
        };
        self.identifier(name).or_else(in_string).or_else(|| self.pasted(name))
    }

    /// The library's names that the code uses, each with its first use.
    pub fn of<'a>(&self, api: &'a Api) -> impl Iterator<Item = (CName<'a>, Mention)> {
        c_names(api).filter(|c_name| self.may_use(c_name.text)).filter_map(|c_name| {
            let CName { text, name, item, is_enumerator } = c_name;
            // By default, bindgen puts the enum's name before each of its values.
            let joined = || self.identifier(&[item.tag().unwrap_or(name), text].join("_"));
            let mention = match item {
                Item::Function(_) => self.function(text),
                _ => (self.identifier(text).or_else(|| is_enumerator.then(joined)?))
                    .or_else(|| self.pasted(text)),
            };
            Some((c_name, mention?))
        })
    }

    /// Whether the code calls `is_available()` on the function.
    pub fn checks_availability(&self, function: &str) -> bool {
        self.files.iter().any(|file| file.availability_checked.contains(function))
    }

    /// Where the code first uses the function without having checked `is_available()`.
    pub fn unguarded(&self, function: &str) -> Option<Mention> {
        let mut files = self.files.iter();
        files.find_map(|file| Some(mention_in(file, function, *file.unguarded.get(function)?)))
    }

    /// Whether the code declares the function itself, in an `extern` block.
    pub fn declares(&self, function: &str) -> bool {
        self.files.iter().any(|file| file.declared.contains(function))
    }

    /// Whether the code defines a module or an alias of this name.
    pub fn is_local(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.local_names.contains(name))
    }

    /// Where the code first uses a field of this name that may belong to a library's struct.
    pub fn field(&self, name: &str) -> Option<Mention> {
        let is_own = |owner: &String| {
            let is_defined = |file: &RustFile| file.fields.own_structs.contains(owner);
            (owner == "Self" || self.files.iter().any(is_defined))
                && self.files.iter().any(|file| file.fields.own_fields.contains(name))
        };
        self.files.iter().find_map(|file| {
            let uses = file.fields.uses.get(name)?.iter();
            let foreign = uses.filter(|(owner, _)| !owner.as_ref().is_some_and(is_own));
            Some(mention_in(file, name, *foreign.map(|(_, line)| line).min()?))
        })
    }

    /// Each Rust path in the code, with the name of its file. Files that `codegen kernels`
    /// generated are skipped, because their requirements are known.
    pub fn paths(&self) -> impl Iterator<Item = (&str, &RustPath)> {
        let written = self.files.iter().filter(|file| !file.is_launcher);
        written.flat_map(|file| file.paths.iter().map(|path| (file.name.as_str(), path)))
    }

    /// The names like `v13_3` that are a whole argument of a macro.
    pub fn macro_arguments(&self) -> impl Iterator<Item = Mention> {
        self.files.iter().flat_map(|file| {
            file.macro_arguments.iter().map(|(name, &line)| mention_in(file, name, line))
        })
    }

    /// Where a file from `codegen kernels` compiles its source while the program runs.
    pub fn compiling_launcher(&self) -> Option<Mention> {
        let mut launchers = self.files.iter().filter(|file| file.is_launcher);
        launchers
            .find_map(|file| Some(mention_in(file, "Source", *file.identifiers.get("Source")?)))
    }

    /// The compiled kernels that the code embeds.
    pub fn images(&self) -> impl Iterator<Item = (KernelImage, Mention)> {
        self.files.iter().flat_map(|file| {
            file.images.iter().map(|&(image, line)| {
                let name = if matches!(image, KernelImage::Ptx(_)) { "PTX" } else { "cubins" };
                (image, mention_in(file, name, line))
            })
        })
    }

    /// The names that the code may use for a crate: its package name, and any alias in
    /// `Cargo.toml`.
    pub fn crate_names<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let renamed = self.dependencies.renamed.iter().filter(move |(_, real)| real == name);
        renamed.map(|(alias, _)| alias.as_str()).chain([name])
    }

    /// Where the code first names the crate.
    pub fn crate_mention(&self, name: &str) -> Option<Mention> {
        self.crate_names(name).find_map(|name| self.identifier(name))
    }

    /// The newest release that `Cargo.toml` builds cudarc for.
    pub fn cudarc_release(&self) -> Option<MinorRelease> {
        self.dependencies.cudarc_release
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
