//! Decides what each struct, union and enum is called: by its first typedef, else by its tag.

use clang::{Entity, EntityKind, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::clang::types::unwrap_elaborated;

/// The reason recorded for skipping a name that starts with two underscores.
pub const INTERNAL: &str = "internal name";

#[derive(Default)]
pub struct TypeNames<'tu> {
    /// The typedef that gives each type its name, keyed by the type's canonical declaration.
    typedefs: FxHashMap<Entity<'tu>, Entity<'tu>>,
    /// The typedef that names the pointer to an undefined struct.
    handles: FxHashMap<Entity<'tu>, Entity<'tu>>,
    /// The identifiers that are not tags. C gives tags a separate namespace and the model does not,
    /// so a tag can clash with these.
    ordinary: FxHashSet<String>,
    /// The type that each tag names at file scope. A parameter list can declare a different type
    /// with the same tag.
    tags: FxHashMap<String, Entity<'tu>>,
    macros: FxHashSet<String>,
    /// The names that codegen made up for unnamed or clashing types.
    invented: FxHashSet<String>,
}

pub fn is_internal(name: &str) -> bool {
    name.starts_with("__")
}

/// The name of a field or a type, or `None` if it is anonymous. Newer versions of libclang return a
/// description as the name of such a declaration.
pub fn written_name(declaration: &Entity) -> Option<String> {
    declaration.get_name().filter(|name| !name.contains([' ', '(']))
}

/// The type's C tag, such as `Foo` in `struct Foo`. `None` for an unnamed type, even though newer
/// versions of libclang make up a tag for it.
pub fn tag(declaration: Entity) -> Option<String> {
    let name = written_name(&declaration)?;
    // For `typedef struct { .. } Foo`, libclang reports `Foo` as the tag, but prints the type
    // without `struct`, `union` or `enum`.
    let printed = declaration.get_type()?.get_canonical_type().get_display_name();
    printed.contains(' ').then_some(name)
}

/// The declaration of the struct that `pointer` points to, if the headers never define it.
pub fn undefined_pointee<'tu>(pointer: clang::Type<'tu>) -> Option<Entity<'tu>> {
    let pointee = pointer.get_pointee_type()?.get_canonical_type();
    let declaration =
        pointee.get_declaration().filter(|_| pointee.get_kind() == TypeKind::Record)?;
    declaration.get_definition().is_none().then(|| declaration.get_canonical_entity())
}

impl<'tu> TypeNames<'tu> {
    pub fn new<'m>(declarations: &[Entity<'tu>], macros: impl Iterator<Item = &'m String>) -> Self {
        use EntityKind::*;
        let mut names = Self { macros: macros.cloned().collect(), ..Self::default() };
        let mut types = Vec::new();
        for &entity in declarations {
            match entity.get_kind() {
                TypedefDecl => {
                    names.ordinary.extend(entity.get_name());
                    names.consider_typedef(entity);
                }
                FunctionDecl | VarDecl => names.ordinary.extend(entity.get_name()),
                _ => types.push(entity),
            }
        }
        let mut seen = FxHashSet::default();
        while let Some(entity) = types.pop() {
            let kind = entity.get_kind();
            if !matches!(kind, StructDecl | UnionDecl | EnumDecl) || !seen.insert(entity) {
                continue;
            }
            let tag = tag(entity);
            if kind != EnumDecl {
                types.extend(entity.get_children());
            } else if tag.is_none() && names.typedef_of(entity).is_none() {
                names.ordinary.extend(entity.get_children().iter().filter_map(Entity::get_name));
            }
            names.tags.extend(tag.map(|tag| (tag, entity.get_canonical_entity())));
        }
        names
    }

    /// Assigns the type a name. Unless a header gave it the name `wanted`, underscores are appended
    /// until the name is unique.
    pub fn assign(&mut self, declaration: Entity<'tu>, mut wanted: String) -> String {
        let declaration = declaration.get_canonical_entity();
        let is_written = declaration.get_kind() == EntityKind::TypedefDecl
            || self.typedef_of(declaration).is_some()
            || self.tags.get(&wanted) == Some(&declaration) && !self.ordinary.contains(&wanted);
        if is_written {
            return wanted;
        }
        // The tag of a type that is named after its typedef may be reused.
        let is_tag = |name: &String| {
            self.tags.get(name).is_some_and(|declaration| self.typedef_of(*declaration).is_none())
        };
        let used = [&self.ordinary, &self.macros, &self.invented];
        while used.iter().any(|names| names.contains(&wanted)) || is_tag(&wanted) {
            wanted.push('_');
        }
        self.invented.insert(wanted.clone());
        wanted
    }

    fn consider_typedef(&mut self, typedef: Entity<'tu>) -> Option<()> {
        let ty = unwrap_elaborated(typedef.get_typedef_underlying_type()?);
        let (chosen, declaration) = match ty.get_kind() {
            TypeKind::Record | TypeKind::Enum => {
                (&mut self.typedefs, ty.get_declaration()?.get_canonical_entity())
            }
            TypeKind::Pointer => (&mut self.handles, undefined_pointee(ty)?),
            _ => return None,
        };
        let best = chosen.entry(declaration).or_insert(typedef);
        if drawbacks(typedef) < drawbacks(*best) {
            *best = typedef;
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

/// Ranks the typedefs that could name one type; the lowest is chosen. A name that starts with `__`,
/// or a pointer to `const`, ranks higher than any other typedef.
fn drawbacks(typedef: Entity) -> (bool, bool) {
    let pointee = typedef.get_typedef_underlying_type().and_then(|ty| ty.get_pointee_type());
    (
        typedef.get_name().is_some_and(|name| is_internal(&name)),
        pointee.is_some_and(|ty| ty.is_const_qualified()),
    )
}
