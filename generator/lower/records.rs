//! Structs and unions: their Rust fields, and the conveniences that each gets.

use anyhow::{Context, Result};

use super::view::View;
use super::{BitField, Field, Record, Same, StatusWrapper, enums, names};
use crate::model::{self, Item, Layout, RecordKind, Repr, Scalar, Slot, Type};

/// The most that `Debug` copies to the stack, and lists within rustc's limit on recursion.
const SMALL_BYTES: u64 = 4096;
const SMALL_FIELDS: usize = 256;

pub fn shape<'a>(view: View<'a>, name: &str, record: &'a model::Record) -> Result<Record> {
    let layout = Layout::of(record, *view)
        .context("its offsets do not fit its fields; regenerate the snapshot")?;

    let (mut fields, mut bit_fields, mut deref) = (Vec::new(), Vec::new(), None);
    let is_taken = |name: &str| record.fields.iter().any(|field| field.name == name);
    let bytes = |name: String, size: u64| Field {
        name,
        ty: Same(Type::Array(Box::new(Type::Scalar(Scalar::U8)), size)),
        docs: String::new(),
    };
    for slot in &layout.slots {
        let field = match slot {
            Slot::Field(field) => {
                // A reference into a union, or into a packed struct, would not be sound.
                if field.anonymous
                    && record.kind == RecordKind::Struct
                    && !matches!(layout.repr, Repr::Packed(_))
                {
                    deref = deref.or(Some(fields.len()));
                }
                Field {
                    name: names::unique(&field.name, |name| name != field.name && is_taken(name)),
                    ty: Same(field.ty.clone()),
                    docs: String::new(),
                }
            }
            Slot::Padding { size, .. } => {
                bytes(names::unique(&format!("_padding{}", fields.len()), is_taken), *size)
            }
            Slot::Bits { offset, size, fields: run } => {
                let storage = names::unique(&format!("_bits{}", fields.len()), is_taken);
                for field in run {
                    bit_fields.push(
                        bit_field(view, field, &storage, *offset)
                            .context("a bit-field of it is not an integer")?,
                    );
                }
                bytes(storage, *size)
            }
        };
        fields.push(field);
    }
    let (version, status) = (version(view, name, record), status_wrapper(view, name, record));
    let is_small = record.size <= SMALL_BYTES && (1..=SMALL_FIELDS).contains(&fields.len());
    let (kind, repr) = (record.kind, layout.repr);
    Ok(Record { kind, repr, fields, bit_fields, is_small, deref, version, status })
}

fn bit_field<'a>(
    view: View<'a>,
    field: &'a model::Field,
    storage: &str,
    storage_offset: u64,
) -> Option<BitField> {
    let bits = field.bits?;
    let (scalar, newtype) = match (&field.ty, view.resolve(&field.ty)) {
        (Type::Scalar(scalar), _) => (*scalar, None),
        (_, resolved) => {
            let resolved = resolved?;
            let scalar = match (resolved.item, resolved.view.handle_inner(resolved.name)) {
                (Item::Enum(it), _) => enums::repr(resolved.view, resolved.name, it),
                (_, Some(Type::Scalar(scalar))) | (Item::Typedef(Type::Scalar(scalar)), _) => {
                    *scalar
                }
                _ => return None,
            };
            (scalar, resolved.is_newtype().then(|| resolved.local_name.to_owned()))
        }
    };
    Some(BitField {
        name: field.name.clone(),
        ty: Same(field.ty.clone()),
        scalar: scalar.canonical(),
        newtype,
        storage: storage.to_owned(),
        start: (field.offset - storage_offset) as usize * 8 + usize::from(bits.shift),
        width: bits.width.into(),
        docs: String::new(),
    })
}

pub fn version(view: View, name: &str, record: &model::Record) -> Option<(String, String)> {
    let rule = view.annotations.versioned_structs.as_ref()?;
    let constant =
        rule.constants.get(name).map(String::as_str).or(name.strip_suffix(&rule.suffix))?;
    let has_field = record.kind == RecordKind::Struct
        && record.fields.iter().any(|field| field.name == rule.field);
    let has_constant = matches!(view.item(constant), Some(Item::Constant(_)));
    (has_field && has_constant)
        .then(|| (names::member(&rule.field).into_owned(), constant.to_owned()))
}

pub fn status_wrapper<'a>(
    view: View<'a>,
    name: &str,
    record: &'a model::Record,
) -> Option<StatusWrapper> {
    let rule = view.annotations.status.as_ref()?.wrapper.as_ref().filter(|rule| rule.ty == name)?;
    let status_in = |field_name: &str| {
        let field = record.fields.iter().find(|field| field.name == field_name)?;
        Some(view.resolve(&field.ty).filter(|resolved| resolved.is_status())?.local_name.to_owned())
    };
    Some(StatusWrapper {
        code: names::member(&rule.code).into_owned(),
        code_type: status_in(&rule.code)?,
        detail: names::member(&rule.detail).into_owned(),
        detail_type: status_in(&rule.detail)?,
        detail_when: rule.detail_when.clone(),
    })
}
