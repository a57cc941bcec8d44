//! Describes a declaration by the properties that a diff compares, such as its size or its value.
//! They appear in the JSON output, whose format docs/reference/commands.md documents as stable.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;
use serde::{Serialize, Serializer};

use crate::model::{Part, Signature, Type, Value};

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
    // No declaration is of this kind. `--kind status` selects the status enums and their codes.
    Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// How C declares the item: `struct`, `union`, `enumerator`, `constant` and so on.
    Form,
    Enum,
    Value,
    Size,
    Align,
    Type,
    Tag,
    Offset,
    Bits,
    /// The anonymous structs and unions that contain a field.
    Within,
    Symbol,
    PerThreadSymbol,
    Signature,
    Deprecated,
    Comment,
}

/// The value of a [`Property`].
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Literal(Value),
    Words(String),
    Type(Type),
    Signature(Signature),
    Yes,
}

/// One declaration in one release, with each [`Property`] that a diff compares.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub kind: Kind,
    pub name: String,
    /// An enumerator's enum, or a field's record.
    pub parent: Option<String>,
    pub properties: BTreeMap<Property, Datum>,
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

    /// The declaration under which a report lists this one: its enum or record, or else itself.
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

impl Datum {
    pub fn number(value: impl Into<i128>) -> Self {
        Self::Literal(Value::Int(value.into()))
    }

    /// If both are struct values, returns only the parts that differ from `other`. Any other value
    /// is returned whole.
    pub fn apart_from(&self, other: Option<&Self>) -> Self {
        match (self, other) {
            (Self::Literal(Value::Parts(own)), Some(Self::Literal(Value::Parts(others)))) => {
                let is_absent = |part: &&Part| own.iter().all(|own| own.path != part.path);
                let zeros = others.iter().filter(is_absent);
                let zeros =
                    zeros.map(|part| Part { path: part.path.clone(), value: Value::Int(0) });
                let differing = own.iter().filter(|part| !others.contains(part)).cloned();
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
            // This includes the infinities and NaN, which JSON cannot write as numbers.
            _ => serializer.collect_str(self),
        }
    }
}
