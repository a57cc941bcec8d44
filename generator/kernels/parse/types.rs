//! Converts clang's C++ types to the model's, and collects each struct and enum that they reach.

use std::collections::{BTreeMap, HashMap};

use clang::{Entity, EntityKind, TypeKind};
use indexmap::IndexMap;

use super::cursors::{self, Span};
use super::faults::Fault;
use super::files::Files;
use crate::clang::size_limits::SizeLimits;
use crate::clang::skip::{OrSkip, SkipReason, or_skip, skip};
use crate::clang::types::{arithmetic, standard_typedef, unwrap_elaborated};
use crate::kernels::model::{DefinedBy, Definition};
use crate::model::{Access, Item, Record, RecordKind, Scalar, Type};

pub struct Reader<'a, 'tu> {
    pub files: &'a Files,
    pub faults: &'a [Fault],
    pub size_limits: SizeLimits<'tu>,
    /// The typedef whose name a type gets in Rust, keyed by the type's canonical declaration.
    typedefs: HashMap<Entity<'tu>, Entity<'tu>>,
    /// The key in `types` of every declaration seen so far.
    met: HashMap<Entity<'tu>, String>,
    types: IndexMap<String, Definition>,
    /// The types whose members are still to be read. Deferring them lets a struct point to itself.
    pending: Vec<(String, clang::Type<'tu>)>,
    /// The template instances that clang has not laid out, because the source only points to them.
    incomplete: Vec<String>,
}

impl<'a, 'tu> Reader<'a, 'tu> {
    pub fn new(
        files: &'a Files,
        faults: &'a [Fault],
        declarations: &[(Entity<'tu>, Span)],
    ) -> Self {
        let (size_limits, typedefs, met, types, pending, incomplete) = Default::default();
        let mut reader =
            Self { files, faults, size_limits, typedefs, met, types, pending, incomplete };
        declarations.iter().for_each(|(entity, _)| reader.offer(*entity));
        reader
    }

    /// Uses the typedef's name for its type, if the typedef defines that type inline, or is the
    /// user's alias for a template instance.
    fn offer(&mut self, typedef: Entity<'tu>) {
        let is_typedef =
            matches!(typedef.get_kind(), EntityKind::TypedefDecl | EntityKind::TypeAliasDecl);
        let ty = is_typedef.then(|| typedef.get_typedef_underlying_type()).flatten();
        if let Some(named) = ty.and_then(|ty| ty.get_canonical_type().get_declaration()) {
            let is_inside = typedef.get_children().contains(&named);
            let is_users = Span::of(typedef, self.files).is_some();
            let is_at_top = typedef.get_semantic_parent().is_none_or(|it| it.get_type().is_none());
            if is_inside || (named.get_template().is_some() && is_users && is_at_top) {
                self.typedefs.entry(named.get_canonical_entity()).or_insert(typedef);
            }
        }
    }

    /// Returns the types, and the template instances that clang must lay out in another parse.
    pub fn finish(mut self) -> (IndexMap<String, Definition>, Vec<String>) {
        while let Some((key, ty)) = self.pending.pop() {
            let mut definition = self.types[&key].clone();
            let item = match ty.get_kind() {
                TypeKind::Enum => self.enumeration(ty, &mut definition),
                _ => self.record(&key, ty, &mut definition),
            };
            definition.item = item.unwrap_or_else(|SkipReason(reason)| Item::Skipped { reason });
            self.types[&key] = definition;
        }
        (self.types, self.incomplete)
    }

    /// Converts a parameter's type. An array decays to a pointer.
    pub fn parameter(&mut self, ty: clang::Type<'tu>) -> OrSkip<Type> {
        self.size_limits.check(ty)?;
        let canonical = ty.get_canonical_type();
        match (canonical.get_kind(), ty.get_element_type().or(canonical.get_element_type())) {
            (TypeKind::ConstantArray | TypeKind::IncompleteArray, Some(element)) => {
                self.pointer_to(element, canonical.is_const_qualified(), None)
            }
            _ => self.convert(ty, None),
        }
    }

    /// Converts a type. If it contains an unnamed type, `field` gives that type's key and name.
    pub fn convert(&mut self, ty: clang::Type<'tu>, field: Option<(&str, &str)>) -> OrSkip<Type> {
        let (ty, canonical) = (unwrap_elaborated(ty), ty.get_canonical_type());
        match ty.get_kind() {
            TypeKind::Void => Ok(Type::Void),
            TypeKind::Typedef => {
                let typedef = or_skip(ty.get_declaration())?;
                self.offer(typedef);
                let standard = typedef.get_name().and_then(|name| standard_typedef(&name));
                match standard.filter(|it| matches!(it, Scalar::Usize | Scalar::Isize)) {
                    Some(scalar) if canonical.get_sizeof() == Ok(8) => Ok(Type::Scalar(scalar)),
                    _ => self.convert(or_skip(typedef.get_typedef_underlying_type())?, field),
                }
            }
            TypeKind::Record | TypeKind::Enum => self.meet(canonical, field),
            TypeKind::Pointer => self.pointer_to(or_skip(ty.get_pointee_type())?, false, field),
            TypeKind::ConstantArray if ty.get_size() > Some(0) => {
                let element = self.convert(or_skip(ty.get_element_type())?, field)?;
                Ok(Type::Array(Box::new(element), or_skip(ty.get_size())? as u64))
            }
            TypeKind::ConstantArray | TypeKind::IncompleteArray => skip("its array has no length"),
            TypeKind::Int128 => Ok(self.wide("__int128", "i128")),
            TypeKind::UInt128 => Ok(self.wide("unsigned __int128", "u128")),
            TypeKind::LValueReference | TypeKind::RValueReference => {
                skip("a reference would point into the host's memory; pass a value or a pointer")
            }
            TypeKind::FunctionPrototype => skip("a pointer to a function is not supported"),
            kind => match arithmetic(kind) {
                Some(scalar) => Ok(Type::Scalar(fixed(scalar))),
                None if ty != canonical => self.convert(canonical, field),
                None => skip(format!("Rust has no `{}`", self.spelling(canonical))),
            },
        }
    }

    fn pointer_to(
        &mut self,
        pointee: clang::Type<'tu>,
        is_const: bool,
        field: Option<(&str, &str)>,
    ) -> OrSkip<Type> {
        let is_const = is_const || pointee.get_canonical_type().is_const_qualified();
        let access = if is_const { Access::Const } else { Access::Mut };
        Ok(Type::Pointer(access, Box::new(self.convert(pointee, field)?)))
    }

    /// The type's name in valid C++, without clang's `(anonymous namespace)::`.
    pub fn spelling(&self, ty: clang::Type) -> String {
        ty.get_display_name().replace("(anonymous namespace)::", "")
    }

    fn meet(&mut self, ty: clang::Type<'tu>, field: Option<(&str, &str)>) -> OrSkip<Type> {
        let declaration = or_skip(ty.get_declaration())?;
        let canonical = declaration.get_canonical_entity();
        if let Some(key) = self.met.get(&canonical) {
            return Ok(Type::named(key));
        }
        let ty = or_skip(declaration.get_type())?.get_canonical_type();
        let (spelling, typedef) = (self.spelling(ty), self.typedefs.get(&canonical).copied());
        let span = Span::of(declaration.get_template().unwrap_or(declaration), self.files);
        let rust = cursors::marks(declaration).into_iter();
        let rust = rust.filter_map(|mark| Some(mark.strip_prefix("rust ")?.to_owned())).next();
        let (key, name, origin) =
            if ["(unnamed", "(anonymous"].iter().any(|it| spelling.contains(it)) {
                let (key, name) = field.ok_or(SkipReason("its type has no name".into()))?;
                (key.to_owned(), name.to_owned(), DefinedBy::Nameless)
            } else {
                let alias = typedef.and_then(|it| Some(cursors::qualified(it, &it.get_name()?)));
                let name = cursors::flattened(alias.as_ref().unwrap_or(&spelling));
                let origin = if span.is_some() { DefinedBy::User } else { DefinedBy::Toolkit };
                (spelling, name, rust.map_or(origin, DefinedBy::Rust))
            };
        if declaration.get_template().is_some() && ty.get_sizeof().is_err() {
            self.incomplete.push(key.clone());
        }
        let spans = typedef.and_then(|it| Span::of(it, self.files)).into_iter().chain(span);
        let comment = spans.filter_map(|span| self.files.comment(&span)).next();
        let comments = BTreeMap::from_iter(comment.map(|text| (String::new(), text)));
        self.types.insert(key.clone(), Definition { comments, ..definition(name, origin) });
        self.met.insert(canonical, key.clone());
        self.pending.push((key.clone(), ty));
        Ok(Type::Named(key))
    }

    fn wide(&mut self, key: &str, rust: &str) -> Type {
        let (kind, fields) = (RecordKind::Struct, Vec::new());
        let item = Item::Record(Record { kind, tag: None, size: 16, align: 16, fields });
        let blank = definition(rust.to_owned(), DefinedBy::Rust(rust.to_owned()));
        self.types.insert(key.to_owned(), Definition { item, ..blank });
        Type::named(key)
    }
}

fn definition(name: String, origin: DefinedBy) -> Definition {
    let item = Item::Opaque { tag: String::new() };
    let (underlying, private, is_decomposable, has_mutable_field, comments) = Default::default();
    Definition {
        name,
        item,
        origin,
        underlying,
        private,
        is_decomposable,
        has_mutable_field,
        comments,
    }
}

/// `long` is taken to have 64 bits. Where it has 32, the static assertions in the output fail.
pub fn fixed(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Long => Scalar::I64,
        Scalar::ULong => Scalar::U64,
        other => other.canonical(),
    }
}
