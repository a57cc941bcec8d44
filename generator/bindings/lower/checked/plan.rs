//! Decides how a `checked` wrapper passes each parameter, and looks up the enums, constants and
//! functions that its `[roles]` entry names.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

use crate::bindings::lower::view::View;
use crate::bindings::lower::{
    CallKind, CheckedFunction, CheckedParam, Module, ParamKind, Pointee, RustFunction, enums,
    records,
};
use crate::model::{Access, Item, TargetSet, Type};
use crate::project::annotations::roles::{Amount, Role, RoleEntry};

/// The error for a `[roles]` entry that names an item which this CUDA release does not declare. It
/// becomes a warning, since another release may declare the item.
#[derive(Debug)]
pub struct NotInRelease(String);

impl fmt::Display for NotInRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "that release has no {}", self.0)
    }
}

pub fn missing(what: &str, name: &str) -> anyhow::Error {
    anyhow::Error::msg(NotInRelease(format!("{what} `{}`", name.escape_debug())))
}

pub struct CheckedPlanner<'a> {
    pub view: View<'a>,
    pub function: &'a RustFunction,
    pub entry: &'a RoleEntry,
    pub module: &'a Module,
    targets: TargetSet,
    pub imports: Vec<String>,
    pub sources: Vec<String>,
}

impl<'a> CheckedPlanner<'a> {
    pub fn new(
        view: View<'a>,
        module: &'a Module,
        targets: TargetSet,
        function: &'a RustFunction,
        entry: &'a RoleEntry,
    ) -> Self {
        Self { view, function, entry, module, targets, imports: Vec::new(), sources: Vec::new() }
    }

    pub fn plan(mut self, name: &str) -> Result<CheckedFunction> {
        let mut params = Vec::new();
        for (at, param) in self.function.signature.params.iter().enumerate() {
            let kind = self.param_kind(at).map_err(|error| match error.is::<NotInRelease>() {
                true => error,
                false => error.context(format!("`{}`", self.entry.signature.params[at].name)),
            })?;
            params.push(CheckedParam { name: param.name.clone(), kind });
        }
        let call = self.call()?;
        let is_number = |param: &CheckedParam| match &param.kind {
            ParamKind::Out(element) => self.view.integer(&element.ty).is_some(),
            _ => false,
        };
        ensure!(
            !self.entry.constant
                || matches!(call, CallKind::Status) && params.iter().all(is_number),
            "a function with `constant = true` must return a status, and each of its parameters must \
             be an integer with the role `out`"
        );
        let id_checks = self.id_checks(&params);
        Ok(CheckedFunction {
            name: name.to_owned(),
            targets: self.targets,
            safe: self.entry.safe,
            constant: self.entry.constant,
            delays_exit: self.entry.safe
                && !self.entry.constant
                && !self.view.input.manifest.libraries[&self.module.library].load.system,
            deprecated: self.function.deprecated,
            has_per_thread: self.function.per_thread_symbol.is_some(),
            group: self.function.group.clone(),
            docs: self.docs(name, &params, &call),
            params,
            call,
            id_checks,
            imports: self.imports,
            sources: self.sources,
        })
    }

    fn param_kind(&mut self, at: usize) -> Result<ParamKind> {
        let ty = &self.function.signature.params[at].ty;
        let (declared, to) = match ty {
            Type::Pointer(access, to) => (*access, &**to),
            _ => (Access::Const, ty),
        };
        Ok(match self.entry.roles[at] {
            Role::Unchanged => {
                ensure!(
                    !self.entry.safe || !self.is_address(ty),
                    "a function that takes a raw pointer, a callback or a pointer handle \
                     cannot be `safe`; remove `safe = true`"
                );
                ParamKind::Value(self.import(ty))
            }
            Role::Count => self.count(at)?,
            Role::Enum(ref name) => self.enumeration(name, ty)?,
            Role::Reference { access, optional, length } => {
                ParamKind::Reference { to: self.element(to, length)?, access, declared, optional }
            }
            Role::Str { optional, kept } => ParamKind::Str { declared, optional, kept },
            Role::Slice { of, access, optional, .. } => {
                ParamKind::Slice { of, element: self.element(to, None)?.ty, access, optional }
            }
            Role::Out { length } => ParamKind::Out(self.element(to, length)?),
            Role::Text { ref capacity, .. } => ParamKind::Text(self.amount(capacity)?),
            Role::TextPointer => ParamKind::TextPointer,
            Role::Sized { of, .. } => ParamKind::Sized { of, element: self.element(to, None)? },
            Role::Vec { .. } => ParamKind::Gathered(self.element(to, None)?),
        })
    }

