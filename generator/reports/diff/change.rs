//! A diff as data. Its JSON form is promised in docs/diff.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use clap::ValueEnum;
use serde::{Serialize, Serializer};

use crate::model::{Part, RecordKind, Signature, TargetSet, Type, Value};
use crate::reports::usage::Mention;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Nothing breaks.
    Additive,
    /// Old code may stop compiling, but old binaries are safe.
    Source,
    /// Old binaries may misbehave.
    Abi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Enum,
    Enumerator,
    Constant,
    Function,
    Typedef,
    Record,
    Field,
    // No declaration is of this kind. It chooses the status enums and their codes.
    Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Added,
    Removed,
    Changed,
    Renamed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// How C declares it: `struct`, `union`, `enumerator`, `constant` and so on.
    Form,
    Enum,
    Value,
    Size,
    Align,
    Type,
    Tag,
    Offset,
    Bits,
    /// The anonymous members that hold a field.
    Within,
    Symbol,
    PerThreadSymbol,
    Signature,
    Deprecated,
    Comment,
}

/// The value of a property.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Literal(Value),
    Words(String),
    Type(Type),
    Signature(Signature),
    Yes,
}

/// One declaration as one side has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub kind: Kind,
    pub name: String,
    /// An enumerator's enum, or a field's record.
    pub parent: Option<String>,
    pub properties: BTreeMap<Property, Datum>,
}

/// All that happened to one declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub library: String,
    pub severity: Severity,
    pub old: Option<Facts>,
    /// The new side's facts, unless the declaration was removed.
    pub subject: Facts,
    pub verb: Verb,
    pub differs: Vec<Property>,
    /// What a field's parent is.
    pub container: Option<RecordKind>,
    /// `None` if it holds on every target that was compared.
    pub targets: Option<TargetSet>,
    /// Those on which both sides have its library.
    pub compared: TargetSet,
    /// Whether it is to the library's status enum, or to one of its codes.
    pub is_status: bool,
    /// The header's group for a function.
    pub group: Option<String>,
    /// The name in the code of `--used-by` that leads to it.
    pub used_by: Option<Mention>,
    /// Whether the file of `--accept` lists it.
    pub is_accepted: bool,
    /// What the properties do not show, in our own words.
    pub note: Option<String>,
    /// The annotations' reason that it does no harm.
    pub harmless: Option<String>,
    /// The functions that pass a type whose layout changed, however indirectly.
    pub reaches: BTreeSet<String>,
    pub explanation: Option<String>,
    /// Both wordings of a status code's comment. They are NVIDIA's, and never committed.
    pub comments: Option<(String, String)>,
}

impl Facts {
    pub fn new(kind: Kind, name: &str, parent: Option<&str>) -> Self {
        let (name, parent) = (name.to_owned(), parent.map(str::to_owned));
        Self { kind, name, parent, properties: BTreeMap::new() }
    }

    pub fn with(mut self, property: Property, datum: impl Into<Option<Datum>>) -> Self {
        self.properties.extend(datum.into().map(|datum| (property, datum)));
        self
    }

    /// The declaration that it is shown under: its enum or record, or else itself.
    pub fn owner(&self) -> (Kind, &str) {
        let kind = match self.kind {
            Kind::Enumerator => Kind::Enum,
            Kind::Field => Kind::Record,
            kind => kind,
        };
        (kind, self.parent.as_ref().unwrap_or(&self.name))
    }

    pub fn get(&self, property: Property) -> Option<&Datum> {
        self.properties.get(&property)
    }

    pub fn integer(&self, property: Property) -> Option<i128> {
        match self.get(property)? {
            Datum::Literal(Value::Int(value)) => Some(*value),
            _ => None,
        }
    }
}

