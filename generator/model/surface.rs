//! The public surface of a generated crate: the facts that a program can depend on, one on each line.
//!
//! ```text
//! [alpha | 2.0 2.1 on linux-x86_64 | 2.2 on linux-x86_64 windows-x86_64]
//! alphaMode: enum of u32
//! alphaMode::ALPHA_FAST: value 1
//! ```
//!
//! A heading names a library, and the releases and targets in which the facts below it hold.

use std::collections::BTreeMap;
use std::fmt;

use super::{MinorRelease, ReleaseSpec, Target, TargetSet};

/// The facts about each library's public items, by library name.
#[derive(Debug, Default, PartialEq)]
pub struct Surface(pub BTreeMap<String, Facts>);

pub type Facts = BTreeMap<Fact, Availability>;

/// The targets on which a fact holds, in each release that has it.
pub type Availability = BTreeMap<MinorRelease, TargetSet>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    /// The item's Rust path from its library's module.
    pub path: String,
    pub property: ItemProperty,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemProperty {
    /// A signature, a layout, a trait or the like, which a program may rely on.
    Has(String),
    Value(String),
    /// The constant is a count, such as `CU_DEVICE_ATTRIBUTE_MAX`, so a new value breaks nothing.
    Counter,
    Deprecated,
    /// The path at which the type is defined. Re-exports with the same such path are one Rust type.
    DefinedAs(String),
}

impl Surface {
    /// Reads what `Display` wrote, and returns `None` for any other text.
    pub fn parse(text: &str) -> Option<Self> {
        let mut surface = Self::default();
        for section in text.split_terminator("\n\n") {
            let mut lines = section.lines();
            let (library, availability) = parse_heading(lines.next()?)?;
            let facts = surface.0.entry(library.to_owned()).or_default();
            for line in lines {
                let (path, property) = line.split_once(": ")?;
                let fact = Fact { path: path.to_owned(), property: ItemProperty::parse(property) };
                facts.insert(fact, availability.clone());
            }
        }
        Some(surface)
    }
}

fn parse_heading(line: &str) -> Option<(&str, Availability)> {
    let mut parts = line.strip_prefix('[')?.strip_suffix(']')?.split(" | ");
    let (library, mut availability) = (parts.next()?, Availability::new());
    for part in parts {
        let (releases, targets) = part.split_once(" on ")?;
        let targets = targets.split(' ').map(|target| target.parse::<Target>().ok());
        let targets: TargetSet = targets.collect::<Option<_>>()?;
        for release in releases.split(' ') {
            availability.insert(release.parse::<ReleaseSpec>().ok()?.minor_release(), targets);
        }
    }
    Some((library, availability))
}

fn heading(library: &str, availability: &Availability) -> String {
    let releases = Vec::from_iter(availability);
    let parts = releases.chunk_by(|a, b| a.1 == b.1).map(|alike| {
        let releases = Vec::from_iter(alike.iter().map(|(release, _)| release.to_string()));
        let targets = Vec::from_iter(alike[0].1.into_iter().map(Target::short_name));
        format!(" | {} on {}", releases.join(" "), targets.join(" "))
    });
    format!("[{library}{}]", String::from_iter(parts))
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = "";
        for (library, facts) in &self.0 {
            let mut sections: BTreeMap<&Availability, Vec<&Fact>> = BTreeMap::new();
            for (fact, availability) in facts {
                sections.entry(availability).or_default().push(fact);
            }
            for (availability, facts) in sections {
                writeln!(f, "{gap}{}", heading(library, availability))?;
                for Fact { path, property } in facts {
                    writeln!(f, "{path}: {property}")?;
                }
                gap = "\n";
            }
        }
        Ok(())
    }
}

impl ItemProperty {
    fn parse(text: &str) -> Self {
        if let Some(value) = text.strip_prefix("value ") {
            return Self::Value(value.to_owned());
        }
        if let Some(path) = text.strip_prefix("defined as ") {
            return Self::DefinedAs(path.to_owned());
        }
        match text {
            "counter" => Self::Counter,
            "deprecated" => Self::Deprecated,
            other => Self::Has(other.to_owned()),
        }
    }
}

impl fmt::Display for ItemProperty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Has(text) => f.write_str(text),
            Self::Value(value) => write!(f, "value {value}"),
            Self::Counter => f.write_str("counter"),
            Self::Deprecated => f.write_str("deprecated"),
            Self::DefinedAs(path) => write!(f, "defined as {path}"),
        }
    }
}