    fn count(&mut self, at: usize) -> Result<ParamKind> {
        let params = &self.function.signature.params;
        let (by_pointer, integer) = match &params[at].ty {
            Type::Pointer(Access::Mut, to) => (true, self.view.integer(to)),
            ty => (false, self.view.integer(ty)),
        };
        let integer = integer.context("a count must be an integer, or a pointer to one")?;
        let users: Vec<_> = (self.entry.roles.iter().zip(params))
            .filter(|(role, _)| role.count() == Some(at))
            .collect();
        Ok(match (users.first().map(|(role, _)| role), by_pointer) {
            (Some(Role::Text { capacity, .. }), _) => {
                let bytes = self.amount(capacity)?;
                let bits = integer.size(self.view.target.os()) * 8;
                let fits = bytes.ilog2() + u32::from(integer.is_signed_integer()) < bits as u32;
                ensure!(fits, "the count's type cannot hold {bytes}; use a smaller buffer");
                ParamKind::Capacity { bytes, by_pointer }
            }
            (Some(Role::Slice { .. }), false) => {
                ParamKind::Length(users.iter().map(|(_, param)| param.name.clone()).collect())
            }
            (Some(Role::Vec { .. }), true) | (Some(Role::Sized { .. }), false) => {
                ParamKind::Count { by_pointer }
            }
            (_, true) => {
                bail!("this role needs a count that is passed by value; for a pointer, use `vec`")
            }
            (_, false) => bail!(
                "the role `vec` needs a count parameter that is a pointer, for the library to write"
            ),
        })
    }

    fn enumeration(&mut self, name: &'a str, ty: &'a Type) -> Result<ParamKind> {
        let integer =
            self.view.integer(ty).context("the role `enum` is for an integer parameter")?;
        let named = Type::named(name);
        let resolved = self.find(name).and_then(|_| self.view.resolve(&named));
        let repr = resolved.and_then(|resolved| match resolved.item {
            Item::Enum(enumeration) => Some(enums::repr(resolved.view, resolved.name, enumeration)),
            _ => None,
        });
        let (repr, os) = (repr.ok_or_else(|| missing("enum", name))?, self.view.target.os());
        ensure!(
            repr.size(os) <= integer.size(os),
            "the enum `{name}` is wider than `{ty}`; remove the role"
        );
        self.imports.push(name.to_owned());
        Ok(ParamKind::Enum { name: name.to_owned(), is_cast: repr != integer.canonical() })
    }

    fn element(&mut self, ty: &'a Type, length: Option<u64>) -> Result<Pointee> {
        let versioned = match self.view.resolve(ty).map(|resolved| (resolved.item, resolved)) {
            Some((Item::Record(record), resolved)) => {
                records::version(resolved.view, resolved.name, record).is_some()
            }
            Some((Item::Opaque { .. } | Item::Typedef(Type::Void), _)) => {
                bail!("`{ty}` has no size, so a pointer to it needs the role `raw`")
            }
            _ => false,
        };
        Ok(Pointee { ty: self.import(ty), length, versioned })
    }

    pub fn amount(&mut self, amount: &Amount) -> Result<u64> {
        let value = match amount {
            Amount::Number(number) => i128::from(*number),
            Amount::Constant(name) => {
                self.sources.push(name.clone());
                let value = self.find(name).and_then(Item::integer);
                value.ok_or_else(|| missing("integer constant", name))?
            }
        };
        ensure!((1..=1 << 30).contains(&value), "{value} is not a length from 1 to 2^30");
        Ok(value as u64)
    }

    /// Looks up an item, provided that it has bindings on every target that has the wrapped
    /// function.
    pub fn find(&self, name: &str) -> Option<&'a Item> {
        let bound = self.module.definitions.get(name)?.shapes.targets();
        self.view.item(name).filter(|_| (self.targets - bound).is_empty())
    }

    pub fn import(&mut self, ty: &Type) -> Type {
        let mut names = Vec::new();
        ty.collect_names(&mut names);
        self.imports.extend(names.into_iter().map(str::to_owned));
        ty.clone()
    }

    pub fn is_address(&self, ty: &'a Type) -> bool {
        let is_pointer = |ty: &Type| matches!(ty, Type::Pointer(..) | Type::Callback(_));
        is_pointer(ty)
            || self.view.resolve(ty).is_some_and(|resolved| match resolved.item {
                Item::Typedef(ty) => {
                    is_pointer(resolved.view.handle_inner(resolved.name).unwrap_or(ty))
                }
                item => matches!(item, Item::Handle { .. }),
            })
    }
}
