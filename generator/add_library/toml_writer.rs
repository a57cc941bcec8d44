//! Writes TOML in the style of the built-in manifest: dotted keys, and long lists wrapped.

use indexmap::IndexSet;
use toml_edit::{Array, Value};

const WIDTH: usize = 100;

pub struct TomlWriter(pub String);

/// A TOML array of the texts, without duplicates.
pub fn list<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Value {
    let unique = IndexSet::<_>::from_iter(texts.into_iter().map(|text| text.as_ref().to_owned()));
    Array::from_iter(unique).into()
}

impl TomlWriter {
    /// Writes `key = value`, unless the value is an empty array or table.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Array(array) if array.is_empty() => {}
            Value::InlineTable(table) if table.is_empty() => {}
            value => self.put_even_if_empty(key, value),
        }
    }

    pub fn put_even_if_empty(&mut self, key: &str, value: Value) {
        let line = format!("{key} = {value}\n");
        let Some(items) = value.as_array().filter(|_| line.len() > WIDTH) else {
            return self.0.push_str(&line);
        };
        let (mut rows, indent) = (Vec::<String>::new(), "   ");
        for item in items.iter().map(|item| format!(" {},", item.to_string().trim())) {
            match rows.last_mut().filter(|row| row.len() + item.len() <= WIDTH) {
                Some(row) => *row += &item,
                None => rows.push(format!("{indent}{item}")),
            }
        }
        self.0 += &format!("{key} = [\n{}\n]\n", rows.join("\n"));
    }
}
