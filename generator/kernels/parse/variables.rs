//! Reads the `__device__`, `__constant__` and `__managed__` variables that the host may read and set.

use clang::{Entity, EntityKind, Linkage};
use indexmap::IndexMap;

use super::cursors::{self, Span};
use super::types::Reader;
use crate::clang::skip::SkipReason;
use crate::kernels::model::{Declaration, Kind, Registered, Signature};

impl<'tu> Reader<'_, 'tu> {
    pub fn variables(
        &mut self,
        registered: &[Registered],
        entities: &[(Entity<'tu>, Span)],
    ) -> Vec<Declaration> {
        let mut declared: IndexMap<Entity, Vec<&(Entity, Span)>> = IndexMap::new();
        for declaration in entities.iter().filter(|(entity, _)| is_settable(*entity)) {
            declared.entry(declaration.0.get_canonical_entity()).or_default().push(declaration);
        }
        let variables = declared.values().filter_map(|all| {
            // Only the last declaration may have an array's length.
            let (variable, spans) =
                (all.last()?.0, Vec::from_iter(all.iter().map(|it| it.1.clone())));
            let (own, ty) = (variable.get_name()?, variable.get_type()?);
            let path = cursors::qualified(variable, &own);
            let is_static = variable.get_linkage() != Some(Linkage::External);
            // A `static` variable in a namespace has a hash in its symbol, which cannot be predicted.
            let symbol = if path == own && is_static {
                Some(own)
            } else {
                variable.get_mangled_name().filter(|_| !is_static)
            };
            let compiled =
                registered.iter().find(|it| it.kind == Kind::Variable && it.expression == path);
            let name = cursors::flattened(&path);
            let result = self
                .check_valid(variable, &spans)
                .and_then(|()| self.convert(ty, None).map_err(|SkipReason(reason)| reason));
            Some(Declaration {
                kind: Kind::Variable,
                name,
                overload: path.clone(),
                expression: path.clone(),
                path,
                template: None,
                is_requested: false,
                symbols: Vec::from_iter(symbol),
                compiled_symbol: compiled.map(|it| it.symbol.clone()),
                is_internal: is_static,
                signature: result.map(|result| Signature { params: Vec::new(), result }),
                comment: spans.iter().find_map(|span| self.files.comment(span)),
                place: self.files.place(spans[0].start()),
                times_declared: all.len(),
            })
        });
        variables.collect()
    }
}

/// The compiler may copy a `const` variable's value into the code, so setting it would do nothing.
fn is_settable(entity: Entity) -> bool {
    let mut types =
        std::iter::successors(entity.get_type(), |ty| ty.get_canonical_type().get_element_type());
    entity.get_kind() == EntityKind::VarDecl
        && cursors::has_mark(entity, "device")
        && !cursors::has_mark(entity, "shared")
        && !types.any(|ty| ty.get_canonical_type().is_const_qualified())
}
