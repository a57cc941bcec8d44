//! Chooses the Rust fields of each struct and union, and its helpers: bit-field accessors, `Deref`,
//! `versioned()` and status methods.

use anyhow::{Context, Result};

use super::view::View;
use super::{BitField, RustEq, RustField, RustRecord, StatusStruct, enums};
use crate::compat;
use crate::model::{self, Item, RecordKind, Scalar, Type};
use crate::rust::layout::{Layout, Repr, Slot};
use crate::rust::names::{self, NameAllocator};

/// Limits on the structs whose `Debug` is implemented by the generated crate's macro. The macro
/// copies the fields to the stack, and must stay within rustc's recursion limit.
const SMALL_BYTES: u64 = 4096;
const SMALL_FIELDS: usize = 256;

pub fn shape<'a>(view: View<'a>, name: &str, record: &'a model::Record) -> Result<RustRecord> {
    let layout = Layout::of(record, *view).context(
        "the recorded field offsets do not match the field types; regenerate the snapshot with \
         `codegen --all --refresh`",
    )?;

    let (mut fields, mut bit_fields, mut deref) = (Vec::new(), Vec::new(), None);
    let (version, status) = (version(view, name, record), status_wrapper(view, name, record));
    let mut members = members(record);
    let mut reserved = Vec::new();
    if version.is_some() {
        reserved.extend(names::VERSIONED_MEMBERS);
    }
    if status.is_some() {
        reserved.extend(names::STATUS_WRAPPER_MEMBERS);
    }
    let getters = record.fields.iter().filter(|field| field.bits.is_some());
    let mut methods = NameAllocator::with(getters.map(|field| field.name.as_str()), &reserved);
    let bytes = |name: String, size: u64| RustField {
        declared: None,
        name,
        ty: RustEq(Type::Array(Box::new(Type::Scalar(Scalar::U8)), size)),
        docs: String::new(),
    };
    for slot in &layout.slots {
        let field = match slot {
            Slot::Field(field) => {
                // `Deref` returns a reference, which would be unsound into a union or a packed
                // struct.
                if field.anonymous
                    && record.kind == RecordKind::Struct
                    && !matches!(layout.repr, Repr::Packed(_))
                {
                    deref = deref.or(Some(fields.len()));
                }
                RustField {
                    declared: Some(field.name.clone()),
                    name: members.rust_names.of(&field.name).to_owned(),
                    ty: RustEq(field.ty.clone()),
                    docs: String::new(),
                }
            }
            Slot::Padding { size, .. } => {
                bytes(members.fresh(&format!("_padding{}", fields.len()), |_| false), *size)
            }
            Slot::Bits { offset, size, fields: run } => {
                let storage = members.fresh(&format!("_bits{}", fields.len()), |_| false);
                for field in run {
                    bit_fields.push(
                        bit_field(view, field, &mut methods, &storage, *offset).context(
                            "one of its bit-fields is not an integer; regenerate the snapshot \
                             with `codegen --all --refresh`",
                        )?,
                    );
                }
                bytes(storage, *size)
            }
        };
        fields.push(field);
    }
    let is_small = record.size <= SMALL_BYTES && (1..=SMALL_FIELDS).contains(&fields.len());
    let (kind, repr) = (record.kind, layout.repr);
    Ok(RustRecord { kind, repr, fields, bit_fields, is_small, deref, version, status })
}

fn members(record: &model::Record) -> NameAllocator {
    NameAllocator::with(record.fields.iter().map(|field| field.name.as_str()), &[])
}

fn bit_field<'a>(
    view: View<'a>,
    field: &'a model::Field,
    methods: &mut NameAllocator,
    storage: &str,
    storage_offset: u64,
) -> Option<BitField> {
    let bits = field.bits?;
    let (scalar, newtype) = match (&field.ty, view.resolve(&field.ty)) {
        (Type::Scalar(scalar), _) => (*scalar, None),
        (_, resolved) => {
            let resolved = resolved?;
            let scalar = match (resolved.item, resolved.view.handle_inner(resolved.name)) {
                (Item::Enum(enumeration), _) => {
                    enums::repr(resolved.view, resolved.name, enumeration)
                }
                (_, Some(Type::Scalar(scalar))) | (Item::Typedef(Type::Scalar(scalar)), _) => {
                    *scalar
                }
                _ => return None,
            };
            (scalar, resolved.is_newtype().then(|| resolved.local_name.to_owned()))
        }
    };
    Some(BitField {
        declared: field.name.clone(),
        name: methods.rust_names.of(&field.name).to_owned(),
        setter: methods.fresh(&format!("set_{}", field.name), |_| false),
        ty: RustEq(field.ty.clone()),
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
    let constant = compat::version_constant(rule, *view, name)?;
    Some((members(record).rust_names.of(&rule.field).to_owned(), constant.to_owned()))
}

pub fn status_wrapper<'a>(
    view: View<'a>,
    name: &str,
    record: &'a model::Record,
) -> Option<StatusStruct> {
    let rule = view.annotations.status.as_ref()?.wrapper.as_ref().filter(|rule| rule.ty == name)?;
    let status_in = |field_name: &str| {
        let field = record.fields.iter().find(|field| field.name == field_name)?;
        Some(view.resolve(&field.ty).filter(|resolved| resolved.is_status())?.local_name.to_owned())
    };
    let members = members(record).rust_names;
    let code = record.fields.iter().find(|field| field.name == rule.code)?;
    Some(StatusStruct {
        code: members.of(&rule.code).to_owned(),
        code_type: status_in(&rule.code)?,
        detail: members.of(&rule.detail).to_owned(),
        detail_type: status_in(&rule.detail)?,
        detail_when: view.resolve(&code.ty)?.code(&rule.detail_when),
    })
}
