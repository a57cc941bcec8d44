//! Reads structs and unions, with the layout that clang gives them.

use std::collections::HashSet;

use clang::{Entity, EntityKind, PrintingPolicyFlag};

use super::by_value::PassingDetails;
use super::names::written_name;
use super::reader::HeaderReader;
use super::types::TypeSite;
use super::unit::BYTE_ORDER;
use super::{hidden_names, names};
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::model::{Bits, Field, Item, Os, Record, RecordKind};

/// libclang's time to lay out a record is quadratic in the number of fields.
const MAX_FIELDS: usize = 10_000;

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn record(&mut self, name: &str, entity: Entity<'tu>) -> OrSkip<Item> {
        if !entity.is_definition() {
            return Ok(Item::Opaque { tag: or_skip(names::tag(entity))? });
        }
        let record = self.definition(name, entity);
        self.nested_declarations(entity);
        record.map(Item::Record)
    }

    fn definition(&mut self, name: &str, entity: Entity<'tu>) -> OrSkip<Record> {
        let ty = or_skip(entity.get_type())?;
        self.size_limits.check(ty)?;
        let align = or_skip(ty.get_alignof().ok())?;
        let typedef = self.names.typedef_of(entity).and_then(|typedef| typedef.get_type());
        if typedef.is_some_and(|typedef| typedef.get_alignof() != Ok(align)) {
            return skip("its typedef has another alignment");
        }
        let attributes = attributes(entity);
        if attributes.contains(BYTE_ORDER) {
            return skip("it has a byte order of its own");
        }
        let declared = or_skip(ty.get_fields())?;
        if declared.len() > MAX_FIELDS {
            return skip(format!("it has more than {MAX_FIELDS} fields"));
        }
        let is_nested = entity.get_lexical_parent().is_some_and(|it| it.is_declaration());
        if (is_nested || declared.iter().any(|it| written_name(it).is_none()))
            && hidden_names::names_a_member(entity)
        {
            return skip("this libclang mistakes a name in it for a member; install libclang 22");
        }
        let is_ms_struct_on_linux =
            attributes.contains("ms_struct") && self.job.target.os() == Os::Linux;
        if is_ms_struct_on_linux && declared.iter().any(Entity::is_bit_field) {
            return skip("C compilers disagree on the bit-fields of an `ms_struct`");
        }

        let mut passing = PassingDetails {
            unnamed_bits: Vec::new(),
            aligns_a_member: declared.iter().any(is_aligned),
            is_transparent: attributes.contains("transparent_union"),
        };
        let written: HashSet<String> = declared.iter().filter_map(written_name).collect();
        let mut invented = (1..).map(|count| {
            let mut name = if count == 1 { "anon".to_owned() } else { format!("anon{count}") };
            while written.contains(&name) {
                name.push('_');
            }
            name
        });
        let mut fields = Vec::new();
        for field in declared {
            let bit = or_skip(field.get_offset_of_field().ok())? as u64;
            let (width, written) = (field.get_bit_field_width(), written_name(&field));
            if let Some(width) = width.filter(|_| is_aligned(&field)) {
                // Under `#pragma pack`, clang ignores a bit-field's alignment and gcc only lowers
                // it. Also, if the aligned field would cross a storage unit, only gcc moves it to
                // the next unit.
                let unit = 8 * or_skip(or_skip(field.get_type())?.get_sizeof().ok())? as u64;
                if entity.has_attributes() || bit % unit + width as u64 > unit {
                    return skip("C compilers disagree on where its aligned bit-field is");
                }
            }
            if let (Some(width), None) = (width, &written) {
                passing.unnamed_bits.push(bit..bit + width as u64);
                continue;
            }
            let anonymous = written.is_none();
            let own = or_skip(written.or_else(|| invented.next()))?;
            let ty = self.convert(
                or_skip(field.get_type())?,
                TypeSite::new(field, &format!("{name}_{own}")),
            )?;
            let bits = width.map(|width| Bits { shift: (bit % 8) as u8, width: width as u8 });
            self.document(&format!("{name}.{own}"), field);
            fields.push(Field { name: own, anonymous, ty, offset: bit / 8, bits });
        }
        if passing != PassingDetails::default() {
            self.parsed.passing.insert(name.to_owned(), passing);
        }
        let is_union = entity.get_kind() == EntityKind::UnionDecl;
        let kind = if is_union { RecordKind::Union } else { RecordKind::Struct };
        let size = or_skip(ty.get_sizeof().ok())? as u64;
        Ok(Record { kind, tag: names::tag(entity), size, align: align as u64, fields })
    }

    /// In C, a type declared inside a struct has file scope, so it is bound even if no field uses
    /// it.
    fn nested_declarations(&mut self, record: Entity<'tu>) {
        use EntityKind::{EnumDecl, StructDecl, UnionDecl};
        for child in record.get_children() {
            let is_type = matches!(child.get_kind(), EnumDecl | StructDecl | UnionDecl)
                && child.is_definition();
            if is_type && !self.seen_types.contains_key(&child.get_canonical_entity()) {
                match self.names.of(child) {
                    Some(name) => drop(self.require_type(child, name)),
                    None if child.get_kind() == EnumDecl => self.nameless_enum(child),
                    None => {}
                }
            }
        }
    }
}

fn is_aligned(field: &Entity) -> bool {
    field.has_attributes()
        && field.get_children().iter().any(|child| child.get_kind() == EntityKind::AlignedAttr)
}

/// The start of the record's declaration as clang prints it. libclang exposes most attributes in no
/// other way.
fn attributes(record: Entity) -> String {
    if !record.has_attributes() {
        return String::new();
    }
    record.get_pretty_printer().set_flag(PrintingPolicyFlag::UseTerseOutput, true).print()
}