impl Change {
    fn new(verb: Verb, severity: Severity, old: Option<Facts>, subject: Facts) -> Self {
        Self {
            library: String::new(),
            severity,
            old,
            subject,
            verb,
            differs: Vec::new(),
            container: None,
            targets: None,
            compared: TargetSet::NONE,
            is_status: false,
            group: None,
            used_by: None,
            is_accepted: false,
            note: None,
            harmless: None,
            reaches: BTreeSet::new(),
            explanation: None,
            comments: None,
        }
    }

    pub fn added(new: Facts) -> Self {
        Self::new(Verb::Added, Severity::Additive, None, new)
    }

    pub fn removed(old: Facts) -> Self {
        Self::new(Verb::Removed, Severity::Source, Some(old.clone()), old)
    }

    /// `judge` is asked about each property that differs, and answers `None` if it does not count.
    pub fn between(
        old: Facts,
        new: Facts,
        judge: impl Fn(Property) -> Option<Severity>,
    ) -> Option<Self> {
        let all: BTreeSet<_> = old.properties.keys().chain(new.properties.keys()).collect();
        let differing = all.into_iter().filter(|&&property| old.get(property) != new.get(property));
        let (differs, severities): (Vec<_>, Vec<_>) =
            differing.filter_map(|&property| Some((property, judge(property)?))).unzip();
        let rename = (old.name != new.name).then_some(Severity::Source);
        let severity = severities.into_iter().chain(rename).max()?;
        let verb = if rename.is_some() { Verb::Renamed } else { Verb::Changed };
        Some(Self { differs, ..Self::new(verb, severity, Some(old), new) })
    }

    pub fn has_same_owner(&self, other: &Self) -> bool {
        (&self.library, self.subject.owner()) == (&other.library, other.subject.owner())
    }

    pub fn new_facts(&self) -> Option<&Facts> {
        (self.verb != Verb::Removed).then_some(&self.subject)
    }

    /// The declaration on each side that has it.
    pub fn sides(&self) -> impl Iterator<Item = &Facts> {
        self.old.iter().chain(self.new_facts())
    }

    pub fn before(&self, property: Property) -> Option<&Datum> {
        self.old.as_ref()?.get(property)
    }

    pub fn after(&self, property: Property) -> Option<&Datum> {
        self.new_facts()?.get(property)
    }
}

impl Datum {
    pub fn number(value: impl Into<i128>) -> Self {
        Self::Literal(Value::Int(value.into()))
    }

    /// Of two struct values, the parts that `other` does not share. Anything else stays whole.
    pub fn apart_from(&self, other: Option<&Self>) -> Self {
        match (self, other) {
            (Self::Literal(Value::Parts(own)), Some(Self::Literal(Value::Parts(others)))) => {
                let is_absent = |it: &&Part| own.iter().all(|own| own.path != it.path);
                let zeros = others.iter().filter(is_absent);
                let zeros = zeros.map(|it| Part { path: it.path.clone(), value: Value::Int(0) });
                let differing = own.iter().filter(|it| !others.contains(it)).cloned();
                Self::Literal(Value::Parts(differing.chain(zeros).collect()))
            }
            _ => self.clone(),
        }
    }

    pub fn words(text: impl ToString) -> Self {
        Self::Words(text.to_string())
    }
}

impl From<&Type> for Datum {
    fn from(ty: &Type) -> Self {
        Self::Type(ty.clone())
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => f.write_str(&crate::model::snapshot::value_text(value)),
            Self::Words(words) => f.write_str(words),
            Self::Type(ty) => ty.fmt(f),
            Self::Signature(signature) => signature.fmt(f),
            Self::Yes => f.write_str("true"),
        }
    }
}

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Literal(Value::Int(value)) => value.serialize(serializer),
            Self::Literal(Value::Float(value)) if value.is_finite() => value.serialize(serializer),

            Self::Literal(Value::Text(text)) => text.serialize(serializer),
            Self::Yes => true.serialize(serializer),
            // With the infinities and NaN, for which JSON has no number.
            _ => serializer.collect_str(self),
        }
    }
}
