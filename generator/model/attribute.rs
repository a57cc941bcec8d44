//! What an attribute of a library's object holds.

use anyhow::{Error, Result};
use serde::Deserialize;

use super::Type;
use super::snapshot::read_type;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum ValueType {
    One(Type),
    /// Written `[T]`.
    Array(Type),
    /// Written `text`.
    Text,
    /// Written `none`: the enumerator is not an attribute, and gets no key.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
}

impl TryFrom<String> for ValueType {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let element = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        Ok(match (text.as_str(), element.filter(|inner| !inner.contains(';'))) {
            ("text", _) => Self::Text,
            ("none", _) => Self::None,
            (_, Some(element)) => Self::Array(read_type(element)?),
            _ => Self::One(read_type(&text)?),
        })
    }
}
