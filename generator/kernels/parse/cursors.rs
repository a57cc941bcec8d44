//! Helpers that query clang's cursors and their source ranges.

use clang::{Entity, EntityKind, TranslationUnit};

use super::files::Files;
pub use super::text::{At, Span, words};

impl Span {
    /// `None` outside the user's files. A declaration that a macro makes spans the whole macro call.
    pub fn of(entity: Entity, files: &Files) -> Option<Self> {
        let range = entity.get_range()?;
        let (start, end) = (files.locate(range.get_start())?, files.locate_end(range.get_end())?);
        let mut span = Self { file: start.file, range: start.offset..end.offset.max(start.offset) };
        // `extern "C"` without braces belongs to its declaration.
        let parent = entity.get_lexical_parent().filter(|parent| is_linkage(*parent));
        if let Some(outer) = parent.and_then(|parent| Self::of(parent, files))
            && outer.file == span.file
            && outer.range.end == span.range.end
        {
            span = outer;
        }
        (start.file == end.file).then_some(span)
    }

    pub fn start(&self) -> At {
        At { file: self.file, offset: self.range.start }
    }

    pub fn end(&self) -> At {
        At { file: self.file, offset: self.range.end }
    }

    pub fn holds(&self, at: At) -> bool {
        at.file == self.file && (self.range.contains(&at.offset) || self.range.start == at.offset)
    }
}

/// The declarations at namespace scope in the user's files, in order.
pub fn declarations<'tu>(unit: &'tu TranslationUnit, files: &Files) -> Vec<(Entity<'tu>, Span)> {
    let (mut found, mut queue) = (Vec::new(), vec![unit.get_entity()]);
    while let Some(entity) = queue.pop() {
        if entity.get_kind() == EntityKind::Namespace
            || is_linkage(entity)
            || entity == unit.get_entity()
        {
            let children = entity.get_children().into_iter().rev();
            let is_users =
                |it: &Entity| it.get_location().and_then(|at| files.locate(at)).is_some();
            queue.extend(children.filter(|it| it.is_declaration() && is_users(it)));
        } else {
            found.extend(Span::of(entity, files).map(|span| (entity, span)));
        }
    }
    found
}

/// Older versions of libclang have no kind for `extern "C"`.
fn is_linkage(entity: Entity) -> bool {
    matches!(entity.get_kind(), EntityKind::LinkageSpec | EntityKind::UnexposedDecl)
}

pub fn is_function(entity: Entity) -> bool {
    use EntityKind::*;
    matches!(
        entity.get_kind(),
        FunctionDecl | FunctionTemplate | Method | Constructor | Destructor | ConversionFunction
    )
}

/// The declaration itself if it is a function, and otherwise its methods.
pub fn functions(entity: Entity) -> Vec<Entity> {
    match is_function(entity) {
        true => vec![entity],
        false => {
            let members = entity.get_children().into_iter().filter(Entity::is_declaration);
            members.flat_map(functions).collect()
        }
    }
}

/// The `annotate` attributes that the macros of `marks.h` put on the declaration. For example,
/// `__global__` gives `kernel`, and `__device__` gives `device`.
pub fn marks(entity: Entity) -> Vec<String> {
    let attributes = entity.get_children().into_iter();
    let annotations = attributes.filter(|it| it.get_kind() == EntityKind::AnnotateAttr);
    annotations.filter_map(|it| Some(it.get_name()?.strip_prefix("ctk ")?.to_owned())).collect()
}

pub fn has_mark(entity: Entity, mark: &str) -> bool {
    marks(entity).iter().any(|it| it == mark)
}

pub fn is_kernel(entity: Entity) -> bool {
    is_function(entity)
        && [entity].into_iter().chain(entity.get_template()).any(|it| has_mark(it, "kernel"))
}

pub fn is_for_device(entity: Entity) -> bool {
    is_kernel(entity) || has_mark(entity, "device")
}

/// The name in the source, if there is one. For an unnamed entity, newer versions of libclang
/// return a description such as `(unnamed struct at ...)`.
pub fn name(entity: Entity) -> Option<String> {
    entity.get_name().filter(|name| !name.contains(['(', ' ']))
}

/// The name `own`, qualified with the namespaces and classes around the entity.
pub fn qualified(entity: Entity, own: &str) -> String {
    let parents = std::iter::successors(entity.get_semantic_parent(), Entity::get_semantic_parent);
    let scopes = parents.filter(Entity::is_declaration).filter_map(name);
    scopes.fold(own.to_owned(), |path, scope| format!("{scope}::{path}"))
}

/// Turns a C++ name into an identifier: `ns::sum<float, 256>` gives `ns_sum_float_256`.
pub fn flattened(name: &str) -> String {
    let name = name.replace('*', " ptr").replace('-', "minus ");
    Vec::from_iter(words(&name).map(|(_, word)| word)).join("_")
}
