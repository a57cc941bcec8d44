//! Writes TOML in the style of the built-in manifest: dotted keys, and long lists wrapped.

use indexmap::IndexSet;
use toml_edit::{Array, Value};

const WIDTH: usize = 100;

pub struct TomlWriter(pub String);

/// Each text once.
pub fn list<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Value {
    let unique = IndexSet::<_>::from_iter(texts.into_iter().map(|it| it.as_ref().to_owned()));
    Array::from_iter(unique).into()
}

impl TomlWriter {
    /// An empty list or table adds nothing.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Array(it) if it.is_empty() => {}
            Value::InlineTable(it) if it.is_empty() => {}
            value => self.put_even_if_empty(key, value),
        }
    }

    pub fn put_even_if_empty(&mut self, key: &str, value: Value) {
        let line = format!("{key} = {value}\n");
        let Some(items) = value.as_array().filter(|_| line.len() > WIDTH) else {
            return self.0.push_str(&line);
        };
        let (mut rows, indent) = (Vec::<String>::new(), "   ");
        for item in items.iter().map(|it| format!(" {},", it.to_string().trim())) {
            match rows.last_mut().filter(|row| row.len() + item.len() <= WIDTH) {
                Some(row) => *row += &item,
                None => rows.push(format!("{indent}{item}")),
            }
        }
        self.0 += &format!("{key} = [\n{}\n]\n", rows.join("\n"));
    }
}
