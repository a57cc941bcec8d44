//! Reads structs, unions, classes and enums, with the layout that clang gives them.

use clang::{Accessibility, Entity, EntityKind};

use super::cursors::{self, Span};
use super::types::{Reader, fixed};
use crate::clang::skip::{OrSkip, SkipReason, or_skip, skip};
use crate::clang::types::arithmetic;
use crate::kernels::model::Definition;
use crate::model::{Enum, Enumerator, Field, Item, Record, RecordKind};

impl<'tu> Reader<'_, 'tu> {
    pub fn record(
        &mut self,
        key: &str,
        ty: clang::Type<'tu>,
        into: &mut Definition,
    ) -> OrSkip<Item> {
        let entity = or_skip(ty.get_declaration())?;
        if entity.get_definition().is_none() && entity.get_template().is_none() {
            return Ok(Item::Opaque { tag: key.to_owned() });
        }
        let (Ok(size), Ok(align)) = (ty.get_sizeof(), ty.get_alignof()) else {
            return skip("clang cannot compute its layout");
        };
        self.size_limits.check(ty)?;
        let declared = fields(ty)?;
        into.has_mutable_field = declared.iter().any(Entity::is_mutable);
        let mut fields: Vec<Field> = Vec::new();
        for field in &declared {
            let written = cursors::name(*field);
            let count = fields.iter().filter(|it| it.anonymous).count() + 1;
            let invented = if count == 1 { "anon".to_owned() } else { format!("anon{count}") };
            let (anonymous, name) = (written.is_none(), written.unwrap_or(invented));
            if field.is_bit_field() {
                return skip("it has bit-fields, whose offsets the CUDA compiler cannot assert");
            }
            if fields.iter().any(|it| it.name == name) {
                return skip(format!("it has two fields called `{name}`"));
            }
            let nameless = (format!("{key}::{name}"), format!("{}_{name}", into.name));
            let ty = self
                .convert(or_skip(field.get_type())?, Some((&nameless.0, &nameless.1)))
                .map_err(|SkipReason(reason)| SkipReason(format!("`{name}`: {reason}")))?;
            if field.get_accessibility().is_some_and(|it| it != Accessibility::Public)
                || (field.get_semantic_parent() != Some(entity) && has_private_base(entity))
            {
                into.private.push(name.clone());
            }
            self.document(&name, *field, into);
            let offset = or_skip(field.get_offset_of_field().ok())? as u64 / 8;
            fields.push(Field { name, anonymous, ty, offset, bits: None });
        }
        let is_union = entity.get_kind() == EntityKind::UnionDecl;
        into.is_decomposable = !is_union
            && into.private.is_empty()
            && fields.iter().all(|it| !it.anonymous)
            && declared.iter().all(|it| it.get_semantic_parent() == Some(entity));
        let kind = if is_union { RecordKind::Union } else { RecordKind::Struct };
        Ok(Item::Record(Record { kind, tag: None, size: size as u64, align: align as u64, fields }))
    }

    pub fn enumeration(&mut self, ty: clang::Type<'tu>, into: &mut Definition) -> OrSkip<Item> {
        let entity = or_skip(ty.get_declaration())?;
        let underlying = or_skip(entity.get_enum_underlying_type())?.get_canonical_type();
        let scalar = arithmetic(underlying.get_kind()).map(fixed);
        into.underlying =
            Some(scalar.ok_or(SkipReason("its underlying type is unsupported".into()))?);
        let mut enumerators = Vec::new();
        for (child, name, value) in values(entity) {
            self.document(&name, child, into);
            enumerators.push(Enumerator { name, value, fingerprint: None });
        }
        let size = or_skip(ty.get_sizeof().ok())? as u64;
        Ok(Item::Enum(Enum { tag: None, size, enumerators }))
    }

    fn document(&self, name: &str, member: Entity, into: &mut Definition) {
        let comment = Span::of(member, self.files).and_then(|span| self.files.comment(&span));
        into.comments.extend(comment.map(|text| (name.to_owned(), text)));
    }
}

/// An enum's enumerators, with their names and values.
pub fn values(entity: Entity) -> Vec<(Entity, String, i128)> {
    let underlying = entity.get_enum_underlying_type().map(|ty| ty.get_canonical_type());
    let is_signed = underlying.is_some_and(|ty| ty.is_signed_integer());
    let mut values = Vec::new();
    for child in entity.get_children() {
        if let (Some(name), Some((signed, unsigned))) =
            (child.get_name(), child.get_enum_constant_value())
        {
            values.push((child, name, if is_signed { signed.into() } else { unsigned.into() }));
        }
    }
    values
}

/// The record's fields, with inherited fields first. libclang does not report the offset of a base
/// class, so at most one base class may have fields.
fn fields(ty: clang::Type) -> OrSkip<Vec<Entity>> {
    let entity = or_skip(ty.get_declaration())?;
    let members = members(entity);
    let is_virtual = |it: &Entity| match it.get_kind() {
        EntityKind::BaseSpecifier => it.is_virtual_base(),
        _ => cursors::is_function(*it) && it.is_virtual_method(),
    };
    if members.iter().any(is_virtual) {
        return skip("it has virtual members");
    }
    let own = ty.get_fields().unwrap_or_default();
    let starts_with_own = own.first().is_some_and(|it| it.get_offset_of_field() == Ok(0));
    let bases = members.iter().filter(|it| it.get_kind() == EntityKind::BaseSpecifier);
    let mut inherited = Vec::new();
    for base in bases.filter(|_| !starts_with_own) {
        let base = or_skip(base.get_type())?.get_canonical_type();
        if base.get_kind() != clang::TypeKind::Record {
            return skip("its base class depends on a template argument");
        }
        match fields(base)? {
            more if more.is_empty() => {}
            more if inherited.is_empty() => inherited = more,
            _ => return skip("it has fields from several base classes"),
        }
    }
    Ok([inherited, own].concat())
}

/// libclang shows no members of a template's instance, so the template's members are used.
fn members(entity: Entity) -> Vec<Entity> {
    let own = entity.get_children();
    let template = entity.get_template().and_then(|it| it.get_definition());
    let is_implicit =
        !own.iter().any(|it| it.is_declaration() || it.get_kind() == EntityKind::BaseSpecifier);
    template.filter(|_| is_implicit).map_or(own, |it| it.get_children())
}

fn has_private_base(entity: Entity) -> bool {
    let mut bases =
        members(entity).into_iter().filter(|it| it.get_kind() == EntityKind::BaseSpecifier);
    bases.any(|it| it.get_accessibility() != Some(Accessibility::Public))
}
