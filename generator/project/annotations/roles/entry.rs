//! Matches the roles in one `[roles]` entry to the parameters of a function.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{ReturnRole, Role};
use crate::common::suggest;
use crate::model::snapshot::read_signature;
use crate::model::{Signature, Type};

#[derive(Clone)]
pub struct RoleEntry {
    pub signature: Signature,
    /// One role for each parameter. A role refers to other parameters by their index.
    pub roles: Vec<Role>,
    pub returns: Option<ReturnRole>,
    pub safe: bool,
    /// Whether the result never changes while the process runs, so that it can be cached.
    pub constant: bool,
    /// A sentence for the function's documentation.
    pub note: Option<String>,
    /// The function that frees the output handle if a failed call still created one.
    pub cleanup: Option<String>,
}

impl RoleEntry {
    /// Parses a `[roles]` entry whose key is a prototype. It must give every pointer a role.
    pub(super) fn of_prototype(signature: &str, values: &toml::Table) -> Result<Self> {
        let signature = read_signature(signature).context("its key is not a prototype")?;
        ensure!(
            !signature.variadic,
            "a variadic function cannot have a `checked` wrapper; remove its `[roles]` entry"
        );
        let entry = Self::for_signature(signature, values)?;
        for (role, param) in entry.roles.iter().zip(&entry.signature.params) {
            let (name, is_pointer) = (&param.name, matches!(param.ty, Type::Pointer(..)));
            ensure!(
                !is_pointer
                    || *role != Role::Unchanged
                    || values.get(name).is_some_and(toml::Value::is_str),
                "the pointer `{name}` has no role; give it one, or `{name} = \"raw\"` to keep it"
            );
        }
        Ok(entry)
    }

    /// Assigns the roles in `values` by parameter name. Other parameters stay unchanged.
    pub(super) fn for_signature(signature: Signature, values: &toml::Table) -> Result<Self> {
        let mut roles = vec![None; signature.params.len()];
        let (mut returns, mut safe, mut constant, mut note) = (None, false, false, None);
        let mut cleanup = None;
        for (key, value) in values {
            match (key.as_str(), value, position(&signature, key)) {
                ("safe", toml::Value::Boolean(value), _) => safe = *value,
                ("constant", toml::Value::Boolean(value), _) => constant = *value,
                (_, toml::Value::String(text), Ok(at)) => {
                    let role = Role::parse(text, |name| position(&signature, name))
                        .and_then(|role| role.check(&signature.params[at].ty).map(|()| role));
                    roles[at] = Some(role.with_context(|| format!("`{key} = {text:?}`"))?);
                }
                ("return", toml::Value::String(text), _) => {
                    returns = Some(ReturnRole::parse(text)?);
                }
                ("note", toml::Value::String(text), _) => note = Some(text.clone()),
                ("cleanup", toml::Value::String(text), _) => cleanup = Some(text.clone()),
                ("safe" | "constant", ..) => bail!("`{key}` must be true or false"),
                ("return" | "note" | "cleanup", ..) | (_, _, Ok(_)) => {
                    bail!("`{key}` must be text in quotes")
                }
                (_, _, Err(unknown)) => return Err(unknown),
            }
        }
        mark_counts(&mut roles, &signature)?;
        let roles = roles.into_iter().map(|role| role.unwrap_or(Role::Unchanged)).collect();
        Ok(Self { signature, roles, returns, safe, constant, note, cleanup })
    }
}

/// Checks the syntax of a `[roles]` entry whose key is a name pattern such as `get{Min,Max}`. Its
/// parameter names are checked later, against each function that matches.
pub(super) fn check_grammar(values: &toml::Table) -> Result<()> {
    for (key, value) in values {
        match (key.as_str(), value) {
            ("safe" | "constant", toml::Value::Boolean(_))
            | ("note" | "cleanup", toml::Value::String(_)) => {}
            ("safe" | "constant", _) => bail!("`{key}` must be true or false"),
            ("return", toml::Value::String(text)) => drop(ReturnRole::parse(text)?),
            (_, toml::Value::String(text)) => {
                Role::parse(text, |_| Ok(0)).with_context(|| format!("`{key} = {text:?}`"))?;
            }
            _ => bail!("`{key}` must be text in quotes"),
        }
    }
    Ok(())
}

/// Gives [`Role::Count`] to each parameter that another role uses as its length.
fn mark_counts(roles: &mut [Option<Role>], signature: &Signature) -> Result<()> {
    let mut counted: Vec<(usize, Role)> = Vec::new();
    for role in roles.iter().flatten() {
        let Some(count) = role.count() else { continue };
        let name = &signature.params[count].name;
        ensure!(
            roles[count].is_none(),
            "`{name}` is the count of another parameter, so it cannot have a role; remove its \
             role"
        );
        if let Some((_, other)) = counted.iter().find(|(at, _)| *at == count) {
            let may_share = match (role, other) {
                (Role::Slice { .. }, Role::Slice { .. }) => true,
                (Role::Vec { .. }, Role::Vec { .. }) => role == other,
                _ => false,
            };
            ensure!(
                may_share,
                "several parameters use the count `{name}`; only slices, or identical `vec` \
                 roles, can share a count"
            );
        }
        counted.push((count, role.clone()));
    }
    for (count, _) in counted {
        roles[count] = Some(Role::Count);
    }
    Ok(())
}

fn position(signature: &Signature, name: &str) -> Result<usize> {
    let names = signature.params.iter().map(|param| param.name.as_str());
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| anyhow!(suggest::unknown("parameter", name, names)))
}
