//! Decides how a `checked` wrapper calls the C function: once, after querying a size, or repeatedly
//! until the output arrays are long enough.

use anyhow::{Context, Result, bail, ensure};

use super::plan::{CheckedPlanner, missing};
use crate::bindings::lower::{CallKind, StatusValue};
use crate::model::{Access, Item, Scalar, Type};
use crate::project::annotations::roles::{Content, ReturnRole, Role};
use crate::rust::names;

impl CheckedPlanner<'_> {
    pub fn call(&mut self) -> Result<CallKind> {
        let (function, entry) = (self.function, self.entry);
        let outputs: Vec<&Role> = entry.roles.iter().filter(|role| role.is_output()).collect();
        if let Some(cleanup) = &entry.cleanup {
            return self.create(cleanup);
        }
        if entry.returns.is_some() || !function.returns_status {
            let call = self.result()?;
            ensure!(
                outputs.is_empty() || matches!(call, CallKind::Integer { .. } | CallKind::Void),
                "outputs can be returned only in place of a plain status or of `void`; give the \
                 pointer the role `in_out` or `raw`"
            );
            ensure!(
                !outputs.iter().any(|role| matches!(role, Role::Sized { .. } | Role::Vec { .. })),
                "only a function that returns the status type can return an array; give the \
                 pointer the role `raw`"
            );
            return Ok(call);
        }
        if let Some(Role::Sized { of, function, count }) =
            outputs.iter().find(|role| matches!(role, Role::Sized { .. }))
        {
            ensure!(
                outputs.len() == 1,
                "an array whose size comes from another function must be the only output; give \
                 the other outputs the role `in_out` or `raw`"
            );
            return self.sized(*of, function, *count);
        }
        let mut arrays = outputs.into_iter().filter(|role| matches!(role, Role::Vec { .. }));
        let Some(role @ Role::Vec { count, first }) = arrays.next() else {
            return Ok(CallKind::Status);
        };
        ensure!(
            arrays.all(|other| other == role),
            "every parameter with the role `vec` must name the same count"
        );
        let too_small =
            self.view.annotations.status.as_ref().and_then(|status| status.too_small.as_ref());
        Ok(CallKind::Gather {
            count: function.signature.params[*count].name.clone(),
            first: first.as_ref().map_or(Ok(0), |amount| self.amount(amount))?,
            too_small: too_small.map(|name| self.code(name)).transpose()?,
        })
    }

    /// Plans a call that creates a handle. The C function named `cleanup` frees the handle, and
    /// must take only that handle or a pointer to it.
    fn create(&mut self, cleanup: &str) -> Result<CallKind> {
        let params = self.function.signature.params.iter().zip(&self.entry.roles);
        let outputs = params.filter(|(_, role)| role.is_output());
        let outputs = Vec::from_iter(outputs.map(|(param, role)| (&param.ty, role)));
        let [(pointer @ Type::Pointer(_, handle), Role::Out { length: None })] = outputs[..] else {
            bail!("`cleanup` is for a function whose only output is one `out` handle");
        };
        ensure!(
            self.is_address(handle) && self.function.returns_status && self.entry.returns.is_none(),
            "`cleanup` is for a function that returns the status type, and creates a pointer handle"
        );
        let takes = match self.find(cleanup) {
            Some(Item::Function(other)) => &other.signature.params[..],
            _ => &[],
        };
        let by_pointer = match takes {
            [only] if only.ty.same_as(pointer) => true,
            [only] if only.ty.same_as(handle) => false,
            _ => {
                return Err(missing(
                    "function that takes only the created handle and is named",
                    cleanup,
                ));
            }
        };
        self.sources.push(cleanup.to_owned());
        Ok(CallKind::Create { cleanup: cleanup.to_owned(), by_pointer })
    }

    /// Plans a call whose return value is something other than a plain status.
    fn result(&mut self) -> Result<CallKind> {
        let returns = &self.function.signature.returns;
        Ok(match &self.entry.returns {
            None if *returns == Type::Void => CallKind::Void,
            None => CallKind::Value(self.import(returns)),
            Some(ReturnRole::Ready(name)) => CallKind::Ready { pending: self.code(name)? },
            Some(ReturnRole::Text) => {
                let is_text =
                    matches!(returns, Type::Pointer(_, to) if **to == Type::Scalar(Scalar::Char));
                ensure!(
                    is_text,
                    "`return = \"text\"` is for a function that returns a pointer to `c_char`"
                );
                CallKind::Text
            }
            Some(ReturnRole::Count) => {
                let is_signed = self.view.integer(returns).is_some_and(Scalar::is_signed_integer);
                ensure!(
                    is_signed,
                    "`return = \"count\"` is for a function that returns a signed integer"
                );
                CallKind::Transfer { status: self.status_type("count")? }
            }
            Some(ReturnRole::Status) => {
                let os = self.view.target.os();
                let fits = self.view.integer(returns).is_some_and(|integer| integer.size(os) <= 4);
                ensure!(
                    fits,
                    "`return = \"status\"` is for a function that returns a plain integer of up \
                     to 32 bits"
                );
                CallKind::Integer { status: self.status_type("status")? }
            }
        })
    }

    /// The name of the library's status enum. `role` is the `return` value of the `[roles]` entry,
    /// and is used only in the error message.
    fn status_type(&mut self, role: &str) -> Result<String> {
        let status = self.view.annotations.status_type();
        let status = status
            .with_context(|| format!("`return = {role:?}` needs a [status] table; add one"))?;
        self.find(status).ok_or_else(|| missing("enum", status))?;
        self.imports.push(status.to_owned());
        Ok(status.to_owned())
    }

    /// Looks up `name` among the values of the status enum that the function returns.
    fn code(&mut self, name: &str) -> Result<StatusValue> {
        let returns = &self.function.signature.returns;
        let resolved = self.view.resolve(returns).filter(|resolved| resolved.is_status());
        let Some(Item::Enum(status)) = resolved.as_ref().map(|resolved| resolved.item) else {
            bail!(
                "`{name}` is used as a status code, but the function returns `{returns}`, which \
                 is not the enum named under [status]; remove the role that needs `{name}`"
            );
        };
        let Type::Named(ty) = self.import(returns) else {
            bail!("the return type `{returns}` is not a named enum")
        };
        match resolved.filter(|_| status.enumerators.iter().any(|code| code.name == name)) {
            Some(resolved) => Ok(StatusValue { ty, name: resolved.code(name) }),
            None => Err(missing("status", name)),
        }
    }

    /// Plans a call whose output array gets its size from the C function `name`. `name` must take a
    /// pointer to the size and, in order, the wrapped function's parameters that are passed
    /// unchanged.
    fn sized(&mut self, of: Content, name: &str, count: Option<usize>) -> Result<CallKind> {
        let own = &self.function.signature;
        let Some(Item::Function(other)) = self.find(name) else {
            return Err(missing("function", name));
        };
        let plain = own.params.iter().zip(&self.entry.roles);
        let mut plain = plain.filter(|(_, role)| **role == Role::Unchanged).peekable();
        let (mut arguments, mut sizes) = (Vec::new(), Vec::new());
        for param in &other.signature.params {
            let argument = plain.next_if(|(own, _)| own.ty.same_as(&param.ty));
            arguments.push(argument.map(|(own, _)| own.name.clone()));
            sizes.extend(argument.is_none().then_some(&param.ty));
        }
        let wanted = match (count, of) {
            (Some(count), _) => Some(&own.params[count].ty),
            (None, Content::Elements) => None,
            (None, _) => Some(&Type::Scalar(Scalar::Usize)),
        };
        let has_size = matches!(sizes[..], [Type::Pointer(Access::Mut, to)]
            if self.view.integer(to).is_some() && wanted.is_none_or(|wanted| wanted.same_as(to)));
        if !has_size || plain.next().is_some() || other.signature.returns != own.returns {
            return Err(missing(
                "function that takes the same arguments and a pointer to the size, and is named",
                name,
            ));
        }
        self.sources.push(name.to_owned());
        let is_taken = |name: &str| {
            own.params.iter().any(|param| param.name == name) || self.view.item(name).is_some()
        };
        let size = count.map(|at| own.params[at].name.clone());
        let size = size.unwrap_or_else(|| names::unique("size", is_taken));
        Ok(CallKind::Sized { function: name.to_owned(), arguments, size })
    }
}
