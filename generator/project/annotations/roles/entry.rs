//! Fits the roles that an entry names to the parameters of one function.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{ReturnRole, Role};
use crate::common::suggest;
use crate::model::snapshot::read_signature;
use crate::model::{Signature, Type};

#[derive(Clone)]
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
    /// The function that frees the handle which a failed call leaves in its output.
    pub cleanup: Option<String>,
}

impl Entry {
    /// For a key that is a prototype, which must account for every pointer.
    pub(super) fn of_prototype(signature: &str, values: &toml::Table) -> Result<Self> {
        let signature = read_signature(signature).context("its key is not a prototype")?;
        ensure!(!signature.variadic, "a variadic function has no checked form; remove the entry");
        let entry = Self::fit(signature, values)?;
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

    /// A parameter that `values` does not name is unchanged.
    pub(super) fn fit(signature: Signature, values: &toml::Table) -> Result<Self> {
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

/// Finds the faults that no signature could fix.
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

fn mark_counts(roles: &mut [Option<Role>], signature: &Signature) -> Result<()> {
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
    Ok(())
}

fn position(signature: &Signature, name: &str) -> Result<usize> {
    let names = signature.params.iter().map(|param| param.name.as_str());
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| anyhow!(suggest::unknown("parameter", name, names)))
}
