//! Finds the struct fields that a file reads or writes.
//!
//! Tokens do not show the type of `value.field`, so it counts for any struct with such a field.

use std::collections::{HashMap, HashSet};

use super::tokens::Tokens;

#[derive(Default)]
pub struct Fields {
    /// For each field name, the structs that the field is used with, and the first line of each
    /// use. The struct is `None` if the code does not name it.
    pub uses: HashMap<String, HashMap<Option<String>, usize>>,
    /// The structs that the file defines, and their fields.
    pub own_structs: HashSet<String>,
    pub own_fields: HashSet<String>,
}

impl Fields {
    pub fn find(tokens: &Tokens) -> Self {
        let mut fields = Self::default();
        for at in tokens.indices() {
            let Some(name) = tokens.identifier(at) else { continue };
            if name == "struct" {
                fields.add_definition(tokens, at);
            } else if let Some((field, owner)) = field_at(tokens, at, name) {
                let owners = fields.uses.entry(field.to_owned()).or_default();
                owners.entry(owner.map(str::to_owned)).or_insert(tokens.line(at));
            }
        }
        fields
    }

    fn add_definition(&mut self, tokens: &Tokens, at: usize) {
        self.own_structs.extend(tokens.identifier(at + 1).map(str::to_owned));
        let body = tokens.siblings(at).find(|&next| ["{", ";"].contains(&tokens.word(next)));
        let Some(body) = body.filter(|&body| tokens.word(body) == "{") else { return };
        let names = tokens.siblings(body + 1).filter(|&next| tokens.word(next + 1) == ":");
        self.own_fields.extend(names.map(|next| tokens.word(next).to_owned()));
    }
}

/// The field that the identifier at `at` refers to, and its struct if the code names the struct.
fn field_at<'a>(
    tokens: &'a Tokens,
    at: usize,
    name: &'a str,
) -> Option<(&'a str, Option<&'a str>)> {
    let (previous, next) = (tokens.before(at, 1), tokens.word(at + 1));
    if previous == "." {
        let owner = (tokens.before(at, 2) == "self").then_some("Self");
        // A bit-field has the methods `name()` and `set_name(value)`.
        return match (name.strip_prefix("set_"), next) {
            (Some(field), "(") => Some((field, owner)),
            (None, "(") if tokens.word(at + 2) != ")" => None,
            _ => Some((name, owner)),
        };
    }
    let open = tokens.parent(at)?;
    let owner = tokens.before(open, 1);
    // This recognises `Name { field: value, field }`, also as the argument of a macro.
    let is_listed = ["{", ",", "]"].contains(&previous) && [":", ",", "}"].contains(&next);
    let may_be_struct = owner == "!" || owner.contains(|c: char| c.is_uppercase() || c == '_');
    let is_literal = tokens.word(open) == "{" && may_be_struct;
    (is_listed && is_literal).then_some((name, Some(owner)))
}
