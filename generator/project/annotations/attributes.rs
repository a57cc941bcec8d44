//! The `[attributes]` and `[attribute_functions]` tables, from which a library's `typed` module is
//! made.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use serde::Deserialize;

use crate::model::attribute::{Access, ValueType};
use crate::model::{MinorRelease, Release};

/// What one attribute holds. A bare string stands for a table with only `type`.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Attribute {
    ty: ValueType,
    pub access: Option<Access>,
    /// The attribute's type in the releases before each key.
    before: BTreeMap<Release, ValueType>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AttributeTable {
    #[serde(rename = "type")]
    ty: ValueType,
    access: Option<Access>,
    #[serde(default)]
    before: BTreeMap<Release, ValueType>,
}

/// The parameters of a function that reads or sets an attribute, by name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttributeFunction {
    /// The enum that selects the attribute.
    pub key: String,
    /// The `void *` that receives the value.
    pub get: Option<String>,
    /// The `void *` that holds the new value.
    pub set: Option<String>,
    /// The value's size in bytes, as a `size_t` or a pointer to one. With `element_type`, it is the
    /// number of elements.
    pub size: Option<String>,
    /// A pointer that receives how much was written, or how much is needed.
    pub written: Option<String>,
    /// An enum that names the type of the array's elements, whose values `[element_types]` lists.
    pub element_type: Option<String>,
}

impl Attribute {
    pub fn type_in(&self, release: MinorRelease) -> &ValueType {
        let mut earlier = self.before.iter().filter(|(end, _)| release < end.minor_release());
        earlier.next().map_or(&self.ty, |(_, ty)| ty)
    }

    pub fn has_one_type(&self) -> bool {
        self.before.is_empty()
    }
}

impl TryFrom<toml::Value> for Attribute {
    type Error = Error;

    fn try_from(value: toml::Value) -> Result<Self> {
        let table = match value {
            toml::Value::String(_) => toml::Table::from_iter([("type".to_owned(), value)]).into(),
            _ => value,
        };
        let AttributeTable { ty, access, before } = table.try_into()?;
        Ok(Self { ty, access, before })
    }
}
