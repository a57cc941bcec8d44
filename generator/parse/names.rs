//! Decides what each struct, union and enum is called: by its first typedef, else by its tag.

use std::collections::{HashMap, HashSet};

use clang::{Entity, EntityKind, TypeKind};

use super::types::unwrap_elaborated;

#[derive(Default)]
pub struct Names<'tu> {
    /// The typedef that names a type, by the type's canonical declaration.
    typedefs: HashMap<Entity<'tu>, Entity<'tu>>,
    /// The typedef that names the pointer to an undefined struct.
    handles: HashMap<Entity<'tu>, Entity<'tu>>,
    /// C keeps tags apart from all other names, and the model does not.
    ordinary: HashSet<String>,
}

pub fn is_internal(name: &str) -> bool {
    name.starts_with("__")
}

/// The tag as written. For a nameless type, newer libclangs make one up.
pub fn tag(declaration: Entity) -> Option<String> {
    let name = declaration.get_name().filter(|name| !name.contains([' ', '(']))?;
    // One named only by a typedef reports that name, but its type is then spelled without keyword.
    let spelling = declaration.get_type()?.get_canonical_type().get_display_name();
    spelling.contains(' ').then_some(name)
}

/// The declaration of the struct that `pointer` points to, if the headers never define it.
pub fn undefined_pointee<'tu>(pointer: clang::Type<'tu>) -> Option<Entity<'tu>> {
    let pointee = pointer.get_pointee_type()?.get_canonical_type();
    let declaration =
        pointee.get_declaration().filter(|_| pointee.get_kind() == TypeKind::Record)?;
    declaration.get_definition().is_none().then(|| declaration.get_canonical_entity())
}

impl<'tu> Names<'tu> {
    pub fn new(declarations: &[Entity<'tu>]) -> Self {
        let mut names = Self::default();
        for &entity in declarations {
            let kind = entity.get_kind();
            if matches!(
                kind,
                EntityKind::TypedefDecl | EntityKind::FunctionDecl | EntityKind::VarDecl
            ) {
                names.ordinary.extend(entity.get_name());
            }
            if kind == EntityKind::TypedefDecl {
                names.offer(entity);
            }
        }
        names
    }

    fn offer(&mut self, typedef: Entity<'tu>) -> Option<()> {
        let ty = unwrap_elaborated(typedef.get_typedef_underlying_type()?);
        let (chosen, declaration) = match ty.get_kind() {
            TypeKind::Record | TypeKind::Enum => {
                (&mut self.typedefs, ty.get_declaration()?.get_canonical_entity())
            }
            TypeKind::Pointer => (&mut self.handles, undefined_pointee(ty)?),
            _ => return None,
        };
        let holder = chosen.entry(declaration).or_insert(typedef);
        if drawbacks(typedef) < drawbacks(*holder) {
            *holder = typedef;
        }
        Some(())
    }

    pub fn typedef_of(&self, declaration: Entity<'tu>) -> Option<Entity<'tu>> {
        self.typedefs.get(&declaration.get_canonical_entity()).copied()
    }

    pub fn handle_of(&self, declaration: Entity<'tu>) -> Option<Entity<'tu>> {
        self.handles.get(&declaration.get_canonical_entity()).copied()
    }

    pub fn of(&self, declaration: Entity<'tu>) -> Option<String> {
        match self.typedef_of(declaration) {
            Some(typedef) => typedef.get_name(),
            None => tag(declaration)
                .map(|tag| if self.ordinary.contains(&tag) { tag + "_tag" } else { tag }),
        }
    }
}

/// An internal name, or one for a pointer to `const`, yields to a later typedef.
fn drawbacks(typedef: Entity) -> (bool, bool) {
    let pointee = typedef.get_typedef_underlying_type().and_then(|ty| ty.get_pointee_type());
    (
        typedef.get_name().is_some_and(|name| is_internal(&name)),
        pointee.is_some_and(|ty| ty.is_const_qualified()),
    )
}
