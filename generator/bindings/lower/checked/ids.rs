//! Finds the arguments of a `checked` wrapper that contain a constant listed under `[ids]` in the
//! annotations. Library versions give such constants different numbers.

use super::plan::CheckedPlanner;
use crate::bindings::lower::{CheckedParam, Form, IdCheck, ParamKind};

impl CheckedPlanner<'_> {
    pub fn id_checks(&self, params: &[CheckedParam]) -> Vec<IdCheck> {
        let mut checks = Vec::new();
        for ids in &self.function.symbol.ids {
            for carrier in &ids.carriers {
                let param = &params[carrier.param];
                let (is_slice, optional) = match &param.kind {
                    ParamKind::Slice { optional, .. } => (true, *optional),
                    ParamKind::Reference { to, optional, .. } => (to.length.is_some(), *optional),
                    ParamKind::Value(_) if carrier.form == Form::Value => (false, false),
                    _ => continue,
                };
                checks.push(IdCheck {
                    pattern: ids.pattern.clone(),
                    param: param.name.clone(),
                    is_slice,
                    optional,
                    field: carrier.field.clone(),
                });
            }
        }
        checks
    }
}
