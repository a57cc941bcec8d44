//! Structs and unions, with the layout that clang gives them.

use clang::{Entity, EntityKind};

use super::names;
use super::reader::{Bound, Reader, unbound};
use super::types::{Site, known};
use crate::model::{Bits, Field, Item, Record, RecordKind};

impl<'tu> Reader<'_, 'tu> {
    pub fn record(&mut self, name: &str, entity: Entity<'tu>) -> Bound<Item> {
        let tag = names::tag(entity);
        if !entity.is_definition() {
            return Ok(Item::Opaque { tag: known(tag)? });
        }
        let ty = known(entity.get_type())?;
        let align = known(ty.get_alignof().ok())?;
        let typedef = self.names.typedef_of(entity).and_then(|typedef| typedef.get_type());
        if typedef.is_some_and(|typedef| typedef.get_alignof() != Ok(align)) {
            return unbound("its typedef has another alignment");
        }

        let mut fields = Vec::new();
        for field in known(ty.get_fields())? {
            let field = self.field(name, field, &fields)?;
            fields.extend(field);
        }
        self.nested_declarations(entity);
        let kind = if entity.get_kind() == EntityKind::UnionDecl {
            RecordKind::Union
        } else {
            RecordKind::Struct
        };
        let size = known(ty.get_sizeof().ok())? as u64;
        Ok(Item::Record(Record { kind, tag, size, align: align as u64, fields }))
    }

    /// `None` for a nameless bit-field, which is only padding.
    fn field(
        &mut self,
        parent: &str,
        field: Entity<'tu>,
        earlier: &[Field],
    ) -> Bound<Option<Field>> {
        // Newer libclangs describe an anonymous member in place of giving it no name.
        let written = field.get_name().filter(|name| !name.contains([' ', '(']));
        let width = field.get_bit_field_width();
        if written.is_none() && width.is_some() {
            return Ok(None);
        }
        let anonymous = written.is_none();
        let name = written.unwrap_or_else(|| {
            match earlier.iter().filter(|field| field.anonymous).count() {
                0 => "anon".to_owned(),
                count => format!("anon{}", count + 1),
            }
        });
        if earlier.iter().any(|field| field.name == name) {
            return unbound(format!(
                "its field `{name}` clashes with the name of an anonymous member"
            ));
        }
        let ty =
            self.convert(known(field.get_type())?, Site::new(field, &format!("{parent}_{name}")))?;
        let bit = known(field.get_offset_of_field().ok())? as u64;
        let bits = width.map(|width| Bits { shift: (bit % 8) as u8, width: width as u8 });
        self.document(&format!("{parent}.{name}"), field);
        Ok(Some(Field { name, anonymous, ty, offset: bit / 8, bits }))
    }

    /// In C, a type declared inside a struct belongs to the file, whether or not a field uses it.
    fn nested_declarations(&mut self, record: Entity<'tu>) {
        use EntityKind::{EnumDecl, StructDecl, UnionDecl};
        for child in record.get_children() {
            let is_type = matches!(child.get_kind(), EnumDecl | StructDecl | UnionDecl)
                && child.is_definition();
            if is_type && !self.met.contains_key(&child.get_canonical_entity()) {
                match self.names.of(child) {
                    Some(name) => drop(self.meet(child, name)),
                    None if child.get_kind() == EnumDecl => self.nameless_enum(child),
                    None => {}
                }
            }
        }
    }
}
