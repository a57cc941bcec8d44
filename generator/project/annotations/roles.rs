//! Reads a `[roles]` table, and checks each entry against the prototype that is its key.
//!
//! docs/checked.md has the grammar. The table stays plain TOML until a command needs it.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::common::suggest;
use crate::model::snapshot::read_signature;
use crate::model::{Access, Scalar, Signature, Type};

/// The entries as written, by prototype.
pub type RoleTable = BTreeMap<String, toml::Table>;

/// What a proposed entry has where somebody must read the documentation.
pub const UNDECIDED: &str = "undecided";

#[rustfmt::skip]
const FORMS: &[&str] = &[
    "raw", "out", "out[N]", "in", "in?", "in[N]", "in?[N]", "in_out", "in_out?", "str", "str?",
    "static_str", "static_str?", "strs(count)", "slice(count)", "slice?(count)",
    "slice_mut(count)", "slice_mut?(count)", "bytes(count)", "bytes_mut(count)", "text(N)",
    "text(count, N)", "text_ptr", "text_sized(function)", "bytes_sized(function)",
    "vec_sized(function)", "vec_sized(function, count)", "vec(count)", "vec(count, N)",
    "enum(Type)",
];

pub struct Roles(HashMap<String, Vec<Entry>>);

pub struct Entry {
    pub signature: Signature,
    /// One for each parameter. Roles name one another by position.
    pub roles: Vec<Role>,
    pub returns: Option<ReturnRole>,
    pub safe: bool,
    /// Whether its first answer holds for the life of the process.
    pub constant: bool,
    /// A sentence for the function's documentation.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// A pointer that stays one, or a parameter without a role.
    Unchanged,
    /// The count that another role names.
    Count,
    Enum(String),
    Reference {
        access: Access,
        optional: bool,
        length: Option<u64>,
    },
    Str {
        optional: bool,
        kept: bool,
    },
    Slice {
        of: Content,
        access: Access,
        optional: bool,
        count: usize,
    },
    Out {
        length: Option<u64>,
    },
    Text {
        count: Option<usize>,
        capacity: Amount,
    },
    TextPointer,
    /// An array whose length another function tells.
    Sized {
        of: Content,
        function: String,
        count: Option<usize>,
    },
    /// An array whose length the function itself tells.
    Vec {
        count: usize,
        first: Option<Amount>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Whatever the parameter points to.
    Elements,
    Bytes,
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Amount {
    Number(u64),
    Constant(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ReturnRole {
    /// With the status that means "not yet".
    Ready(String),
    Count,
    Text,
}

impl Roles {
    pub fn parse(table: &RoleTable) -> Result<Self> {
        let mut entries: HashMap<String, Vec<Entry>> = HashMap::new();
        for (prototype, values) in table {
            let (name, signature) = prototype.split_at(prototype.find('(').unwrap_or(0));
            let shown = if name.is_empty() { prototype } else { name };
            let entry = Entry::parse(signature, values)
                .with_context(|| format!("in the entry for `{}`", shown.escape_debug()))?;
            let known = entries.entry(name.trim().to_owned()).or_default();
            ensure!(
                known.iter().all(|other| !other.signature.same_as(&entry.signature)),
                "`{name}` has two entries with the same types; keep one"
            );
            known.push(entry);
        }
        Ok(Self(entries))
    }

    pub fn get(&self, name: &str, signature: &Signature) -> Option<&Entry> {
        self.0.get(name)?.iter().find(|entry| entry.signature.same_as(signature))
    }

    /// Each entry, with its function's name, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.0.iter().flat_map(|(name, all)| all.iter().map(move |entry| (name.as_str(), entry)))
    }
}

/// A line for the table, which is refused until each of its pointers has a role.
pub fn propose(name: &str, signature: &Signature) -> String {
    let pointers = signature.params.iter().filter(|param| matches!(param.ty, Type::Pointer(..)));
    let roles = pointers.map(|param| (param.name.as_str(), UNDECIDED));
    let key = toml_edit::Key::new(format!("{name}{signature}"));
    format!("{key} = {}", roles.collect::<toml_edit::InlineTable>())
}

impl Entry {
    fn parse(signature: &str, values: &toml::Table) -> Result<Self> {
        let signature = read_signature(signature).context("its key is not a prototype")?;
        ensure!(!signature.variadic, "a variadic function has no checked form; remove the entry");
        let mut roles = vec![None; signature.params.len()];
        let (mut returns, mut safe, mut constant, mut note) = (None, false, false, None);
        for (key, value) in values {
            match (key.as_str(), value, position(&signature, key)) {
                ("safe", toml::Value::Boolean(value), _) => safe = *value,
                ("constant", toml::Value::Boolean(value), _) => constant = *value,
                (_, toml::Value::String(text), Ok(at)) => {
                    let role = Role::parse(text, &signature)
                        .and_then(|role| role.check(&signature, at).map(|()| role));
                    roles[at] = Some(role.with_context(|| format!("`{key} = {text:?}`"))?);
                }
                ("return", toml::Value::String(text), _) => returns = Some(return_role(text)?),
                ("note", toml::Value::String(text), _) => note = Some(text.clone()),
                ("safe" | "constant", ..) => bail!("`{key}` must be true or false"),
                ("return" | "note", ..) | (_, _, Ok(_)) => bail!("`{key}` must be text in quotes"),
                (_, _, Err(unknown)) => return Err(unknown),
            }
        }
        let roles = complete(roles, &signature)?;
        Ok(Self { signature, roles, returns, safe, constant, note })
    }
}

/// Marks the counts, and lets the parameters that are no pointers pass.
fn complete(mut roles: Vec<Option<Role>>, signature: &Signature) -> Result<Vec<Role>> {
    let mut counted: Vec<(usize, Role)> = Vec::new();
    for role in roles.iter().flatten() {
        let Some(count) = role.count() else { continue };
        let name = &signature.params[count].name;
        ensure!(roles[count].is_none(), "`{name}` is a count, so it takes no role of its own");
        if let Some((_, other)) = counted.iter().find(|(at, _)| *at == count) {
            let may_share = match (role, other) {
                (Role::Slice { .. }, Role::Slice { .. }) => true,
                (Role::Vec { .. }, Role::Vec { .. }) => role == other,
                _ => false,
            };
            ensure!(
                may_share,
                "only slices, or `vec`s written alike, can share the count `{name}`"
            );
        }
        counted.push((count, role.clone()));
    }
    for (count, _) in counted {
        roles[count] = Some(Role::Count);
    }
    let each = roles.into_iter().zip(&signature.params).map(|(role, param)| {
        let name = &param.name;
        ensure!(
            role.is_some() || !matches!(param.ty, Type::Pointer(..)),
            "the pointer `{name}` has no role; give it one, or `{name} = \"raw\"` to keep it"
        );
        Ok(role.unwrap_or(Role::Unchanged))
    });
    each.collect()
}

fn position(signature: &Signature, name: &str) -> Result<usize> {
    let names = signature.params.iter().map(|param| param.name.as_str());
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| anyhow!(suggest::unknown("parameter", name, names)))
}

fn return_role(text: &str) -> Result<ReturnRole> {
    match (text, text.strip_prefix("ready(").and_then(|rest| rest.strip_suffix(')'))) {
        (_, Some(code)) => Ok(ReturnRole::Ready(code.trim().to_owned())),
        ("count", _) => Ok(ReturnRole::Count),
        ("text", _) => Ok(ReturnRole::Text),
        _ => bail!(suggest::unknown("return role", text, ["ready(CODE)", "count", "text"])),
    }
}

impl Role {
    fn parse(text: &str, signature: &Signature) -> Result<Self> {
        use Access::{Const, Mut};
        use Content::{Bytes, Elements, Text};
        ensure!(text != UNDECIDED, "read the function's documentation, and choose a role for it");
        let unknown = || anyhow!(suggest::unknown("role", text, FORMS.iter().copied()));
        let (word, rest) = text.split_at(text.find(['(', '[']).unwrap_or(text.len()));
        let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        let (length, arguments) = match (between('[', ']'), between('(', ')')) {
            (Some(length), _) => (Some(length.parse().map_err(|_| unknown())?), Vec::new()),
            (_, Some(list)) => (None, list.split(',').map(str::trim).collect()),
            _ if rest.is_empty() => (None, Vec::new()),
            _ => return Err(unknown()),
        };
        let optional = word.ends_with('?');
        let at = |name| position(signature, name);
        let amount = |n: &str| n.parse().map_or(Amount::Constant(n.to_owned()), Amount::Number);
        let slice = |of, access, count| Self::Slice { of, access, optional, count };
        let sized = |of, name: &str, count| Self::Sized { of, function: name.to_owned(), count };
        Ok(match (word, &arguments[..]) {
            ("out", []) => Self::Out { length },
            ("in" | "in?", []) => Self::Reference { access: Const, optional, length },
            _ if length.is_some() => return Err(unknown()),
            ("raw", []) => Self::Unchanged,
            ("in_out" | "in_out?", []) => Self::Reference { access: Mut, optional, length },
            ("str" | "str?", []) => Self::Str { optional, kept: false },
            ("static_str" | "static_str?", []) => Self::Str { optional, kept: true },
            ("strs", [count]) => slice(Text, Const, at(count)?),
            ("slice" | "slice?", [count]) => slice(Elements, Const, at(count)?),
            ("slice_mut" | "slice_mut?", [count]) => slice(Elements, Mut, at(count)?),
            ("bytes", [count]) => slice(Bytes, Const, at(count)?),
            ("bytes_mut", [count]) => slice(Bytes, Mut, at(count)?),
            ("text", [n]) => Self::Text { count: None, capacity: amount(n) },
            ("text", [count, n]) => Self::Text { count: Some(at(count)?), capacity: amount(n) },
            ("text_ptr", []) => Self::TextPointer,
            ("text_sized", [function]) => sized(Text, function, None),
            ("bytes_sized", [function]) => sized(Bytes, function, None),
            ("vec_sized", [function]) => sized(Elements, function, None),
            ("vec_sized", [function, count]) => sized(Elements, function, Some(at(count)?)),
            ("vec", [count]) => Self::Vec { count: at(count)?, first: None },
            ("vec", [count, n]) => Self::Vec { count: at(count)?, first: Some(amount(n)) },
            ("enum", [name]) => Self::Enum((*name).to_owned()),
            _ => return Err(unknown()),
        })
    }

    /// The position of the parameter that holds its length.
    pub fn count(&self) -> Option<usize> {
        match *self {
            Self::Slice { count, .. } | Self::Vec { count, .. } => Some(count),
            Self::Text { count, .. } | Self::Sized { count, .. } => count,
            _ => None,
        }
    }

    /// Whether it is returned.
    pub fn is_output(&self) -> bool {
        use Role::*;
        matches!(self, Out { .. } | Text { .. } | TextPointer | Sized { .. } | Vec { .. })
    }

    /// Whether the parameter's type, as written, can have this role.
    fn check(&self, signature: &Signature, at: usize) -> Result<()> {
        let ty = &signature.params[at].ty;
        let (access, to) = match (self, ty) {
            (Self::Unchanged | Self::Enum(_), _) => return Ok(()),
            (_, Type::Pointer(access, to)) => (*access, &**to),
            _ => bail!("this role is for a pointer, and the type is `{ty}`"),
        };
        ensure!(access == Access::Mut || !self.is_output(), "`{ty}` cannot be written through");
        let is_char = |ty: &Type| *ty == Type::Scalar(Scalar::Char);
        let (fits, wanted) = match self {
            Self::Slice { of: Content::Text, .. } | Self::TextPointer => {
                (matches!(to, Type::Pointer(Access::Const, to) if is_char(to)), "`*const c_char`")
            }
            Self::Str { .. } | Self::Text { .. } | Self::Sized { of: Content::Text, .. } => {
                (is_char(to), "`c_char`")
            }
            Self::Slice { of: Content::Bytes, .. } | Self::Sized { of: Content::Bytes, .. } => {
                let is_byte = is_char(to) || to.same_as(&Type::Scalar(Scalar::U8));
                (is_byte || *to == Type::Void, "bytes or `c_void`")
            }
            _ => (*to != Type::Void, "a type with a size"),
        };
        ensure!(fits, "this role is for a pointer to {wanted}, and the type is `{ty}`");
        Ok(())
    }
}
