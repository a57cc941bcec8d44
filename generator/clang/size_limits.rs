//! Skips types that are nested too deeply, or have too many members, for clang and rustc.
//!
//! libclang visits every nested field to compute one offset, and so does rustc to pass or to zero a
//! value. A chain of thirty structs, each containing the previous one twice, would take hours.

use clang::{Entity, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::skip::{OrSkip, skip};
use super::types::unwrap_elaborated;

/// rustc's recursion limit is 128, which leaves some levels for the user's wrapper types.
const MAX_DEPTH: usize = 100;
const MAX_PARTS: usize = 100_000;

#[derive(Clone, Copy)]
struct Complexity {
    depth: usize,
    parts: usize,
}

/// Caches the measurements of each typedef and record.
#[derive(Default)]
pub struct SizeLimits<'tu>(FxHashMap<(Entity<'tu>, Containment), Complexity>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Containment {
    ByValue,
    /// Behind a pointer a record's fields do not count, but a typedef is still expanded.
    ByPointer,
}

impl<'tu> SizeLimits<'tu> {
    pub fn check(&mut self, ty: Type<'tu>) -> OrSkip<()> {
        match self.measure(ty, Containment::ByValue) {
            Complexity { depth, .. } if depth > MAX_DEPTH => {
                skip(format!("it holds types more than {MAX_DEPTH} deep"))
            }
            Complexity { parts, .. } if parts > MAX_PARTS => {
                skip(format!("it has more than {MAX_PARTS} parts, with those of its members"))
            }
            _ => Ok(()),
        }
    }

    fn measure(&mut self, ty: Type<'tu>, containment: Containment) -> Complexity {
        let ty = unwrap_elaborated(ty);
        let is_named = matches!(ty.get_kind(), TypeKind::Typedef | TypeKind::Record);
        let key = if is_named { ty.get_declaration().zip(Some(containment)) } else { None };
        if let Some(known) = key.and_then(|key| self.0.get(&key)) {
            return *known;
        }
        let underlying = key.and_then(|(declaration, _)| declaration.get_typedef_underlying_type());
        let complexity = match underlying {
            Some(underlying) => self.measure(underlying, containment),
            None => self.measure_members(ty, containment),
        };
        self.0.extend(key.map(|key| (key, complexity)));
        complexity
    }

    fn measure_members(&mut self, ty: Type<'tu>, containment: Containment) -> Complexity {
        let (inner, containment): (Vec<Type>, _) = match ty.get_kind() {
            TypeKind::Record if containment == Containment::ByValue => (
                ty.get_fields().iter().flatten().filter_map(Entity::get_type).collect(),
                containment,
            ),
            TypeKind::Pointer => (Vec::from_iter(ty.get_pointee_type()), Containment::ByPointer),
            TypeKind::FunctionPrototype | TypeKind::FunctionNoPrototype => {
                let params = ty.get_argument_types().into_iter().flatten();
                (params.chain(ty.get_result_type()).collect(), Containment::ByPointer)
            }
            TypeKind::Unexposed if ty != ty.get_canonical_type() => {
                return self.measure(ty.get_canonical_type(), containment);
            }
            _ => (Vec::from_iter(ty.get_element_type()), containment),
        };
        inner.into_iter().fold(Complexity { depth: 0, parts: 1 }, |sum, inner| {
            let Complexity { depth, parts } = self.measure(inner, containment);
            Complexity { depth: sum.depth.max(depth + 1), parts: sum.parts.saturating_add(parts) }
        })
    }
}
